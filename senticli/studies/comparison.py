"""The comparison: recipes trained from scratch on balanced subsets, as in the paper."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from senticli.datasets import Dataset, Split, folds
from senticli.errors import SenticliError
from senticli.pages import figures, render
from senticli.pages.elements import Chart, Element, Grid, Section, Table, Text
from senticli.progress import Listener
from senticli.studies import tables
from senticli.studies.corpus import Corpus
from senticli.studies.runner import Experiment, RunResult, Study
from senticli.studies.variants import FOLDS, Variant

#: Each size as a share of the largest, which is all that can be balanced, up to a limit.
_SIZES = {"small": 0.25, "medium": 0.5, "large": 1.0}
_LARGEST, _LARGEST_SYNTHETIC = 2000, 480
_MOST_TESTED = 4000  # of each class, in each fold

_FEWEST_OF_A_CLASS = 40
_FEWEST_TRAINED_ON = 8  # of each class

#: The paper's two-class sets are positive against negative.
_OPPOSITES = (("negative", "positive"), ("happiness", "anger"))

_CURVES = {"train_loss": "Training loss", "validation_loss": "Validation loss"}
_TIMES = {"seconds_per_epoch": "Seconds an epoch", "seconds_to_converge": "Seconds to converge"}


@dataclass
class Subset:
    """One size and one set of classes, with its splits."""

    size: str
    dataset: Dataset  # all posts, with labels only for this subset's classes
    splits: list[Split]

    @property
    def classes(self) -> list[str]:
        """The classes that it tells apart."""
        return next(iter(self.dataset.targets.values())).classes

    @property
    def name(self) -> str:
        """Its size and number of classes, in words."""
        return f"{self.size}, {len(self.classes)} classes"


def balanced_subsets(
    corpus: Corpus, splits: Sequence[Split], sizes: Sequence[int], seed: int
) -> list[Subset]:
    """Return nested subsets of each size, which are all tested on the same posts."""
    target, listener = corpus.target, corpus.log
    result = []
    for classes in _class_sets(corpus, listener):
        labels = corpus.labels.renamed({name: name for name in classes}, classes)
        dataset = replace(corpus.dataset, targets={target: labels})
        wanted = [corpus.labels.classes.index(name) for name in classes]
        random = np.random.default_rng(seed)
        balanced = [
            [
                _balanced_rows(random.permutation(rows), corpus.labels.codes, wanted)
                for rows in split
            ]
            for split in splits
        ]
        most = min(len(train) for train, _ in balanced)
        if most < _FEWEST_TRAINED_ON or min(len(test) for _, test in balanced) == 0:
            raise SenticliError(
                "Some class comes from too few authors to be in every fold. Add posts, or merge "
                "classes with --classes."
            )
        if not sizes:
            most = min(most, (_LARGEST_SYNTHETIC if corpus.synthetic else _LARGEST) // len(classes))
        for size, each in _sizes(sizes, most, len(classes), listener).items():
            own = [(train[:each].ravel(), test[:_MOST_TESTED].ravel()) for train, test in balanced]
            result.append(Subset(size, dataset, own))
    return result


def _class_sets(corpus: Corpus, listener: Listener) -> list[list[str]]:
    counts = dict(zip(corpus.labels.classes, corpus.labels.counts, strict=True))
    every = [name for name, count in counts.items() if count >= _FEWEST_OF_A_CLASS]
    if len(every) < 2:
        raise SenticliError(
            f"Too few rows to compare models: two classes need {_FEWEST_OF_A_CLASS} posts each."
        )
    if rare := [name for name in counts if name not in every]:
        listener.note(f"Too rare to balance, and so left out: {', '.join(rare)}.")
    if len(every) == 2:
        return [every]
    largest = sorted(every, key=counts.__getitem__)[-2:]
    two = next((pair for pair in _OPPOSITES if set(pair) <= set(every)), largest)
    return [[name for name in every if name in two], every]


def _balanced_rows(rows: np.ndarray, codes: np.ndarray, classes: list[int]) -> np.ndarray:
    """Return rows as [posts of the rarest class, classes], so that any first lines are balanced."""
    by_class = [rows[codes[rows] == code] for code in classes]
    return np.stack([own[: min(map(len, by_class))] for own in by_class], axis=1)


def _sizes(asked: Sequence[int], most: int, classes: int, listener: Listener) -> dict[str, int]:
    """Return the number of posts of a class in each size, by the size's name."""
    if not asked:
        return {n: max(int(most * share), _FEWEST_TRAINED_ON) for n, share in _SIZES.items()}
    if max(asked) // classes > most:
        listener.note(f"{classes} balanced classes give at most {most * classes:,} training posts.")
    each = sorted({max(min(size // classes, most), _FEWEST_TRAINED_ON) for size in asked})
    names = _SIZES if len(each) == len(_SIZES) else [f"{n * classes} posts" for n in each]
    return dict(zip(names, each, strict=True))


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


def _page(results: tables.Results) -> str:
    about: list[Element] = [Text(line, "caveat") for line in tables.caveats(results)]
    about += [Text(note) for note in results["notes"]]
    about.append(Text(f"{tables.LEGEND} Loss curves are those of the first fold.", "note"))
    sections = [Section("Data", about)]
    for name, rows in tables.rows_by("subset", results["variants"]).items():
        curves = {row["recipe"]: results["curves"][row["name"]] for row in rows}
        charts = [_losses(curves, key, title) for key, title in _CURVES.items()]
        charts += [_times(rows, key, title) for key, title in _TIMES.items()]
        elements: list[Element] = [
            Table(*tables.score_table(rows), title=tables.subset_title(rows[0])),
            Table(*tables.cost_table(rows)),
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
