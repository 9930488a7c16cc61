"""Splits that keep an author's posts, and repeats of a text, on one side."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import batched

import numpy as np

from senticli.datasets.dataset import Dataset
from senticli.errors import SenticliError
from senticli.posts import Posts
from senticli.text import clean

type Split = tuple[np.ndarray, np.ndarray]  # training rows, held-out rows

#: Stock phrases can chain most authors together. A chain with this share of the posts is undone.
_LONG_CHAIN = 0.1

#: With fewer groups than this, or one above this share, authors can't be kept whole.
_FEWEST_GROUPS, _WHOLE_FILE = 5, 0.8

_BLOCK = 8192  # texts that are cleaned at once


def author_groups(posts: Posts) -> np.ndarray:
    """Return a number for each post, shared by one author's posts and by equal texts.

    Where that would leave nothing to split, a chain of authors falls apart into its authors, and
    as a last resort authors fall apart into their texts.
    """
    return _groups(text_codes(posts.texts), posts.authors)


def text_codes(texts: Sequence[str]) -> np.ndarray:
    """Return a number for each text, shared by those that are equal when cleaned."""
    blocks = map(list, batched(texts, _BLOCK, strict=False))
    return _codes(text for block in blocks for text in clean(block))


def holdout(dataset: Dataset, share: float, seed: int) -> Split:
    """Split off about `share` of the posts for validation. Every class stays in training."""
    from sklearn.utils import resample

    texts = text_codes(dataset.posts.texts)
    group = _groups(texts, dataset.posts.authors)
    sizes = np.bincount(group)
    wanted = share * len(dataset)

    free = np.ones(len(sizes), bool)
    for labels in dataset.targets.values():
        codes = labels.codes
        for code in np.flatnonzero(labels.counts):
            free[np.bincount(group[codes == code]).argmax()] = False
    if (modest := free & (sizes <= max(wanted, 1))).any():
        free = modest
    candidates = np.flatnonzero(free)
    if not len(candidates):
        raise SenticliError("Too few different posts to set any aside for validation. Add more.")

    count = round(len(candidates) * min(wanted / sizes[candidates].sum(), 1))
    strata = _strata(dataset, group)[candidates]
    chosen = resample(
        candidates, replace=False, n_samples=max(count, 1), stratify=strata, random_state=seed
    )
    held = np.isin(group, chosen)
    # Where a chain was undone, a text can be on both sides. It is worth more to training.
    fresh = held & ~np.isin(texts, texts[~held])
    return np.flatnonzero(~held), np.flatnonzero(fresh if fresh.any() else held)


def folds(dataset: Dataset, n: int, seed: int) -> list[Split]:
    """Return `n` splits, with each post held out once."""
    from sklearn.model_selection import KFold, StratifiedKFold

    texts = text_codes(dataset.posts.texts)
    group = _groups(texts, dataset.posts.authors)
    strata = _strata(dataset, group)
    if len(strata) < n:
        raise SenticliError(f"Too few different posts and authors for {n} folds. Add more.")

    # Whole groups are dealt out, since StratifiedGroupKFold takes minutes on a million of them.
    kind = StratifiedKFold if np.bincount(strata).max() >= n else KFold
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # on small strata
        dealt = list(kind(n, shuffle=True, random_state=seed).split(strata, strata))
    held = [np.isin(group, chosen) for _, chosen in dealt]
    return [(np.flatnonzero(~np.isin(texts, texts[rows])), np.flatnonzero(rows)) for rows in held]


def _codes(values: Iterable[object]) -> np.ndarray:
    seen: dict[object, int] = {}
    return np.fromiter((seen.setdefault(value, len(seen)) for value in values), np.intp)


def _groups(texts: np.ndarray, authors: Sequence[str | None]) -> np.ndarray:
    from scipy.sparse import coo_array, csgraph

    posts = len(texts)
    signed = np.fromiter(map(bool, authors), bool)
    if not signed.any():
        return texts
    owners = np.where(signed, posts + _codes(authors), texts)
    links = coo_array((np.ones(posts, bool), (texts, owners)), shape=(2 * posts, 2 * posts))
    chains = csgraph.connected_components(links, directed=False)[1][texts]
    undone = np.bincount(chains)[chains] > _LONG_CHAIN * posts
    group = np.where(undone, 2 * posts + owners, chains)
    _, group, sizes = np.unique(group, return_inverse=True, return_counts=True)
    if len(sizes) < _FEWEST_GROUPS:
        return texts
    giant = sizes[group] > _WHOLE_FILE * posts
    return np.unique(np.where(giant, posts + texts, group), return_inverse=True)[1]


def _strata(dataset: Dataset, group: np.ndarray) -> np.ndarray:
    """Return each group's stratum: its size in powers of two, and its commonest classes."""
    strata = np.log2(np.bincount(group)).astype(np.intp)
    for labels in dataset.targets.values():
        width = len(labels.classes) + 1
        counts = np.bincount(group * width + labels.codes + 1, minlength=len(strata) * width)
        commonest = counts.reshape(-1, width).argmax(axis=1)
        strata = np.unique(strata * width + commonest, return_inverse=True)[1]
    return strata
