"""Finds the plugins that are installed, and their parts by name."""

import os
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pkgutil import resolve_name
from typing import Any

import pluggy

from senticli import hookspecs
from senticli.errors import SenticliError, unknown
from senticli.hookspecs import Classifier, Extractor, NamedModel, Recipe, Segmenter

#: The entry point of the built-in plugins.
BUILTIN = "builtin"

KINDS = {
    "extractor": Extractor,
    "classifier": Classifier,
    "recipe": Recipe,
    "segmenter": Segmenter,
    "model": NamedModel,
}


@dataclass(frozen=True)
class Part:
    """A spec that a plugin gives, with where it came from."""

    kind: str
    spec: Any
    entry_point: str
    package: str
    version: str

    @property
    def code_packages(self) -> set[str]:
        """The top-level packages of the code that its spec names as "module:object"."""
        references = (getattr(self.spec, key, None) for key in ("encoder", "network", "build"))
        return {one.partition(":")[0].partition(".")[0] for one in references if one}


class Registry:
    """All parts of some plugins. Each is loaded alone, so a broken one takes no other along."""

    def __init__(self, points: list[EntryPoint]) -> None:
        self.parts: list[Part] = []
        self.broken: dict[str, str] = {}
        for point in points:
            try:
                self.parts += _parts(point)
            except (Exception, SystemExit) as error:
                self.broken[point.name] = f"{type(error).__name__}: {error}"

    def part(self, kind: str, name: str) -> Part:
        """Return the part of a kind and a name. It is an error if none or several have it."""
        of_kind = [part for part in self.parts if part.kind == kind]
        found = [part for part in of_kind if part.spec.name == name]
        if not found:
            error = unknown(kind, name, (part.spec.name for part in of_kind))
            if self.broken:
                error.args = (f"{error} Left out as broken: {', '.join(self.broken)}.",)
            raise error
        if len(found) > 1:
            packages = " and ".join(part.package for part in found)
            raise SenticliError(
                f"The {kind} '{name}' is registered by both {packages}. Uninstall or rename one."
            )
        return found[0]

    def extractor(self, name: str) -> Extractor:
        """Return the extractor of this name."""
        return self.part("extractor", name).spec

    def classifier(self, name: str) -> Classifier:
        """Return the classifier of this name."""
        return self.part("classifier", name).spec

    def recipe(self, name: str) -> Recipe:
        """Return the recipe of this name."""
        return self.part("recipe", name).spec

    def segmenter(self, name: str) -> Segmenter:
        """Return the segmenter of this name."""
        return self.part("segmenter", name).spec

    def model(self, name: str) -> NamedModel | None:
        """Return the model that has this name or its prefix, if a plugin gives one."""
        names = self.names("model")
        prefix = "".join(name.partition(":")[:2])
        found = next((one for one in (name, prefix) if one in names), None)
        return None if found is None else self.part("model", found).spec

    def names(self, kind: str, entry_point: str | None = None) -> list[str]:
        """Return the names of all parts of a kind, or of those that one plugin gives."""
        parts = (part for part in self.parts if entry_point in (None, part.entry_point))
        return [part.spec.name for part in parts if part.kind == kind]


def _parts(point: EntryPoint) -> list[Part]:
    manager = pluggy.PluginManager("senticli")
    manager.add_hookspecs(hookspecs)
    manager.register(point.load(), point.name)
    manager.check_pending()  # a misspelled hook
    package, version = point.name, ""
    if point.dist:
        metadata = point.dist.metadata
        package, version = metadata["Name"], metadata["Version"]
    parts = []
    for kind, expected in KINDS.items():
        for specs in getattr(manager.hook, f"senticli_{kind}s")():
            for spec in specs:
                if not isinstance(spec, expected):
                    raise TypeError(f"senticli_{kind}s must return {expected.__name__} specs")
                parts.append(Part(kind, spec, point.name, package, version))
    return parts


@cache
def registry() -> Registry:
    """Return all installed plugins, less the entry points named in SENTICLI_DISABLE_PLUGINS."""
    disabled = os.environ.get("SENTICLI_DISABLE_PLUGINS", "").split(",")
    points = [point for point in entry_points(group="senticli") if point.name not in disabled]
    return Registry(sorted(points, key=lambda point: (point.name != BUILTIN, point.name)))


def resolve(reference: str) -> Any:
    """Import the object that a spec names as "module:object"."""
    try:
        return resolve_name(reference)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise SenticliError(f"The plugin code {reference} can't be loaded: {error}") from error
