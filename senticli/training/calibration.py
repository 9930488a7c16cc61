"""Calibration: of confidences by temperature scaling (Guo et al., 2017), and of class shares."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax, logsumexp, softmax

_BOUND = np.log(10)
_PRIOR = 2.0  # pulls the log of the temperature to 0; it matters only with a few dozen posts
_SOFTNESS = 0.05  # in logits: posts this near to a tie count in part for both classes


def losses(logits: np.ndarray, labels: np.ndarray, temperature: float) -> np.ndarray:
    """Return each post's cross-entropy. `labels` are [posts, classes], and zero if unlabeled."""
    return -(labels * log_softmax(logits / temperature, axis=1)).sum(axis=1)


def temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    """Return the temperature that gives these logits the lowest loss."""

    def cost(log: float) -> float:
        return losses(logits, labels, np.exp(log)).sum() + _PRIOR * log**2

    best = minimize_scalar(cost, bounds=(-_BOUND, _BOUND), options={"xatol": 1e-3})
    return round(float(np.exp(best.x)), 3)


def share_offsets(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return what to add to the logits so that each class is predicted as often as it is labeled.

    The likeliest class alone is too seldom a rare one, and with balanced class weights too often.
    The cost is convex, and its gradient is each class's predicted share less its labeled share.
    """
    rows = labels.any(axis=1)
    scaled, shares = logits[rows].astype(float) / _SOFTNESS, labels[rows].mean(axis=0, dtype=float)

    def cost(offsets: np.ndarray) -> tuple[float, np.ndarray]:
        shifted = scaled + offsets
        value = logsumexp(shifted, axis=1).mean() - shares @ offsets
        return value, softmax(shifted, axis=1).mean(axis=0) - shares

    best = minimize(cost, np.zeros(len(shares)), jac=True, method="BFGS", options={"gtol": 1e-4})
    return _SOFTNESS * best.x
