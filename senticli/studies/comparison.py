"""The comparison: recipes trained from scratch on the same balanced subsets."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from senticli.datasets import folds
from senticli.pages import Chart, Element, Grid, Section, Table, Text, figures, render
from senticli.studies.runner import Experiment, RunResult, Study
from senticli.studies.subsets import Subset, balanced_subsets
from senticli.studies.tables import (
    LEGEND,
    Results,
    caveats,
    cost_table,
    rows_by,
    score_table,
    subset_title,
)
from senticli.studies.variants import FOLDS, Variant

_CURVES = {"train_loss": "Training loss", "validation_loss": "Validation loss"}
_TIMES = {"seconds_per_epoch": "Seconds an epoch", "seconds_to_converge": "Seconds to converge"}


def run_comparison(
    study: Study, recipes: list[Variant], sizes: Sequence[int], fold_count: int
) -> pd.DataFrame:
    """Train each recipe on each subset, and measure its scores and costs."""
    corpus = study.corpus
    splits = folds(corpus.dataset, FOLDS, study.seed)[:fold_count]
    subsets = balanced_subsets(corpus, splits, sizes, study.seed)
    experiments = [
        Experiment(
            [_on_subset(recipe, subset) for recipe in recipes], subset.dataset, subset.splits
        )
        for subset in subsets
    ]
    results = study.run(experiments)

    rows, curves = [], {}
    for subset, experiment in zip(subsets, experiments, strict=True):
        about = {"subset": subset.name, "size": subset.size, "classes": subset.classes}
        tested = sum(len(test) for _, test in subset.splits)
        counts = {"n_train": len(subset.splits[0][0]), "n_test": tested}
        for variant in experiment.variants:
            result = results[variant.name]
            rows.append(result.row | about | counts | _costs(result.runs))
            curves[variant.name] = {key: getattr(result.runs[0], key) for key in _CURVES}
    return study.finish({"variants": rows, "curves": curves, "folds": fold_count}, _page)


def _on_subset(recipe: Variant, subset: Subset) -> Variant:
    return Variant(
        f"{recipe.name}, {subset.name}", f"{recipe.baseline}, {subset.name}", recipe.config
    )


def _costs(runs: Sequence[RunResult]) -> dict[str, float]:
    """Return means over folds. A run has converged at its epoch of lowest validation loss."""
    converged = [run.seconds[: np.argmin(run.validation_loss) + 1] for run in runs]
    return {
        "parameters": round(fmean(run.parameters for run in runs)),
        "seconds_per_epoch": fmean(fmean(run.seconds) for run in runs),
        "epochs_to_converge": fmean(map(len, converged)),
        "seconds_to_converge": fmean(map(sum, converged)),
    }


def _page(results: Results) -> str:
    about: list[Element] = [Text(line, "caveat") for line in caveats(results)]
    about += [Text(note) for note in results["notes"]]
    about.append(Text(f"{LEGEND} Loss curves are those of the first fold.", "note"))
    sections = [Section("Data", about)]
    for name, rows in rows_by("subset", results["variants"]).items():
        curves = {row["recipe"]: results["curves"][row["name"]] for row in rows}
        charts = [_losses(curves, key, title) for key, title in _CURVES.items()]
        charts += [_times(rows, key, title) for key, title in _TIMES.items()]
        elements: list[Element] = [
            Table(*score_table(rows), title=subset_title(rows[0])),
            Table(*cost_table(rows)),
            Grid(charts),
        ]
        sections.append(Section(name.capitalize(), elements))
    return render(
        "Comparison on synthetic posts" if results["synthetic"] else "Comparison",
        sections,
        subtitle=(
            f"Target {results['target']}, balanced subsets of {results['n']:,} posts, "
            f"{results['folds']} folds by author, seed {results['seed']}"
        ),
    )


def _losses(curves: dict[str, dict[str, list[float]]], key: str, title: str) -> Chart:
    epochs = max(len(curve[key]) for curve in curves.values())
    series = {name: [*curve[key], *[None] * epochs][:epochs] for name, curve in curves.items()}
    return Chart(figures.lines(range(1, epochs + 1), series, x_title="Epoch"), title)


def _times(rows: list[dict[str, Any]], key: str, title: str) -> Chart:
    figure = figures.columns([row["recipe"] for row in rows], [row[key] for row in rows])
    return Chart(figure, title)
