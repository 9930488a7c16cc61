"""From an ablation's verdicts to the `train` command that they support."""

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from typing import Any

from senticli.studies.tables import Row
from senticli.studies.verdicts import HELPS
from senticli.training import TrainingConfig


def best_variant(rows: Sequence[Row]) -> Row:
    """The simplest variant within two standard errors of the best one that beats text only."""
    text_only = rows[0]
    lows = {row["name"]: row["delta_low"] for row in rows}
    proven = [r for r in rows if r["verdict"] == HELPS and r["delta_low"] + lows[r["baseline"]] > 0]
    if not proven:
        return text_only
    top = max(proven, key=lambda row: row["macro_f1"])
    close = [r for r in proven if r["macro_f1"] >= top["macro_f1"] - 2 * top["standard_error"]]
    return min(close, key=lambda row: (len(row["attrs"]), -row["macro_f1"]))


def conclusion(row: Row) -> str:
    """A verdict in words. Without evidence, it says what the study does rule out."""
    name, baseline, low, high = row["name"], row["baseline"], row["delta_low"], row["delta_high"]
    if low <= 0 <= high:
        return (
            f"{name}: no evidence of a difference from {baseline}; a gain above "
            f"{100 * high:.1f} points is ruled out, as is a loss above {-100 * low:.1f}."
        )
    least, most = sorted([abs(100 * low), abs(100 * high)])
    side = "better" if low > 0 else "worse"
    return f"{name}: {least:.1f} to {most:.1f} points {side} than {baseline}."


def train_command(data: Sequence[str], config: TrainingConfig, reading: Mapping[str, Any]) -> str:
    """Return the command line that trains `config` on some files, read with these options."""
    flags: dict[str, Any] = {
        "attrs": ",".join(config.attrs) or "none",
        "recipe": config.recipe,
        "extractor": config.extractors,
        "classifier": config.classifier,
        "set": config.settings,
        "from": config.start,
        **{name.replace("_", "-"): value for name, value in reading.items()},
    }
    words = ["senticli", "train", *data, "-o", "my-model"]
    for flag, value in flags.items():
        if isinstance(value, Mapping):
            value = [f"{key}={item}" for key, item in value.items()]
        for item in value if isinstance(value, list | tuple) else [value]:
            if item not in (None, ""):
                words += [f"--{flag}", str(item)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
