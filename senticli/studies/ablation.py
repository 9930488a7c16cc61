"""The ablation: which attributes help, and the `train` command that its verdicts support."""

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from senticli.datasets import folds
from senticli.pages import figures, render
from senticli.pages.elements import Bullets, Chart, Element, Section, Table, Text
from senticli.studies import tables
from senticli.studies.corpus import Corpus
from senticli.studies.leaks import screen_attribute
from senticli.studies.runner import Experiment, Study
from senticli.studies.saving import SYNTHETIC_FILE
from senticli.studies.variants import FOLDS, Variant
from senticli.studies.verdicts import HELPS
from senticli.training import TrainingConfig


def run_ablation(study: Study, variants: list[Variant], repeats: int) -> pd.DataFrame:
    """Cross-validate the variants, and screen each attribute for leaks."""
    corpus = study.corpus
    splits = folds(corpus.dataset, FOLDS, study.seed)
    # Without averaged weights, the noise of the last steps would hide small differences.
    experiment = Experiment(variants, corpus.dataset, splits, repeats, {"train.average": True})
    results = study.run([experiment])

    configs = {variant.name: variant.config for variant in variants}
    rows = []
    for variant in variants:
        result, attrs = results[variant.name], set(variant.config.attrs)
        row = result.row | {"start": result.runs[0].start}
        row["coverage"] = _coverage(corpus, attrs ^ set(configs[variant.baseline].attrs) or attrs)
        row["conclusion"] = conclusion(row) if variant.name != variant.baseline else None
        rows.append(row)

    attributes = [screen_attribute(corpus, name, splits) for name in corpus.attrs]
    warnings = [entry["warning"] for entry in attributes if entry["warning"]]
    if len({row["start"] for row in rows}) > 1:
        warnings.append(
            "Only some variants start from a trained model. For equal conditions, add --from none."
        )
    best = best_variant(rows)["name"]
    files = [
        name if Path(name).is_file() else "DATA" for name in dict.fromkeys(corpus.dataset.files)
    ]
    if corpus.synthetic and study.folder:
        files = [str(study.folder / SYNTHETIC_FILE)]
    findings = {
        "variants": rows,
        "attributes": attributes,
        "warnings": warnings,
        "classes": corpus.labels.classes,
        "folds": FOLDS,
        "repeats": repeats,
        "best": best,
        "command": train_command(files, configs[best], corpus.reading),
    }
    return study.finish(findings, _page)


def _coverage(corpus: Corpus, names: set[str]) -> float | None:
    """Return the share of posts that have any of these attributes."""
    columns = [corpus.dataset.posts.attributes[name] for name in names]
    has_one = [any(value is not None for value in post) for post in zip(*columns, strict=True)]
    return float(np.mean(has_one)) if names else None


def _page(results: tables.Results) -> str:
    rows = results["variants"]
    tested = [row for row in rows if row["name"] != row["baseline"]]
    findings: list[Element] = [Bullets([headline(rows)])]
    findings += [Text(line, "caveat") for line in tables.caveats(results)]
    for baseline, own in tables.rows_by("baseline", rows).items():
        shown = [row for row in own if row in tested]
        spans = [tuple(100 * row[k] for k in ("delta", "delta_low", "delta_high")) for row in shown]
        figure = figures.intervals(
            [row["name"] for row in shown], {"Difference": spans}, x_title="Points of macro-F1"
        )
        figure["layout"]["xaxis"]["rangemode"] = "tozero"
        findings += [Chart(figure, f"Against {baseline}"), Table(*tables.ablation_table(own))]
        findings += [Text(row["conclusion"]) for row in shown]
    findings.append(Text(tables.LEGEND, "note"))

    keys = ("name", "coverage", "tie_by_value", "tie_by_absence")
    attributes = Table(
        ["Attribute", "Coverage", "Tie to the label", "Tie of its absence"],
        [[entry[key] for key in keys] for entry in results["attributes"]],
        formats=["", ".0%", ".2f", ".2f"],
    )
    ties = Text("Ties are Cramér's V, from 0 to 1, and 0 where chance explains them.", "note")
    advice = [Text(f"The best variant is {results['best']}."), Text(results["command"], "cite")]
    return render(
        "Ablation on synthetic posts" if results["synthetic"] else "Ablation",
        [
            Section("Findings", findings),
            Section("What to train", advice),
            Section("Attributes by themselves", [attributes, ties]),
            Section("Data", [Text(note) for note in results["notes"]]),
        ],
        subtitle=(
            f"Target {results['target']}, {results['n']:,} posts, {results['folds']} folds by "
            f"author, seed {results['seed']}"
        ),
    )


def headline(rows: Sequence[tables.Row]) -> str:
    """Return the study's answer in one sentence. The first row is the text alone."""
    text_only, best = rows[0], best_variant(rows)
    if best is not text_only:
        return (
            f"“{best['name']}” beats the text alone by more than chance: its macro-F1 is "
            f"{best['macro_f1']:.1%}, against {text_only['macro_f1']:.1%}."
        )
    answer = (
        f"No attribute was shown to improve on the text alone (macro-F1 {best['macro_f1']:.1%})"
    )
    highs = [row["delta_high"] for row in rows[1:] if row["baseline"] == text_only["name"]]
    if max(highs, default=0) <= 0:
        return f"{answer}."
    return f"{answer}, though a gain of up to {100 * max(highs):.1f} points is not ruled out."


def best_variant(rows: Sequence[tables.Row]) -> tables.Row:
    """Return the simplest variant within two standard errors of the best proven one."""
    text_only = rows[0]
    lows = {row["name"]: row["delta_low"] for row in rows}
    proven = [r for r in rows if r["verdict"] == HELPS and r["delta_low"] + lows[r["baseline"]] > 0]
    if not proven:
        return text_only
    top = max(proven, key=lambda row: row["macro_f1"])
    close = [r for r in proven if r["macro_f1"] >= top["macro_f1"] - 2 * top["standard_error"]]
    return min(close, key=lambda row: (len(row["attrs"]), -row["macro_f1"]))


def conclusion(row: tables.Row) -> str:
    """Return a verdict in words. Without evidence, it says what the study does rule out."""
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
