"""The report's section on time: volume, shares, and the phases between turns."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from string import ascii_uppercase
from typing import Any

import numpy as np

from senticli.errors import unknown
from senticli.pages import figures, looks
from senticli.pages.elements import Chart, Element, Figure, Grid, Quotes, Section, Text
from senticli.reporting.findings import Analysis, Findings
from senticli.reporting.labeled.posts import LabeledPosts, repost_counts
from senticli.reporting.labeled.privacy import quoted
from senticli.reporting.labeled.steps import STEPS
from senticli.reporting.sections.phases import MostShared, Phase, Phases
from senticli.reporting.sections.share_tables import (
    attribute_caveats,
    chart_title,
    corrected_table,
    group_rows,
    interval_chart,
    marked_raw,
    share_table,
)
from senticli.reporting.sections.timeline import Timeline, build_timeline
from senticli.reporting.statistics.breakdown import SMALL
from senticli.reporting.statistics.change_points import LEAST_CHANGE
from senticli.reporting.statistics.turns import SHORTEST_PHASE, Turn
from senticli.reporting.wording import Wording
from senticli.text import NICKNAME

_FEWEST_SMOOTHED = 14  # steps
_STEADY = 400  # posts or authors behind a smoothed point; it is then within 5 points
_WIDEST_WINDOW = 7  # steps
_MOST_BANDS = 3
_MOST_HEADLINES = 2
_HEADLINE_WORDS = 4


class OverTime(Analysis):
    """Counts and shares by `step`, or by one that fits the posts, and by phase."""

    attributes = ("reposts", NICKNAME)
    derivations = (repost_counts,)

    def __init__(self, step: str | None) -> None:
        if step is not None and step not in STEPS:
            raise unknown("step", step, STEPS)
        self._step = step
        self._most_shared = MostShared()
        self._phases: Phases | None = None

    def add(self, batch: LabeledPosts) -> None:
        """Keep the most-shared posts."""
        self._most_shared.add(batch)

    def finish(self, findings: Findings) -> None:
        """Count by step, and describe the phases."""
        self._timeline = build_timeline(findings, self._step) if findings.hours else None
        if findings.turns:
            self._phases = Phases(findings, self._most_shared)

    def section(self, findings: Findings, say: Wording) -> Section | None:
        """Return the volume, each target's shares, and the phases."""
        if not (timeline := self._timeline):
            return None
        elements: list[Element] = [
            *attribute_caveats(["time"], findings, say),
            _volume(timeline, findings, say),
        ]
        for target in findings.lead_first:
            parts: list[Element] = list(_trend(timeline, target, findings, say))
            if self._phases:
                parts += _phase_shares(self._phases, target, findings, say)
            if target == findings.lead:
                elements += parts
            else:
                turned = any(turn.target == target for turn in findings.turns)
                elements.append(Section(say.heading(target), parts, folded=not turned))
        if self._phases:
            turns = [_turn_sentence(turn, findings, say) for turn in findings.turns]
            story: list[Element] = [
                Text(say.sentences(turns)),
                Text(say("turns_note"), "note"),
                Grid(list(_portraits(self._phases, findings, say)), "medium"),
            ]
            elements.append(Section(say("phases"), story))
        return Section(say("time"), elements)

    def headlines(self, findings: Findings, say: Wording) -> list[str]:
        """Return the largest turns with their words, or that there is none."""
        if not self._phases:
            return [say("found_no_turn")] if _could_turn(findings) else []
        turned = [(phase.turn, phase) for phase in self._phases.all if phase.turn]
        turned.sort(key=lambda pair: -abs(pair[0].after - pair[0].before))
        lines = []
        for turn, phase in sorted(turned[:_MOST_HEADLINES], key=lambda pair: pair[0].time):
            words = [say("quoted", text=word) for word in phase.words[:_HEADLINE_WORDS]]
            why = say("found_turn_words", words=say.listed(words)) if words else ""
            lines.append(say.sentences([_turn_sentence(turn, findings, say), why]))
        if len(turned) > _MOST_HEADLINES:
            lines[-1] = say.sentences([lines[-1], say("found_more_turns", turns=len(turned))])
        return lines

    def left_out(self, findings: Findings, say: Wording) -> list[str]:
        """Return the section's name, if no post has a time."""
        return [] if findings.hours else [say("time")]

    def method(self, findings: Findings, say: Wording) -> list[str]:
        """Return the sentence on how turns are found."""
        if not (findings.turns or _could_turn(findings)):
            return []
        shortest = {f"{step}s": count for step, count in SHORTEST_PHASE.items()}
        return [say("method_turns", least=100 * LEAST_CHANGE, **shortest)]

    def groups(self, findings: Findings) -> list[dict[str, Any]]:
        """Return a row for each class of each phase."""
        if not (phases := self._phases):
            return []
        names = [f"{phase.first}/{phase.last}" for phase in phases.all]
        return list(group_rows("phase", names, phases.breakdown, phases.corrections, findings))

    def turns(self) -> list[dict[str, Any]]:
        """Return the rows of `Report.turns`."""
        return [
            {
                "time": (turn.time.date() if turn.step == "day" else turn.time).isoformat(),
                "target": turn.target,
                "class": turn.name,
                "before": turn.before,
                "after": turn.after,
                "words": phase.words,
            }
            for phase in (self._phases.all if self._phases else ())
            if (turn := phase.turn)
        ]


