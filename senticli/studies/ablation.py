"""The ablation: which attributes help, and whether another network or fusion does better."""

from pathlib import Path

import numpy as np
import pandas as pd

from senticli.datasets import folds
from senticli.pages import Chart, Element, Section, Table, Text, figures, render
from senticli.studies.advice import best_variant, conclusion, train_command
from senticli.studies.corpus import Corpus
from senticli.studies.leaks import screen
from senticli.studies.results import SYNTHETIC_FILE
from senticli.studies.runner import Experiment, Study
from senticli.studies.tables import LEGEND, Results, ablation_table, caveats, rows_by
from senticli.studies.variants import FOLDS, Variant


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

    attributes = [screen(corpus, name, splits) for name in corpus.attrs]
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


def _page(results: Results) -> str:
    rows = results["variants"]
    tested = [row for row in rows if row["name"] != row["baseline"]]
    findings: list[Element] = [Text(line, "caveat") for line in caveats(results)]
    for baseline, own in rows_by("baseline", rows).items():
        shown = [row for row in own if row in tested]
        spans = [tuple(100 * row[k] for k in ("delta", "delta_low", "delta_high")) for row in shown]
        figure = figures.intervals(
            [row["name"] for row in shown], {"Difference": spans}, x_title="Points of macro-F1"
        )
        figure["layout"]["xaxis"]["rangemode"] = "tozero"
        findings += [Chart(figure, f"Against {baseline}"), Table(*ablation_table(own))]
        findings += [Text(row["conclusion"]) for row in shown]
    findings.append(Text(LEGEND, "note"))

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
