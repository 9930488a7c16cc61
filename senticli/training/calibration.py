"""Temperature scaling (Guo et al., 2017): one number per target, which changes no label."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

_BOUND = np.log(10)
_PRIOR = 2.0  # pulls the log of the temperature to 0; it matters only with a few dozen posts


def losses(logits: np.ndarray, labels: np.ndarray, temperature: float) -> np.ndarray:
    """Return each post's cross-entropy. `labels` are [posts, classes], and zero if unlabeled."""
    return -(labels * log_softmax(logits / temperature, axis=1)).sum(axis=1)


def temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    """Return the temperature that gives these logits the lowest loss."""

    def cost(log: float) -> float:
        return losses(logits, labels, np.exp(log)).sum() + _PRIOR * log**2

    best = minimize_scalar(cost, bounds=(-_BOUND, _BOUND), options={"xatol": 1e-3})
    return round(float(np.exp(best.x)), 3)
