"""A model in words: what `senticli models` shows, and the card in its folder."""

import re
from typing import Any

from senticli.model.folder import read_manifest
from senticli.model.lookup import ModelInfo
from senticli.model.manifest import Manifest

_MARKUP = re.compile(r"[\\`*_<>\[\]|&!#]")


def describe_model(info: ModelInfo) -> list[tuple[str, str]]:
    """Return a model's main facts, each with its heading."""
    if info.folder:
        return _facts(read_manifest(info.folder))
    package = ("Package", ", ".join(info.packages))
    return [package, *_inputs_and_targets(info.learned_attributes, info.targets)]


def _inputs_and_targets(
    attributes: list[str], targets: dict[str, list[str]], optional: bool = False
) -> list[tuple[str, str]]:
    read = ("only with --attrs: " if optional else "") + ", ".join(attributes)
    return [
        ("Attributes", read if attributes else "none: it reads text only"),
        *((f"Target {name}", ", ".join(classes)) for name, classes in targets.items()),
    ]


def _facts(manifest: Manifest) -> list[tuple[str, str]]:
    origin, optional = manifest.provenance, manifest.default_attributes == []
    teacher = f" labeled by {origin['teacher']}" if origin.get("teacher") else ""
    start = f", starting from {origin['start']}" if origin.get("start") else ""
    rows = [
        ("Recipe", f"{manifest.recipe}: {' + '.join(manifest.branches)}, {manifest.classifier}"),
        ("Language", "Chinese" if manifest.chinese else "not Chinese"),
        *_inputs_and_targets(manifest.attributes, manifest.targets, optional),
        ("Trained on", f"{origin.get('posts', 0):,} posts{teacher}{start}"),
        ("Parameters", f"{origin.get('parameters', 0):,}"),
    ]
    for target, score in origin.get("validation", {}).items():
        heading = "Cross-validation" if score.get("folds") else "Validation"
        if teacher:
            heading = "Agreement with the teacher"
        rows.append((f"{heading}, {target}", _describe_score(score)))
    return rows


def _describe_score(score: dict[str, Any]) -> str:
    figures = []
    for key, name in (("accuracy", "accuracy"), ("macro_f1", "macro-F1")):
        low, high = score.get(f"{key}_low"), score.get(f"{key}_high")
        span = "" if low is None else f" ({low:.3f}-{high:.3f})"
        figures.append(f"{name} {score[key]:.3f}{span}")
    return f"{', '.join(figures)} on {score['n']:,} posts"


def model_card(name: str, manifest: Manifest) -> str:
    """Return the README of a model folder."""
    rows = "\n".join(f"| {_text(key)} | {_text(value)} |" for key, value in _facts(manifest))
    caveat = (
        "The validation posts chose the epoch and calibrated the confidences, so those scores are "
        "a little high."
    )
    if any(score.get("folds") for score in manifest.provenance.get("validation", {}).values()):
        caveat = "Each post was scored by a fold model that had not seen it; intervals are 95%."
    return (
        f"# {_text(name)}\n\n"
        "A model for senticli: `senticli label posts.jsonl --model MODEL`.\n\n"
        f"| | |\n|---|---|\n{rows}\n\n"
        f"{caveat} Measure it on new labeled posts with `senticli eval`.\n"
    )


def _text(value: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(value.split()))
