"""A model in words: for its README and for `senticli models`."""

import re

from senticli.model.folder import read_manifest
from senticli.model.lookup import ModelInfo
from senticli.model.manifest import Manifest

_MARKUP = re.compile(r"[\\`*_<>\[\]|&!#]")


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
