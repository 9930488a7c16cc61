"""Scores of predicted classes against true ones.

They are functions of a confusion matrix, or of a whole stack of them, so that thousands of
bootstrap draws cost one array operation. The tests hold them equal to scikit-learn's.
"""

from dataclasses import dataclass

import numpy as np


@dataclass
class Scores:
    """Of one matrix, or with the leading axes of a stack. A ratio of nothing is 0."""

    accuracy: np.ndarray
    macro_f1: np.ndarray  # over the classes that occur among the true labels
    kappa: np.ndarray
    precision: np.ndarray  # [..., classes], as are the next three
    recall: np.ndarray
    f1: np.ndarray
    support: np.ndarray


def confusion_cells(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Return each post's place in the flattened confusion matrix."""
    return np.asarray(truth) * (classes + 1) + np.asarray(predicted) % (classes + 1)


def confusion(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Return counts as [true class, predicted class]. A last column counts skipped posts, -1."""
    counts = np.bincount(
        confusion_cells(truth, predicted, classes), minlength=classes * (classes + 1)
    )
    return counts.reshape(classes, classes + 1)


def scores(matrix: np.ndarray) -> Scores:
    """Return the scores of [..., classes, classes + 1] counts. A skipped post is wrong."""
    right = np.diagonal(matrix, axis1=-2, axis2=-1)
    support = matrix.sum(axis=-1)
    guessed = matrix.sum(axis=-2)[..., : support.shape[-1]]
    total = support.sum(axis=-1, keepdims=True)
    f1 = _ratio(2 * right, support + guessed)
    accuracy = _ratio(right, total).sum(axis=-1)
    chance = (_ratio(support, total) * _ratio(guessed, total)).sum(axis=-1)
    return Scores(
        accuracy=accuracy,
        macro_f1=_ratio(f1.sum(axis=-1), (support > 0).sum(axis=-1)),
        kappa=_ratio(accuracy - chance, 1 - chance),
        precision=_ratio(right, guessed),
        recall=_ratio(right, support),
        f1=f1,
        support=support,
    )


def calibration_error(confidence: np.ndarray, right: np.ndarray, bins: int = 15) -> float:
    """Return the expected calibration error: the mean gap between confidence and accuracy."""
    slots = np.minimum((confidence * bins).astype(np.intp), bins - 1)
    gaps = np.bincount(slots, weights=confidence.astype(float) - right)
    return float(np.abs(gaps).sum() / max(len(confidence), 1))


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.inf)
