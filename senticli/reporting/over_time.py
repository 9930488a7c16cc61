"""The report's section on time: volume and shares at a step that fits, and their shifts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import NormalDist
from string import ascii_uppercase
from typing import Any

import numpy as np

from senticli.errors import UsageError, unknown
from senticli.pages import figures, looks
from senticli.pages.elements import Chart, Element, Figure, Section, Table, Text
from senticli.reporting.breakdown import SMALL, Breakdown
from senticli.reporting.by_group import attribute_caveats, share_table
from senticli.reporting.findings import Analysis, Findings
from senticli.reporting.statistics import shares_of
from senticli.reporting.steps import STEPS, has_hour, step_start
from senticli.reporting.wording import Wording

_MOST_STEPS = 10_000
_COMFORTABLE_STEPS = 100
_FEWEST_STEPS = 4
_STRAYS = 0.01  # of the posts, at either end
_MOST_SHIFTS = 3
_FEW_STEPS = 8  # on a chart
_LEAST_SHIFT = 0.03  # among millions of posts, any ripple is significant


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
    """Posts counted by step of time."""

    step: str
    periods: Breakdown  # by the start of each step, in order; the charted ones have no gaps
    charted: slice  # all but a few strays far from the rest

    @property
    def format(self) -> str:
        """The strftime format of a step's name."""
        return STEPS[self.step].format

    @cached_property
    def labels(self) -> list[str]:
        """The name of each step."""
        return [start.strftime(self.format) for start in self.periods.groups]

    def shifts(self, target: str) -> list[Shift]:
        """Return the largest changes that chance doesn't explain, given how many were tried."""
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
        change[(change <= critical * error) | (change < _LEAST_SHIFT)] = 0
        found = []
        for at in sorted(np.argsort(-change.max(axis=1), kind="stable")[:_MOST_SHIFTS]):
            if change[at].any():
                column = int(change[at].argmax())
                found.append(Shift(rows[at + 1], rows[at], column, *shares[at : at + 2, column]))
        return found


def build_timeline(slots: Breakdown, step: str | None) -> Timeline:
    """Count posts by `step`, or by one that fits. `slots` must hold at least one post."""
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
    return Timeline(step, periods.regrouped(groups), slice(at, at + len(span)))


def _fitting_step(slots: Breakdown) -> str:
    """Return the shortest step that neither crowds the chart nor leaves too few posts in one."""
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
    """Return the first and last group, but for the strays."""
    reach = np.cumsum(ordered.sizes) / ordered.sizes.sum()
    first, last = np.searchsorted(reach, [_STRAYS, 1 - _STRAYS])
    return ordered.groups[first], ordered.groups[last]


class OverTime(Analysis):
    """Counts and shares by `step`, or by one that fits the posts."""

    def __init__(self, step: str | None) -> None:
        if step is not None and step not in STEPS:
            raise unknown("step", step, STEPS)
        self._step = step

    def section(self, findings: Findings, say: Wording) -> Section:
        """Return the volume, and each target's shares and shifts."""
        if not findings.hours:
            return Section(say("time"), [Text(say("no_time"), "note")])
        timeline = build_timeline(findings.hours, self._step)
        sizes, shown = timeline.periods.sizes, timeline.charted
        volume = figures.columns(timeline.labels[shown], sizes[shown].tolist())
        elements: list[Element] = [
            *attribute_caveats(["time"], findings, say),
            Chart(_dated(volume, timeline), say("volume", step=say.term(timeline.step))),
        ]
        if undated := findings.counts.counted - sizes.sum():
            elements.append(Text(say("undated", posts=undated), "note"))
        if strays := sizes.sum() - sizes[shown].sum():
            elements.append(Text(say("strays", posts=strays), "note"))
        for target, classes in findings.targets.items():
            elements.append(
                Section(say.heading(target), list(_trend(timeline, target, classes, say)))
            )
        return Section(say("time"), elements)

    def method(self, findings: Findings, say: Wording) -> list[str]:
        """Return the sentence on how shifts are found, if any was."""
        timeline = build_timeline(findings.hours, self._step) if findings.hours else None
        if timeline and any(map(timeline.shifts, findings.targets)):
            return [say("method_shifts", least=100 * _LEAST_SHIFT, small=SMALL)]
        return []


