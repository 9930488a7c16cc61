"""Confusion matrices of resampled authors."""

import numpy as np
from scipy.sparse import coo_array

DRAWS = 2000
_CELLS_AT_ONCE = 4_000_000


def resampled(cells: np.ndarray, groups: np.ndarray, classes: int, seed: int = 0) -> np.ndarray:
    """[DRAWS, models, classes, classes + 1] counts, from `metrics.cells` as [models, posts].

    Every model gets the same draws of whole groups, so their differences are paired. Groups with
    equal counts are drawn as one kind, which keeps a million posts quick; scipy's bootstrap would
    draw each of them.
    """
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
