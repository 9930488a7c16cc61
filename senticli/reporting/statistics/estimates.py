"""Shares and their 95% intervals: by author, and with or without a coded sample."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

UNITS = ("post", "author")

_Z = 1.959964


class Shares(NamedTuple):
    """Three arrays of one shape, with classes along the last axis."""

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @property
    def margins(self) -> np.ndarray:
        """How far any class's interval reaches from its share."""
        return np.maximum(self.high - self.share, self.share - self.low).max(axis=-1)


@dataclass
class Estimate:
    """Shares, each with the number of independent posts that would be as precise."""

    share: np.ndarray
    size: np.ndarray

    def __getitem__(self, rows: int | slice | np.ndarray) -> Estimate:
        return Estimate(self.share[rows], self.size[rows])

    @property
    def shares(self) -> Shares:
        """The shares with Wilson's interval, which holds up near 0 and 1."""
        share, pull = self.share, _Z**2 / self.size
        center = (share + pull / 2) / (1 + pull)
        half = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
        return Shares(share, np.clip(center - half, 0, share), np.clip(center + half, share, 1))


class AuthorSums(NamedTuple):
    """[groups, classes] sums over the authors, of whose n posts in a group y are of a class."""

    y: np.ndarray
    yy: np.ndarray
    yn: np.ndarray
    yy_over_n: np.ndarray
    rate: np.ndarray  # y / n
    rate_squared: np.ndarray
    writers: np.ndarray  # 1 for each author with a post of the class

    @staticmethod
    def terms(y: np.ndarray, n: np.ndarray) -> AuthorSums:
        """Return what each author adds to the sums."""
        rate = y / n
        return AuthorSums(y, y * y, y * n, y * rate, rate, rate * rate, np.sign(y))

    @property
    def authors(self) -> np.ndarray:
        """The number of authors in each group."""
        return self.rate.sum(axis=-1).round().astype(np.int64)


def shares_of(counts: np.ndarray) -> Shares:
    """Return the share of each class in [..., classes] counts of independent posts."""
    total = np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return Estimate(counts / total, total).shares


def shares_of_posts(sums: AuthorSums) -> Estimate:
    """Estimate each class's share of the posts, where one author's posts may be alike.

    The effective size is Kish's for unequal clusters, given the correlation within authors.
    """
    posts = np.maximum(sums.y.sum(axis=-1, keepdims=True), 1)
    authors = np.maximum(sums.authors[..., None], 1)
    squares = np.maximum(sums.yn.sum(axis=-1, keepdims=True), 1)  # of the authors' outputs
    share = sums.y / posts
    spread, pairs = share * (1 - share), squares - posts

    # An analysis of variance learns from all authors, so it is steady where one dominates...
    between = (sums.yy_over_n - share * sums.y) / np.maximum(authors - 1, 1)
    within = (sums.y - sums.yy_over_n) / np.maximum(posts - authors, 1)
    output = np.maximum(posts - squares / posts, 1) / np.maximum(authors - 1, 1)
    component = np.maximum(between - within, 0) / output
    steady = _ratio_by_class(component, component + within)
    # ...and the sandwich estimator notices when the prolific authors are the one-sided ones.
    residuals = sums.yy - 2 * share * sums.yn + share**2 * squares
    robust = _ratio_by_class(residuals - posts * spread, pairs * spread)

    correlation = _allowing_for_few(np.minimum(np.maximum(steady, robust), 1), authors)
    return Estimate(share, np.maximum(posts**2 / (posts + correlation * pairs), 1))


def shares_of_authors(sums: AuthorSums) -> Estimate:
    """Estimate the mean of the authors' own shares, in which each author counts once."""
    authors = np.maximum(sums.authors[..., None], 1)
    share = np.minimum(sums.rate / authors, 1)
    variance = (sums.rate_squared - authors * share**2) / np.maximum(authors - 1, 1)
    dispersion = _allowing_for_few(_ratio_by_class(variance, share * (1 - share)), authors)
    return Estimate(share, authors / np.minimum(dispersion, 1))


