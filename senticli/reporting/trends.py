"""The report's section on time: volume, shares and their sharpest shifts."""

from collections.abc import Iterator
from string import ascii_uppercase

import numpy as np

from senticli.pages import figures
from senticli.pages.blocks import Block, Chart, Figure, Section, Table, Text
from senticli.pages.palette import looks
from senticli.reporting.comparisons import attribute_caveats, share_table
from senticli.reporting.findings import Findings
from senticli.reporting.statistics import shares_of
from senticli.reporting.steps import STEPS
from senticli.reporting.tally import SMALL
from senticli.reporting.timeline import Timeline
from senticli.reporting.wording import Wording

_FEW_STEPS = 8


def trends(findings: Findings, say: Wording) -> Section:
    timeline = findings.timeline
    if not timeline:
        return Section(say("time"), [Text(say("no_time"), "note")])
    sizes, shown = timeline.periods.sizes, timeline.charted
    volume = figures.columns(timeline.labels[shown], sizes[shown].tolist())
    blocks: list[Block] = [
        *attribute_caveats(["time"], findings, say),
        Chart(_dated(volume, timeline), say("volume", step=say.term(timeline.step))),
    ]
    if undated := findings.counts.counted - sizes.sum():
        blocks.append(Text(say("undated", posts=undated), "note"))
    if strays := sizes.sum() - sizes[shown].sum():
        blocks.append(Text(say("strays", posts=strays), "note"))
    for target, classes in findings.targets.items():
        blocks.append(Section(say.heading(target), list(_trend(timeline, target, classes, say))))
    return Section(say("time"), blocks)


def _trend(timeline: Timeline, target: str, classes: list[str], say: Wording) -> Iterator[Block]:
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
    """Dates in numbers, which read alike in both languages."""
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
