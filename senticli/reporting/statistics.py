"""Shares and their 95% intervals, with and without a coded sample to correct them."""

from typing import NamedTuple

import numpy as np

_Z = 1.959964


class Shares(NamedTuple):
    """Three arrays of one shape, with classes along the last axis."""

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray


def shares_of(counts: np.ndarray) -> Shares:
    """Return the share of each class in [..., classes] counts, with Wilson's interval."""
    total = np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return _wilson(counts / total, total)


def corrected_shares(confusion: np.ndarray, predicted: np.ndarray) -> Shares:
    """Estimate the true shares by PPI++ (Angelopoulos, Duchi and Zrnic, 2023).

    `confusion` counts a random sample as [coder's class, model's class], and `predicted` counts
    the model's classes among all posts, the sample included.
    """
    coded, rest = confusion.sum(), predicted - confusion.sum(axis=0)
    if not rest.any():
        return shares_of(confusion.sum(axis=1))
    truth, sampled = confusion.sum(axis=1) / coded, confusion.sum(axis=0) / coded
    elsewhere = rest / rest.sum()

    # Half a post in each cell of a class's 2x2 table, or a rare class on which the model happens
    # to make no mistake in the sample would get an interval of no width.
    both = (np.diagonal(confusion) + 0.5) / (coded + 2)
    y, f = (coded * truth + 1) / (coded + 2), (coded * sampled + 1) / (coded + 2)
    covariance = (both - y * f) / coded
    spread = f * (1 - f) / coded + elsewhere * (1 - elsewhere) / rest.sum()

    # One weight for all classes, so that the corrected shares still add up to 1.
    weight = np.clip(covariance.sum() / spread.sum(), 0, 1)
    share = np.maximum(truth + weight * (elsewhere - sampled), 0)
    variance = y * (1 - y) / coded - 2 * weight * covariance + weight**2 * spread
    # Near 0 and 1 a symmetric interval misses too often. Wilson's doesn't, so take it for the
    # number of coded posts that would be as precise without the model.
    return _wilson(share / share.sum(), y * (1 - y) / variance)


def _wilson(share: np.ndarray, size: np.ndarray) -> Shares:
    pull = _Z**2 / size
    center = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Shares(share, np.clip(center - half, 0, share), np.clip(center + half, share, 1))