def _could_turn(findings: Findings) -> bool:
    """Return whether there are enough posts and times for two phases."""
    slots = findings.hours.sizes()
    return len(slots) >= 2 * SHORTEST_PHASE["day"] and sum(slots.values()) >= 2 * SMALL


def _volume(timeline: Timeline, findings: Findings, say: Wording) -> Chart:
    sizes, shown = timeline.periods.sizes, timeline.charted
    titles = {"x_title": say.heading(timeline.step), "y_title": say("posts")}
    figure = figures.columns(timeline.middles, sizes[shown].tolist(), **titles)
    figure["data"][0] |= {
        "width": [900 * (end - start).total_seconds() for start, end in timeline.spans],  # in ms
        "hovertext": timeline.labels[shown],
        "hoverinfo": "text+y",
    }
    notes = []
    if undated := findings.counts.counted - sizes.sum():
        notes.append(say("undated", posts=undated))
    if strays := sizes.sum() - sizes[shown].sum():
        notes.append(say("strays", posts=strays))
    title = say("volume", step=say.term(timeline.step))
    return Chart(timeline.dated(figure), title, say.sentences(notes))


def _trend(timeline: Timeline, target: str, findings: Findings, say: Wording) -> Iterator[Element]:
    """Yield a target's chart of shares, with the turns marked, and its table."""
    periods, shown, classes = timeline.periods, timeline.charted, findings.targets[target]
    weights, small = periods.weights(findings.unit)[shown], periods.small[shown]
    share, low, high = periods.estimate(target, findings.unit)[shown].shares
    names, window = [say.term(name) for name in classes], _window(weights)

    def series(values: np.ndarray, steps: np.ndarray) -> dict[str, Any]:
        return dict(zip(names, np.where(steps, values.T, None), strict=True))

    def drawn(values: np.ndarray, steps: np.ndarray, **options: Any) -> Figure:
        options |= {"x_title": say.heading(timeline.step), "y_title": say(f"{findings.unit}_share")}
        styles = looks(classes)
        lines = series(values, steps)
        return figures.lines(timeline.middles, lines, y_format=".0%", styles=styles, **options)

    notes, bands = [], {}
    if window > 1:
        # A week that holds a turn belongs with the phase in which most of it lies.
        marks = [timeline.position(turn.time) for turn in findings.turns]
        phases = [bisect_right(marks, start + (end - start) / 2) for start, end in timeline.spans]
        figure = drawn(smoothed(share, weights, phases, window), weights > 0)
        notes.append(say("smoothed", window=window, step=say.term(f"{timeline.step}s")))
    else:
        if len(classes) <= _MOST_BANDS:
            lows, highs = series(low, ~small), series(high, ~small)
            bands = {name: (lows[name], highs[name]) for name in names}
        figure = drawn(share, ~small, bands=bands)
        notes += [say("bands")] if bands and not small.all() else []
        notes += [say("trend_note")] if (small & (weights > 0)).any() else []
    _add_points(figure, drawn(share, weights > 0), timeline, joined=window == 1)
    for letter, turn in zip(ascii_uppercase[1:], findings.turns, strict=False):
        figures.mark(figure, str(_place(turn, timeline)), letter)
    notes += [say("turn_marks")] if findings.turns else []

    title = say("trend", target=say.heading(target), step=say.term(timeline.step))
    yield Chart(timeline.dated(figure), marked_raw(title, findings, say), say.sentences(notes))
    labels = [[label] for label in timeline.labels]
    yield share_table([say.heading(timeline.step)], labels, periods, target, findings, say)


