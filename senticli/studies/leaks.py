"""What each attribute says about the label by itself. Too much hints at how data was collected."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import chi2_contingency
from scipy.stats.contingency import association, crosstab

from senticli.attributes import attribute_tokens, missing_token
from senticli.datasets import Split
from senticli.studies.corpus import Corpus

#: Cramér's V from which to warn. In public sentiment corpora, no attribute exceeds 0.13.
_SUSPICIOUS_VALUE, _SUSPICIOUS_ABSENCE = 0.4, 0.15
_LEVEL = 0.001


def screen_attribute(corpus: Corpus, name: str, splits: Sequence[Split]) -> dict[str, Any]:
    """Return an attribute's coverage and ties to the label, and a warning if one is strong."""
    truth = corpus.labels.codes
    words = np.array(attribute_tokens(name, corpus.dataset.posts.attributes[name]))
    absent = words == missing_token(name)
    predicted = _predict_from_value(np.unique(words, return_inverse=True)[1], truth, splits)
    by_value, by_absence = _cramers_v(predicted, truth), _cramers_v(absent, truth)

    warning = None
    way_out = "If the classes were collected separately, its gain won't carry over to new posts."
    if by_absence >= _SUSPICIOUS_ABSENCE:
        warning = (
            f"Suspicious: whether {name} is missing predicts the label by itself "
            f"(Cramer's V {by_absence:.2f}), which looks like a leak. {way_out}"
        )
    elif by_value >= _SUSPICIOUS_VALUE:
        warning = (
            f"Suspicious: {name} alone predicts the label of {np.mean(predicted == truth):.0%} of "
            f"posts (Cramer's V {by_value:.2f}), which looks like a leak. {way_out}"
        )
    return {
        "name": name,
        "coverage": float(1 - absent.mean()),
        "tie_by_value": by_value,
        "tie_by_absence": by_absence,
        "warning": warning,
    }


def _predict_from_value(
    values: np.ndarray, truth: np.ndarray, splits: Sequence[Split]
) -> np.ndarray:
    """Return the class that each value favors in the other folds: rare ones prove nothing."""
    predicted = np.zeros_like(truth)
    for train, test in splits:
        counts = np.zeros((values.max() + 1, truth.max() + 1))
        np.add.at(counts, (values[train], truth[train]), 1)
        sizes = np.maximum(counts.sum(axis=0), 1)
        lift = counts / sizes + 1e-15 * sizes  # an unseen value gets the largest class
        predicted[test] = lift.argmax(axis=1)[values[test]]
    return predicted


def _cramers_v(values: np.ndarray, truth: np.ndarray) -> float:
    """Return Cramér's V, or 0 where chance explains it."""
    table = crosstab(values, truth).count
    if min(table.shape) < 2 or chi2_contingency(table).pvalue > _LEVEL:
        return 0.0
    return float(association(table))