def _ratio_by_class(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Return part / whole. A class that doesn't vary gets the ratio of all classes, or else 1."""
    part = np.maximum(part, 0)
    parts, wholes = part.sum(axis=-1, keepdims=True), whole.sum(axis=-1, keepdims=True)
    pooled = np.divide(parts, wholes, out=np.ones(wholes.shape), where=wholes > 1e-12)
    return np.divide(part, whole, out=pooled * np.ones(whole.shape), where=whole > 1e-12)


def _allowing_for_few(variation: np.ndarray, authors: np.ndarray) -> np.ndarray:
    """Raise the variation between authors as Student's t does, since it is only estimated.

    A handful of authors may agree by chance, hence the floor. It is gone by about twenty.
    """
    from scipy.special import stdtrit

    return variation * (stdtrit(np.maximum(authors - 1, 1), 0.975) / _Z) ** 2 + (2 / authors) ** 3


def corrected_estimate(
    confusion: np.ndarray, rest: np.ndarray, unanswered: np.ndarray | float = 0
) -> Estimate:
    """Estimate the true shares by PPI++ (Angelopoulos, Duchi and Zrnic, 2023).

    `confusion` counts a random sample as [coder's class, model's class], and `rest` counts the
    model's classes among the other posts. `unanswered` counts, by the coder's class, the sampled
    posts for which the model gave none.
    """
    codes = confusion.sum(axis=1) + unanswered
    coded, answered = codes.sum(), confusion.sum()
    if not (answered and rest.any()):
        return Estimate(codes / coded, np.full(len(codes), coded))
    sampled, elsewhere, part = confusion.sum(axis=0) / answered, rest / rest.sum(), answered / coded

    # Half a post in each cell of a class's 2x2 table, or a rare class on which the model happens
    # to make no mistake in the sample would get an interval of no width.
    both = (np.diagonal(confusion) + 0.5) / (answered + 2)
    y, f = ((confusion.sum(axis=axis) + 1) / (answered + 2) for axis in (1, 0))
    covariance = part * (both - y * f) / coded
    spread = part * f * (1 - f) / coded + part**2 * elsewhere * (1 - elsewhere) / rest.sum()

    # One weight for all classes, so that the corrected shares still add up to 1.
    weight = np.clip(covariance.sum() / spread.sum(), 0, 1)
    share = np.maximum(codes / coded + weight * part * (elsewhere - sampled), 0)
    alone = (codes + 1) * (coded - codes + 1) / (coded + 2) ** 2
    variance = alone / coded - 2 * weight * covariance + weight**2 * spread
    return Estimate(share / share.sum(), alone / variance)


def against_the_rest(groups: Estimate, weights: np.ndarray) -> Estimate:
    """Return, for each of several groups, the shares in all the others together."""
    weights = weights[:, None].astype(float)
    others = weights.sum() - weights
    weighted, noise = weights * groups.share, weights**2 / groups.size
    share = np.clip((weighted.sum(axis=0) - weighted) / others, 0, 1)
    return Estimate(share, others**2 / (noise.sum(axis=0) - noise))


def p_values(one: Estimate, other: Estimate) -> np.ndarray:
    """Return the two-sided p-value of a two-proportion z-test, at the effective sizes."""
    from scipy.special import ndtr

    pooled = (one.share * one.size + other.share * other.size) / (one.size + other.size)
    error = np.sqrt(np.maximum(pooled * (1 - pooled), 1e-12) * (1 / one.size + 1 / other.size))
    return 2 * ndtr(-np.abs(one.share - other.share) / error)


def holm(p: np.ndarray, level: float = 0.05) -> np.ndarray:
    """Return which p-values are significant after Holm's correction for their number."""
    order = np.argsort(p, kind="stable")
    passed = np.empty(len(p), bool)
    passed[order] = np.logical_and.accumulate(p[order] * np.arange(len(p), 0, -1) <= level)
    return passed