def _window(weights: np.ndarray) -> int:
    """Return the odd number of steps to average over, so that noise doesn't hide the line."""
    weights = weights[weights > 0]
    if len(weights) < _FEWEST_SMOOTHED:
        return 1
    needed = int(np.ceil(_STEADY / np.median(weights)))
    return min(needed, _WIDEST_WINDOW, len(weights) // 4) | 1


def smoothed(shares: np.ndarray, weights: np.ndarray, phases: list[int], window: int) -> np.ndarray:
    """Return the weighted moving average of [steps, classes] shares. It crosses no turn."""
    steps = np.arange(len(shares))
    first = np.maximum(steps - window // 2, np.searchsorted(phases, phases, "left"))
    end = np.minimum(steps + window // 2 + 1, np.searchsorted(phases, phases, "right"))
    reach = np.cumsum(np.pad(shares * weights[:, None], ((1, 0), (0, 0))), axis=0)
    counts = reach[end] - reach[first]
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)


def _add_points(figure: Figure, points: Figure, timeline: Timeline, joined: bool) -> None:
    """Put each step's own shares faintly under a chart's lines. They answer the mouse."""
    for trace in figure["data"]:
        trace["hoverinfo"] = "skip"
    for trace in points["data"]:
        trace |= {"opacity": 0.4, "showlegend": False, "text": timeline.labels[timeline.charted]}
        trace |= {"mode": "lines+markers" if joined else "markers", "hoverinfo": "text+y+name"}
        symbol, color = trace["marker"]["symbol"], trace["line"]["color"]
        trace["marker"] = {"symbol": f"{symbol}-open", "size": 5, "color": color}
    figure["data"] = points["data"] + figure["data"]
    figure["layout"] |= {"hovermode": "closest"}
    figure["layout"]["yaxis"] |= {"rangemode": "tozero", "hoverformat": ".1%"}


def _place(turn: Turn, timeline: Timeline) -> datetime:
    """Return where a turn is marked. The strays before and after a chart may hold one."""
    return min(max(timeline.position(turn.time), timeline.spans[0][0]), timeline.spans[-1][1])


def _period(phase: Phase, say: Wording) -> str:
    return say("period", first=phase.first, last=phase.last)


def _phase_shares(
    phases: Phases, target: str, findings: Findings, say: Wording
) -> Iterator[Element]:
    """Yield the chart and the tables of a target's shares in each phase."""
    letters = ascii_uppercase[: len(phases.all)]
    title = chart_title(say("phase"), target, phases.corrections, findings, say)
    names = {row: say("phase_name", letter=letter) for row, letter in enumerate(letters)}
    yield interval_chart(title, names, phases.breakdown, target, phases.corrections, findings, say)
    labels = [
        [f"{letter}: {_period(one, say)}"] for letter, one in zip(letters, phases.all, strict=True)
    ]
    about = ([say("phase")], labels, phases.breakdown, target)
    yield share_table(*about, findings, say)
    if phases.corrections.get(target):
        yield corrected_table(*about, phases.corrections, findings, say)


def _portraits(phases: Phases, findings: Findings, say: Wording) -> Iterator[Quotes]:
    """Yield each phase's words and hashtags, and its typical and most-shared posts."""
    for letter, phase in zip(ascii_uppercase, phases.all, strict=False):
        quotes = [
            (
                quoted(post),
                say("phase_typical", name=say.term(post.labels[findings.lead])),
            )
            for post in phase.typical
        ]
        quotes += [
            (quoted(post), say("phase_shared", reposts=post.attributes["reposts"]))
            for post in phase.shared
        ]
        title = say("phase_title", letter=letter, period=_period(phase, say))
        yield Quotes(title, quotes, tags=[*phase.words, *phase.hashtags])


def _turn_sentence(turn: Turn, findings: Findings, say: Wording) -> str:
    claim = say(
        "turn_up" if turn.after > turn.before else "turn_down",
        time=turn.time.strftime(STEPS[turn.step].format),
        name=say.term(turn.name),
        before=turn.before,
        after=turn.after,
    )
    return say("sentence", text=marked_raw(claim, findings, say))
