"""A comparison's recipes, trained on the same subsets with the same seeds, and judged."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from senticli.studies.corpus import Corpus
from senticli.studies.listener import StudyListener
from senticli.studies.runs import Outcome, Run, guesses_of, run_all
from senticli.studies.subsets import Subset
from senticli.studies.variants import Variant
from senticli.studies.verdicts import HeldOut, against_baselines


def hold_contest(
    corpus: Corpus,
    recipes: Sequence[Variant],
    subsets: Sequence[Subset],
    seed: int,
    key: str,
    folder: Path | None,
    workers: int | None,
    listener: StudyListener,
) -> dict[str, Any]:
    entries = [
        (Variant(f"{one.name}, {subset.name}", f"{one.baseline}, {subset.name}", one.plan), subset)
        for subset in subsets
        for one in recipes
    ]
    seeds = np.random.default_rng(seed).integers(2**31, size=len(subsets[0].splits)).tolist()
    runs = {
        variant.name: [
            Run(replace(variant.plan, seed=own), subset.dataset, train, test)
            for own, (train, test) in zip(seeds, subset.splits, strict=True)
        ]
        for variant, subset in entries
    }
    outcomes = run_all(runs, key, folder, workers, listener)

    (target,) = corpus.dataset.targets
    guesses = {name: guesses_of(own) for name, own in outcomes.items()}
    judged: dict[str, Any] = {}
    for subset in subsets:
        tests = [test for _, test in subset.splits]
        held = HeldOut.of(subset.dataset.targets[target], corpus.groups, tests)
        baselines = {one.name: one.baseline for one, own in entries if own is subset}
        judged |= against_baselines(held, guesses, baselines)

    rows = [
        variant.row()
        | judged[variant.name]
        | {"subset": subset.name, "size": subset.size, "classes": subset.classes}
        | {"n_train": len(subset.splits[0][0]), "n_test": len(guesses[variant.name])}
        | _costs(outcomes[variant.name])
        for variant, subset in entries
    ]
    curves = {
        name: {"train_loss": first.train_loss, "validation_loss": first.validation_loss}
        for name, (first, *_) in outcomes.items()
    }
    return {"variants": rows, "curves": curves, "target": target, "n": len(corpus.dataset)}


def _costs(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """Means over folds. A run has converged at its epoch of lowest validation loss."""
    return {
        "parameters": round(fmean(one.parameters for one in outcomes)),
        "seconds_per_epoch": fmean(fmean(one.seconds) for one in outcomes),
        "epochs_to_converge": fmean(one.best_epoch for one in outcomes),
        "seconds_to_converge": fmean(sum(one.seconds[: one.best_epoch]) for one in outcomes),
    }
