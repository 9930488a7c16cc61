"""Finds the model that a user names, and describes it without loading its network."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from senticli.errors import SenticliError, unknown
from senticli.model.folder import MANIFEST, read_manifest
from senticli.model.manifest import Manifest
from senticli.model.predictions import Predictor
from senticli.options import Names
from senticli.posts import named_attributes
from senticli.registry import registry, resolve

_MARKUP = re.compile(r"[\\`*_<>\[\]|&!#]")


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


def describe_model(info: ModelInfo) -> list[tuple[str, str]]:
    """Return a model's main facts, each with its heading."""
    if info.folder:
        return _facts(read_manifest(info.folder))
    return [
        ("Package", ", ".join(info.packages)),
        ("Attributes", ", ".join(info.learned_attributes) or "none: it reads text only"),
        *((f"Target {name}", ", ".join(classes)) for name, classes in info.targets.items()),
    ]


def _facts(manifest: Manifest) -> list[tuple[str, str]]:
    attributes = ", ".join(manifest.attributes) or "none: it reads text only"
    if manifest.attributes and manifest.default_attributes == []:
        attributes = f"only with --attrs: {attributes}"
    origin = manifest.provenance
    start = f", starting from {origin['start']}" if origin.get("start") else ""
    rows = [
        ("Recipe", f"{manifest.recipe}: {' + '.join(manifest.branches)}, {manifest.classifier}"),
        ("Language", "Chinese" if manifest.chinese else "not Chinese"),
        ("Attributes", attributes),
        *((f"Target {name}", ", ".join(classes)) for name, classes in manifest.targets.items()),
        ("Trained on", f"{origin.get('posts', 0):,} posts{start}"),
        ("Parameters", f"{origin.get('parameters', 0):,}"),
    ]
    for target, score in origin.get("validation", {}).items():
        figures = "accuracy {accuracy:.3f}, macro-F1 {macro_f1:.3f} on {n:,} posts".format(**score)
        rows.append((f"Validation, {target}", figures))
    return rows


def model_card(name: str, manifest: Manifest) -> str:
    """Return the README of a model folder."""
    rows = "\n".join(f"| {_text(key)} | {_text(value)} |" for key, value in _facts(manifest))
    return (
        f"# {_text(name)}\n\n"
        "A model for senticli: `senticli label posts.jsonl --model MODEL`.\n\n"
        f"| | |\n|---|---|\n{rows}\n\n"
        "The validation posts chose the epoch and calibrated the confidences, so those scores are "
        "a little high. Measure it on new labeled posts with `senticli eval`.\n"
    )


def _text(value: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(value.split()))
