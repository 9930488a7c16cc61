"""Whether one model beats another, judged from their predictions on held-out posts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from senticli.datasets import Labels
from senticli.evaluation import confusion, confusion_cells, resampled, scores

#: The chance of any false verdict in a study.
ALPHA = 0.05

HELPS, HURTS, NO_EVIDENCE = "helps", "hurts", "no evidence"


@dataclass
class HeldOut:
    """The posts that models are compared on. A post is here once for each seed."""

    truth: np.ndarray
    groups: np.ndarray  # authors
    folds: np.ndarray
    classes: int

    @classmethod
    def of(cls, labels: Labels, groups: np.ndarray, tests: Sequence[np.ndarray]) -> HeldOut:
        """Build it from the test rows of each fold."""
        rows = np.concatenate(tests)
        folds = np.repeat(np.arange(len(tests)), list(map(len, tests)))
        return cls(labels.codes[rows], groups[rows], folds, len(labels.classes))


@dataclass
class Difference:
    """A lead in macro-F1, judged by whichever of its standard errors is the less flattering."""

    delta: float
    errors: np.ndarray
    freedoms: np.ndarray  # each error's degrees of freedom

    @property
    def p(self) -> float:
        """The two-sided p-value."""
        ratios = abs(self.delta) / np.maximum(self.errors, 1e-12)
        return float(2 * stats.t.sf(ratios, self.freedoms).max())

    def margin(self, level: float) -> float:
        """Return half the width of the interval at a significance level."""
        return float((stats.t.isf(level / 2, self.freedoms) * self.errors).max())


def difference(held: HeldOut, predicted: np.ndarray, baseline: np.ndarray) -> Difference:
    """Return the paired difference, with the noise of sampling and of training.

    Resampling authors sees the posts on which two runs happen to disagree, but not a run that
    went well or badly as a whole. Each fold has its own seeds, so a jackknife over folds does.
    """
    pair = np.stack([predicted, baseline])
    draws = resampled(confusion_cells(held.truth, pair, held.classes), held.groups, held.classes)
    by_fold = np.array(
        [
            [confusion(held.truth[rows], one[rows], held.classes) for one in pair]
            for rows in (held.folds == fold for fold in np.unique(held.folds))
        ]
    )
    whole = by_fold.sum(axis=0)
    freedoms = np.array([len(np.unique(held.groups)), len(by_fold)]) - 1
    variances = [_gap(draws).var(ddof=1), freedoms[1] * _gap(whole - by_fold).var()]
    return Difference(float(_gap(whole)), np.sqrt(variances), freedoms)


def verdicts(differences: Sequence[Difference]) -> list[dict[str, Any]]:
    """Judge differences with Holm's correction. Each interval is at the level of its test."""
    results: dict[int, dict[str, Any]] = {}
    tests, adjusted, level = len(differences), 0.0, ALPHA
    for rank, at in enumerate(np.argsort([one.p for one in differences], kind="stable").tolist()):
        one = differences[at]
        if adjusted < ALPHA:  # the procedure ends at the first test that fails
            level = ALPHA / (tests - rank)
        adjusted = max(adjusted, min(one.p * (tests - rank), 1.0))
        margin = one.margin(level)
        direction = HELPS if one.delta > 0 else HURTS
        results[at] = {
            "delta": one.delta,
            "delta_low": max(one.delta - margin, -1.0),
            "delta_high": min(one.delta + margin, 1.0),
            "verdict": direction if adjusted < ALPHA else NO_EVIDENCE,
            "standard_error": float(one.errors.max()),
            "p_holm": adjusted,
        }
    return [results[at] for at in range(tests)]


def against_baselines(
    held: HeldOut, predictions: Mapping[str, np.ndarray], baselines: Mapping[str, str]
) -> dict[str, dict[str, Any]]:
    """Return each model's scores and its verdict, as one family of tests."""
    tested = {
        name: difference(held, predictions[name], predictions[baseline])
        for name, baseline in baselines.items()
        if name != baseline
    }
    (itself,) = verdicts([Difference(0.0, np.zeros(1), np.ones(1))])
    judged = dict(zip(tested, verdicts(list(tested.values())), strict=True))
    results = {}
    for name in baselines:
        own = scores(confusion(held.truth, predictions[name], held.classes))
        present = own.support > 0
        results[name] = {
            "accuracy": float(own.accuracy),
            "macro_f1": float(own.macro_f1),
            "precision": float(own.precision[present].mean()),
            "recall": float(own.recall[present].mean()),
        } | judged.get(name, itself)
    return results


def _gap(matrices: np.ndarray) -> np.ndarray:
    """Return the first model's lead in macro-F1, from [..., 2, classes, classes + 1] counts."""
    macro_f1 = scores(matrices).macro_f1
    return macro_f1[..., 0] - macro_f1[..., 1]
