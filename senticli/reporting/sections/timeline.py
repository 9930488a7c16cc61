"""Posts counted by a step of time that fits them, and the axis of their charts."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from itertools import pairwise

from senticli.errors import UsageError
from senticli.pages.elements import Figure
from senticli.reporting.findings import Findings
from senticli.reporting.labeled.steps import STEPS, are_timed, bulk_steps, step_start
from senticli.reporting.statistics.breakdown import SMALL, Breakdown

_MOST_STEPS = 10_000
_COMFORTABLE_STEPS = 100
_FEWEST_STEPS = 4
_MOST_TICKS = 8


@dataclass
class Timeline:
    """Posts counted by step of time."""

    step: str
    periods: Breakdown  # by the start of each step, in order; the charted ones have no gaps
    charted: slice  # all but a few strays far from the rest

    @cached_property
    def labels(self) -> list[str]:
        """The name of each step."""
        return [start.strftime(STEPS[self.step].format) for start in self.periods.groups]

    @property
    def starts(self) -> list[datetime]:
        """The start of each charted step."""
        return self.periods.groups[self.charted]

    @cached_property
    def spans(self) -> list[tuple[datetime, datetime]]:
        """Where each charted step starts and ends on a chart."""
        return [
            (self.position(start), self.position(STEPS[self.step].after(start)))
            for start in self.starts
        ]

    @property
    def middles(self) -> list[str]:
        """The place of each charted step's point or bar, so that a bar spans its week."""
        return [str(start + (end - start) / 2) for start, end in self.spans]

    def position(self, moment: datetime) -> datetime:
        """Return where a moment lies on a chart. A day's tick stands under its bar's middle."""
        return moment if self.step == "week" else moment - STEPS[self.step].longest / 2

    def dated(self, figure: Figure) -> Figure:
        """Give a figure an axis of dates in numbers, which read alike in both languages."""
        step, axis = STEPS[self.step], figure["layout"]["xaxis"]
        # Bars and lines get one range, so that they can be read against each other.
        axis |= {"type": "date", "range": [str(self.spans[0][0]), str(self.spans[-1][1])]}
        axis |= {"tickformat": step.format, "ticks": "outside", "nticks": _MOST_TICKS}
        if len(self.starts) <= _MOST_TICKS:  # or ticks would fall between so few steps
            axis["tickvals"] = list(map(str, self.starts))
        return figure


def build_timeline(findings: Findings, step: str | None) -> Timeline:
    """Count posts by `step`, or by one that fits. At least one post must have a time."""
    slots = findings.hours.sizes()
    step = step or _fitting_step(slots)
    home = partial(step_start, step=step)
    slots = {slot: size for slot, size in slots.items() if home(slot)}
    if not slots:
        raise UsageError("These posts have dates but no time of day. Use --step day.")

    # One repost of something ten years old must not squeeze the rest into a corner.
    present = sorted(set(filter(None, map(home, slots))))
    first, last = bulk_steps(slots, step)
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
    periods = findings.hours.breakdown(findings.targets, groups, home)
    return Timeline(step, periods, slice(at, at + len(span)))


def _fitting_step(slots: dict[int, int]) -> str:
    """Return the shortest step that neither crowds the chart nor leaves too few posts in one."""
    posts = sum(slots.values())
    steps = [step for step in STEPS if step != "hour" or are_timed(slots)]
    first, last = bulk_steps(slots, "day")
    span = last - first + STEPS["day"].longest
    for step, longer in pairwise(steps):
        count = span / STEPS[step].longest
        enough = posts / count >= SMALL or span / STEPS[longer].longest < _FEWEST_STEPS
        if count <= _COMFORTABLE_STEPS and enough:
            return step
    return steps[-1]
