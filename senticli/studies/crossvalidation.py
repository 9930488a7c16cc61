"""An ablation's variants, trained on the same folds with the same seeds, and judged."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from senticli.studies.advice import conclusion
from senticli.studies.corpus import Corpus
from senticli.studies.leaks import screen
from senticli.studies.listener import StudyListener
from senticli.studies.runs import Run, guesses_of, run_all
from senticli.studies.variants import FOLDS, Variant
from senticli.studies.verdicts import HeldOut, against_baselines
from senticli.training.plan import Plan
from senticli.training.splits import folds


def cross_validate(
    corpus: Corpus,
    variants: Sequence[Variant],
    seed: int,
    repeats: int,
    key: str,
    folder: Path | None,
    workers: int | None,
    listener: StudyListener,
) -> dict[str, Any]:
    splits = folds(corpus.dataset, FOLDS, seed)
    seeds = np.random.default_rng(seed).integers(2**31, size=(FOLDS, repeats)).tolist()
    runs = {
        variant.name: [
            Run(_steadied(variant.plan, own), corpus.dataset, train, test)
            for (train, test), fold_seeds in zip(splits, seeds, strict=True)
            for own in fold_seeds
        ]
        for variant in variants
    }
    outcomes = run_all(runs, key, folder, workers, listener)
    held = HeldOut.of(corpus.labels, corpus.groups, [np.tile(test, repeats) for _, test in splits])
    guesses = {name: guesses_of(own) for name, own in outcomes.items()}
    judged = against_baselines(held, guesses, {one.name: one.baseline for one in variants})

    attributes = [screen(corpus, name, splits) for name in corpus.attrs]
    warnings = [entry["warning"] for entry in attributes if entry["warning"]]
    attrs = {variant.name: variant.plan.attrs for variant in variants}
    rows = []
    for variant in variants:
        row = variant.row() | judged[variant.name] | {"start": outcomes[variant.name][0].start}
        changed = set(attrs[variant.name]) ^ set(attrs[variant.baseline])
        row["coverage"] = _coverage(corpus, changed or set(attrs[variant.name]))
        row["conclusion"] = conclusion(row) if variant.name != variant.baseline else None
        rows.append(row)
    if len({row["start"] for row in rows}) > 1:
        warnings.append(
            "Only some variants start from a trained model. For equal conditions, add --from none."
        )
    return {
        "variants": rows,
        "attributes": attributes,
        "warnings": warnings,
        "target": next(iter(corpus.dataset.targets)),
        "classes": corpus.labels.classes,
        "n": len(corpus.dataset),
        "folds": FOLDS,
        "repeats": repeats,
        "seed": seed,
    }


def _steadied(plan: Plan, seed: int) -> Plan:
    """Average the weights, or the noise of the last steps would hide small differences."""
    return replace(plan, seed=seed, settings={"train.average": True, **plan.settings})


def _coverage(corpus: Corpus, names: set[str]) -> float | None:
    """The share of posts that have any of these attributes."""
    columns = [corpus.dataset.posts.attributes[name] for name in names]
    has_one = [any(value is not None for value in post) for post in zip(*columns, strict=True)]
    return float(np.mean(has_one)) if names else None
