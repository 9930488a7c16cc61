"""Finds the model that a user names, and says what it is without loading its network."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from senticli.errors import SenticliError, unknown
from senticli.model.folder import MANIFEST, read_manifest
from senticli.model.predictions import Predictor
from senticli.options import Names
from senticli.posts import named_attributes
from senticli.registry import registry, resolve


@dataclass(frozen=True)
class ModelInfo:
    """What is known of a model before it is loaded. Workers load it from this."""

    name: str  # as the user gave it
    targets: dict[str, list[str]]
    fingerprint: str
    learned_attributes: list[str]
    attributes: list[str]  # those that it is to read
    packages: list[str]  # that a machine needs to run it
    folder: Path | None = None  # None for a plugin's `Predictor`
    is_named: bool = True  # whether a plugin gives it by name, so that any machine finds it
    threaded: bool = False  # whether it uses the cores by itself, in one process

    def reading(self, attrs: Names | None) -> "ModelInfo":
        """Return the model with the attributes that --attrs picks, or as it is for None."""
        if attrs is None:
            return self
        named, learned = named_attributes(attrs), self.learned_attributes
        for name in named or ():
            if name not in learned:
                raise unknown("attribute of this model named", name, learned)
        return replace(self, attributes=[n for n in learned if named is None or n in named])


def find_model(model: Any) -> ModelInfo:
    """Describe a loaded model, the model of a name, or the one in a folder.

    A name wins over a folder, because crawlers write a folder called `weibo`.
    """
    if hasattr(model, "info"):
        return model.info
    spec = registry().model(model) if isinstance(model, str) else None
    if spec and spec.build:
        predictor = build_predictor(model)
        attributes, package = (
            list(predictor.attributes),
            registry().part("model", spec.name).package,
        )
        targets = {target: list(classes) for target, classes in predictor.targets.items()}
        return ModelInfo(model, targets, predictor.fingerprint, attributes, attributes, [package])
    path = Path(spec.folder if spec else model)  # type: ignore[arg-type]
    if not path.exists() and not spec:
        raise unknown("model or folder", str(model), registry().names("model"))
    if not (path / MANIFEST).is_file():
        raise SenticliError(
            f"'{model}' is not a model folder: it has no {MANIFEST}. `senticli train` makes one."
        )
    manifest = read_manifest(path)
    default = manifest.default_attributes
    return ModelInfo(
        name=str(model),
        targets=manifest.targets,
        fingerprint=manifest.fingerprint,
        learned_attributes=manifest.attributes,
        attributes=manifest.attributes if default is None else default,
        packages=[package for package, _ in manifest.packages.values()],
        folder=path.resolve(),
        is_named=spec is not None,
        threaded=manifest.quantized,
    )


def build_predictor(name: str) -> Predictor:
    """Call the factory of a plugin's model."""
    spec = registry().model(name)
    if not (spec and spec.build):
        raise unknown("model", name, registry().names("model"))
    is_prefix = spec.name.endswith(":")
    try:
        predictor = resolve(spec.build)(name.removeprefix(spec.name) if is_prefix else name)
    except TypeError as error:
        raise SenticliError(
            f"{spec.build} can't be built from the model's name: {error}"
        ) from error
    if not all(getattr(predictor, key, None) for key in ("targets", "fingerprint")):
        raise SenticliError(f"The model '{name}' must have `targets` and a `fingerprint`.")
    return predictor
