"""Counts over time, at a step that fits, and where the shares shift."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import NormalDist
from typing import Any

import numpy as np

from senticli.errors import UsageError
from senticli.reporting.steps import STEPS, has_hour, step_start
from senticli.reporting.tally import SMALL, Breakdown

_MOST_STEPS = 10_000
_COMFORTABLE_STEPS = 100
_FEWEST_STEPS = 4
_STRAYS = 0.01  # of the posts, at either end
_MOST_SHIFTS = 3
LEAST_SHIFT = 0.03  # among millions of posts, any ripple is significant


@dataclass
class Shift:
    """A class's share in one step, against the last earlier step with enough posts."""

    row: int
    earlier: int
    column: int
    before: float
    after: float


@dataclass
class Timeline:
    step: str
    periods: Breakdown  # by the start of each step, in order; the charted ones have no gaps
    charted: slice  # all but a few strays far from the rest
    days: tuple[str, str]  # of the first and the last post

    @property
    def format(self) -> str:
        return STEPS[self.step].format

    @cached_property
    def labels(self) -> list[str]:
        return [start.strftime(self.format) for start in self.periods.groups]

    def shifts(self, target: str) -> list[Shift]:
        """The largest changes that chance doesn't explain, given how many were looked at."""
        counts = self.periods.counts[target]
        rows = np.arange(len(counts))[self.charted]
        rows = rows[counts[rows].sum(axis=1) >= SMALL]
        if len(rows) < 2:
            return []
        counts = counts[rows]
        sizes = counts.sum(axis=1, keepdims=True)
        shares = counts / sizes
        pooled = (counts[1:] + counts[:-1]) / (sizes[1:] + sizes[:-1])
        error = np.sqrt(pooled * (1 - pooled) * (1 / sizes[1:] + 1 / sizes[:-1]))
        change = np.abs(np.diff(shares, axis=0)).round(12)
        critical = NormalDist().inv_cdf(1 - 0.025 / change.size)
        change[(change <= critical * error) | (change < LEAST_SHIFT)] = 0
        found = []
        for at in sorted(np.argsort(-change.max(axis=1), kind="stable")[:_MOST_SHIFTS]):
            if change[at].any():
                column = int(change[at].argmax())
                found.append(Shift(rows[at + 1], rows[at], column, *shares[at : at + 2, column]))
        return found


def build_timeline(slots: Breakdown, step: str | None) -> Timeline:
    """`slots` holds at least one post."""
    slots = slots.regrouped(sorted(slots.groups))
    step = step or _fitting_step(slots)
    starts = [step_start(slot, step) for slot in slots.groups]
    present = sorted(set(filter(None, starts)))
    if not present:
        raise UsageError("These posts have dates but no time of day. Use --step day.")

    # One repost of something ten years old must not squeeze the rest into a corner.
    periods = slots.regrouped(present, starts)
    first, last = _bulk(periods)
    margin = max(last - first, 14 * STEPS[step].longest)
    near = [start for start in present if first - margin <= start <= last + margin]
    if (near[-1] - near[0]) / STEPS[step].longest > _MOST_STEPS:
        raise UsageError(
            f"These posts span more than {_MOST_STEPS:,} {step}s. "
            "Use a longer --step, or --since and --until."
        )
    span = [near[0]]
    while span[-1] < near[-1]:
        span.append(STEPS[step].after(span[-1]))
    groups = sorted({*present, *span})
    at = groups.index(span[0])
    begin, end = (f"{step_start(slots.groups[row], 'day'):%Y-%m-%d}" for row in (0, -1))
    return Timeline(step, periods.regrouped(groups), slice(at, at + len(span)), (begin, end))


def _fitting_step(slots: Breakdown) -> str:
    """The shortest step that neither crowds the chart nor leaves most steps too few posts."""
    sizes = slots.sizes
    timed = sizes[[has_hour(slot) for slot in slots.groups]].sum() >= (1 - _STRAYS) * sizes.sum()
    steps = [step for step in STEPS if timed or step != "hour"]
    first, last = (step_start(slot, "day") for slot in _bulk(slots))
    assert first and last
    span = last - first + STEPS["day"].longest
    for step, longer in pairwise(steps):
        count = span / STEPS[step].longest
        enough = sizes.sum() / count >= SMALL or span / STEPS[longer].longest < _FEWEST_STEPS
        if count <= _COMFORTABLE_STEPS and enough:
            return step
    return steps[-1]


def _bulk(ordered: Breakdown) -> tuple[Any, Any]:
    """The first and last group, but for the strays."""
    reach = np.cumsum(ordered.sizes) / ordered.sizes.sum()
    first, last = np.searchsorted(reach, [_STRAYS, 1 - _STRAYS])
    return ordered.groups[first], ordered.groups[last]