def _trend(timeline: Timeline, target: str, classes: list[str], say: Wording) -> Iterator[Element]:
    counts, labels, shown = timeline.periods.counts[target], timeline.labels, timeline.charted
    names, heading = [say.term(name) for name in classes], say.heading(target)
    sizes, shares = counts[shown].sum(axis=1), shares_of(counts[shown]).share.T
    solid, loose = sizes >= SMALL, (sizes > 0) & (sizes < SMALL)

    def drawn(steps: np.ndarray) -> Figure:
        series = dict(zip(names, np.where(steps, shares, None), strict=True))  # type: ignore[call-overload]
        return figures.lines(labels[shown], series, y_format=".0%", styles=looks(classes))

    figure = drawn(solid)
    figure["layout"]["yaxis"] |= {"rangemode": "tozero", "hoverformat": ".1%"}
    if loose.any():  # a faint copy of each line goes through every step, and answers the mouse
        faint = drawn(sizes > 0)["data"]
        for pale, bold in zip(faint, figure["data"], strict=True):
            pale |= {"opacity": 0.4, "showlegend": False, "legendgroup": pale["name"]}
            pale["marker"] |= {"symbol": f"{bold['marker']['symbol']}-open", "maxdisplayed": 0}
            bold |= {"hoverinfo": "skip", "legendgroup": pale["name"]}
        figure["data"] = faint + figure["data"]
    rows = []
    for letter, shift in zip(ascii_uppercase, timeline.shifts(target), strict=False):
        figures.mark(figure, labels[shift.row], letter)
        when = (labels[shift.row], labels[shift.earlier])
        change = (shift.before, shift.after, 100 * (shift.after - shift.before))
        rows.append([letter, *when, names[shift.column], *change])

    yield Chart(
        _dated(figure, timeline), say("trend", target=heading, step=say.term(timeline.step))
    )
    if loose.any():
        yield Text(say("trend_note", small=SMALL), "note")
    step = say.heading(timeline.step)
    if rows:
        rest = map(say, ("shift_from", "class", "before", "after", "change"))
        formats = [*[""] * 4, ".1%", ".1%", "+.1f"]
        yield Table([say("shift"), step, *rest], rows, say("shifts", target=heading), formats, 4)
    else:
        yield Text(
            say("no_shifts" if solid.sum() > 1 else "too_few_for_shifts", small=SMALL), "note"
        )
    yield share_table([step], [[label] for label in labels], counts, target, classes, say)


def _dated(figure: Figure, timeline: Timeline) -> Figure:
    """Give a figure an axis of dates in numbers, which read alike in both languages."""
    labels, axis = timeline.labels[timeline.charted], figure["layout"]["xaxis"]
    if len(labels) <= _FEW_STEPS:  # on a date axis, ticks would fall between so few steps
        axis |= {"type": "category"}
        # On a category axis, plotly takes a mark's "2024" for a position.
        for shape, note in zip(
            figure["layout"].get("shapes", ()), figure["layout"].get("annotations", ()), strict=True
        ):
            shape["x0"] = shape["x1"] = note["x"] = labels.index(note["x"])
    else:
        axis |= {"type": "date", "tickformat": timeline.format, "hoverformat": timeline.format}
        # Bars and lines get one range, so that they can be read against each other.
        starts, half = timeline.periods.groups[timeline.charted], STEPS[timeline.step].longest / 2
        axis |= {"nticks": _FEW_STEPS, "range": [str(starts[0] - half), str(starts[-1] + half)]}
    return figure
