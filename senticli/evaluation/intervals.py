"""Scores with their 95% intervals, from a bootstrap over authors."""

from typing import Any

import numpy as np

from senticli.evaluation.metrics import confusion, confusion_cells, scores

DRAWS = 2000
_CELLS_AT_ONCE = 4_000_000


def resampled(cells: np.ndarray, groups: np.ndarray, classes: int, seed: int = 0) -> np.ndarray:
    """Return bootstrapped confusion matrices, [DRAWS, models, classes, classes + 1].

    `cells` are each model's `confusion_cells`, as [models, posts].

    Every model gets the same draws of whole groups, so their differences are paired. Groups with
    equal counts are drawn as one kind, which keeps a million posts quick; scipy's bootstrap would
    draw each of them.
    """
    from scipy.sparse import coo_array

    models, posts = cells.shape
    width = classes * (classes + 1)
    _, groups = np.unique(groups, return_inverse=True)
    places = (cells + width * np.arange(models)[:, None]).ravel()
    counts = coo_array(
        (np.ones(models * posts), (np.tile(groups, models), places)),
        shape=(groups.max() + 1, models * width),
    ).tocsr()

    random = np.random.default_rng(seed)
    signatures = counts @ random.integers(2**32, size=models * width).astype(float)
    _, firsts, sizes = np.unique(signatures, return_index=True, return_counts=True)
    kinds, total = counts[firsts], sizes.sum()
    steps = np.array_split(np.arange(DRAWS), min(1 + DRAWS * len(sizes) // _CELLS_AT_ONCE, DRAWS))
    drawn = [random.multinomial(total, sizes / total, len(step)) @ kinds for step in steps]
    return np.concatenate(drawn).reshape(DRAWS, models, classes, classes + 1)


def score_card(
    truth: np.ndarray, predicted: np.ndarray, groups: np.ndarray, classes: list[str]
) -> dict[str, Any]:
    """Return each score as NAME, NAME_low and NAME_high, from a bootstrap over groups."""
    count = len(classes)
    matrix = confusion(truth, predicted, count)
    draws = resampled(confusion_cells(truth, predicted, count)[None], groups, count)[:, 0]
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
    """Return half a right and half a wrong post for each class that occurs.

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
