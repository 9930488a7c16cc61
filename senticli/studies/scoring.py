"""One target's scores with their intervals, as plain data."""

from typing import Any

import numpy as np

from senticli.studies.bootstrap import resampled
from senticli.training.metrics import cells, confusion, scores


def score_card(
    truth: np.ndarray, guess: np.ndarray, groups: np.ndarray, classes: list[str]
) -> dict[str, Any]:
    """Each score as NAME, NAME_low and NAME_high: a 95% interval from resampled groups."""
    count = len(classes)
    matrix = confusion(truth, guess, count)
    draws = resampled(cells(truth, guess, count)[None], groups, count)[:, 0]
    doubt = _jeffreys_prior(matrix)
    exact = scores(matrix)
    overall = scores(draws + _gamma(doubt / (exact.support > 0).sum(), draws.shape))
    by_class = scores(draws + _gamma(doubt, draws.shape))

    card: dict[str, Any] = {"n": len(truth)}
    for name in ("accuracy", "macro_f1", "kappa"):
        card |= _bounded(name, getattr(exact, name), getattr(overall, name))
    card["classes"] = {}
    for at, label in enumerate(classes):
        entry = card["classes"][label] = {"n": int(exact.support[at])}
        for name in ("precision", "recall", "f1"):
            entry |= _bounded(name, getattr(exact, name)[at], getattr(by_class, name)[:, at])
    card["confusion"] = {
        "classes": classes,
        "matrix": matrix[:, :count].tolist(),
        "skipped": matrix[:, count].tolist(),
    }
    return card


def _jeffreys_prior(matrix: np.ndarray) -> np.ndarray:
    """Half a right and half a wrong post for each class that occurs.

    Resampling alone would call twenty right answers out of twenty a certainty.
    """
    count = len(matrix)
    prior = np.zeros(matrix.shape)
    prior[:, :count] = np.where(np.eye(count), 0.5, 0.5 / max(count - 1, 1))
    return prior * matrix.any(axis=1, keepdims=True)


def _gamma(weights: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return np.random.default_rng(0).gamma(weights, size=shape)


def _bounded(name: str, value: float, draws: np.ndarray) -> dict[str, Any]:
    low, high = np.quantile(draws, [0.025, 0.975])
    return {
        name: float(value),
        f"{name}_low": float(min(low, value)),
        f"{name}_high": float(max(high, value)),
    }
