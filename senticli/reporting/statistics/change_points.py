"""Finds lasting changes of level in a series of class counts.

Binary segmentation proposes more cuts than can be real. The weakest is then dropped until each
that is left passes a test against both sampling error and the wobble from step to step.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from senticli.reporting.statistics.breakdown import SMALL

LEAST_CHANGE = 0.05  # among millions of posts, any ripple is significant
MOST_CHANGES = 5

_LEVEL = 0.05  # before the correction for the steps and classes that were tried
_PROPOSALS = 16
_WOBBLE = 0.01  # a step weighs at most as much as 100 posts, so that one busy day is not a level
_SPIKE = 2.5  # standard deviations from the running median, beyond which a step is clipped
_NEARLY = 2 / 3  # of the largest change; the first class that moves so far names the change


@dataclass
class Change:
    """A new level that starts at `row`, and the class that shows it."""

    row: int
    table: int
    column: int
    before: float
    after: float


def find_changes(tables: Sequence[np.ndarray], shortest: int) -> list[Change]:
    """Return the changes in tables of [steps, classes] counts of the same posts, in order.

    Every step must have a post. Each level lasts `shortest` steps or more.
    """
    series = _Series(tables, shortest)
    edges = series.proposed_edges()
    while len(edges) > 2:
        for at in range(1, len(edges) - 1):
            edges[at] = series.best_cut(edges[at - 1], edges[at + 1])[1]
        spans = list(zip(edges, edges[1:], edges[2:], strict=False))
        gains = [series.best_cut(start, end)[0] for start, _, end in spans]
        failing = [at for at, span in enumerate(spans) if series.chances(*span).min() > _LEVEL]
        if not failing and len(spans) <= MOST_CHANGES:
            return [series.change(*span) for span in spans]
        del edges[1 + min(failing or range(len(spans)), key=gains.__getitem__)]
    return []


class _Series:
    """The shares of every table's classes side by side, with each step's weight."""

    def __init__(self, tables: Sequence[np.ndarray], shortest: int) -> None:
        self._shortest = shortest
        self._classes = [(t, c) for t, table in enumerate(tables) for c in range(table.shape[1])]
        self._tables = np.array([table for table, _ in self._classes])
        self._counts, self._sizes = np.hstack(tables), tables[0].sum(axis=1)
        self._weights = 1 / (1 / self._sizes + _WOBBLE)
        self._shares = _without_spikes(self._counts / self._sizes[:, None], self._sizes, shortest)
        # From one round of dropping to the next, most phases stay as they are.
        self.best_cut, self.chances = cache(self._best_cut), cache(self._chances)

    def proposed_edges(self) -> list[int]:
        """Return the series' ends and the cuts of a greedy binary segmentation."""
        edges = [0, len(self._sizes)]
        for _ in range(_PROPOSALS):
            gain, cut = max(self.best_cut(*phase) for phase in pairwise(edges))
            if gain <= 0:
                break
            edges = sorted([*edges, cut])
        return edges

    def _best_cut(self, start: int, end: int) -> tuple[float, int]:
        """Return the largest gain in log-likelihood from one cut, or -1 for none, and its row."""
        weights, posts = self._weights[start:end], np.cumsum(self._sizes[start:end])
        cuts = np.arange(self._shortest, end - start - self._shortest + 1)
        cuts = cuts[(posts[cuts - 1] >= SMALL) & (posts[-1] - posts[cuts - 1] >= SMALL)]
        if not len(cuts):
            return -1, start
        reach = np.cumsum(self._shares[start:end] * weights[:, None], axis=0)
        left, weight = reach[cuts - 1], np.cumsum(weights)[cuts - 1, None]
        fits = _fit(left, weight) + _fit(reach[-1] - left, weights.sum() - weight)
        return fits.max() - _fit(reach[-1], weights.sum()), start + int(cuts[fits.argmax()])

    def _chances(self, start: int, cut: int, end: int) -> np.ndarray:
        """Return each class's corrected p-value for one level on both sides of a cut."""
        from scipy.special import stdtr  # slow to import

        sides = (slice(start, cut), slice(cut, end))
        pooled = np.average(self._shares[start:end], axis=0, weights=self._weights[start:end])
        levels, spread = [], 0.0
        sampling = robust = scatter = np.zeros(len(self._classes))
        for side in sides:
            weights, total = self._weights[side], self._weights[side].sum()
            levels.append(weights @ self._shares[side] / total)
            squares = (self._shares[side] - levels[-1]) ** 2
            scatter = scatter + weights @ squares
            spread += 1 / total
            robust = robust + weights**2 @ squares / (total**2 - weights @ weights)
            variance = np.maximum(pooled * (1 - pooled), levels[-1] * (1 - levels[-1]))
            sampling = sampling + variance * (weights**2 / self._sizes[side]).sum() / total**2
        freedom = end - start - 2
        # The largest of three variances: binomial, from the pooled scatter, and from each side's.
        variance = np.max([sampling, scatter / freedom * spread, robust], axis=0)
        change = np.abs(levels[1] - levels[0])
        chances = 2 * stdtr(freedom, -change / np.sqrt(variance + 1e-12))
        # The first table is the main one: further tables must not cost it its power.
        tried = np.where(self._tables == 0, (self._tables == 0).sum(), 3 * len(self._tables))
        tried *= len(self._sizes) - 2 * self._shortest + 1
        return np.where(change >= LEAST_CHANGE, chances * tried, np.inf)

    def change(self, start: int, cut: int, end: int) -> Change:
        """Describe a cut by a class of the first table that changes there."""
        before, after = (
            self._counts[side].sum(axis=0) / self._sizes[side].sum()
            for side in (slice(start, cut), slice(cut, end))
        )
        table = self._tables[(self.chances(start, cut, end) <= _LEVEL).argmax()]
        moves = np.where(self._tables == table, np.abs(after - before), -1)
        at = int((moves >= _NEARLY * moves.max()).argmax())
        return Change(cut, *self._classes[at], float(before[at]), float(after[at]))


def _fit(counts: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Return the multinomial log-likelihood of [..., classes] counts under their own shares."""
    return (counts * np.log(np.maximum(counts / total, 1e-12))).sum(axis=-1)


def _without_spikes(shares: np.ndarray, sizes: np.ndarray, shortest: int) -> np.ndarray:
    """Pull steps toward their running median, which follows a lasting change but not a spike."""

    def running_median(values: np.ndarray) -> np.ndarray:
        padded = np.pad(values, [(shortest - 1, shortest - 1), (0, 0)], mode="reflect")
        windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * shortest - 1, axis=0)
        return np.median(windows, axis=-1)

    fewest = np.minimum(sizes[:, None], running_median(sizes[:, None]))
    median, room = running_median(shares), _SPIKE * np.sqrt((1 / fewest + _WOBBLE) / 4)
    return np.clip(shares, median - room, median + room)
