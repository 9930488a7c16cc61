"""The report's section on groups: the shares in each, and which ones really differ."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from senticli.errors import UsageError
from senticli.pages import figures, looks
from senticli.pages.elements import Chart, Element, Grid, Section, Text
from senticli.reporting.findings import Analysis, Findings
from senticli.reporting.labeled.groupings import (
    ELSEWHERE,
    GROUPINGS,
    HASHTAG,
    OTHER_DEVICE,
    STANDARD,
    Grouping,
    grouped,
)
from senticli.reporting.labeled.posts import LabeledPosts
from senticli.reporting.sections.share_tables import (
    attribute_caveats,
    chart_title,
    corrected_table,
    group_rows,
    interval_chart,
    marked_raw,
    share_table,
    small_key,
)
from senticli.reporting.statistics.breakdown import Breakdown, GroupCounter
from senticli.reporting.statistics.corrections import ENOUGH_CODED
from senticli.reporting.statistics.differences import Difference, Verdicts, judge
from senticli.reporting.statistics.estimates import UNITS
from senticli.reporting.wording import Wording
from senticli.text import NICKNAME

_MOST_BARS = 36  # of a breakdown that was asked for; it takes every province
_FEW_BARS = 10  # of a standard one
_MOST_ROWS, _MOST_COLUMNS, _MOST_PERIODS = 15, 15, 120  # of a heat map
_MOST_MAPS = 8  # per target
_MOST_LISTED_HASHTAGS = 1000
_MOST_GROUPS = 300_000
_MOST_SENTENCES = 2  # on one breakdown's differences
_NOTABLE = 0.03  # a smaller gap makes no headline
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+)?")


class Comparison:
    """The groups of one grouping, or of a pair, with their shares."""

    def __init__(self, parts: list[Grouping], counter: GroupCounter, findings: Findings) -> None:
        self.parts, self.shortfall, self._findings = parts, counter.shortfall, findings
        sizes = counter.sizes()
        #: The number of groups, of which the rarest hashtags are not listed.
        self.total = len(sizes)
        if parts == [HASHTAG]:
            sizes = dict(Counter(sizes).most_common(_MOST_LISTED_HASHTAGS))
        groups = sorted(sizes, key=_order(sizes, parts))
        self.breakdown = counter.breakdown(findings.targets, groups, authors=findings.coded_authors)
        self.corrections = findings.corrections(self.breakdown, partial(grouped, parts))
        self.verdicts = self.other_unit = Verdicts(0, [])

    @property
    def tested(self) -> np.ndarray:
        """Which groups are compared with the rest: the largest, unless they are steps of time."""
        marked = np.zeros(len(self.breakdown), bool)
        marked[self.largest(_MOST_BARS)] = not any(part.is_time for part in self.parts)
        return marked

    def largest(self, count: int) -> np.ndarray:
        """Return the rows of the groups with the most posts, in their order."""
        return np.sort(np.argsort(-self.breakdown.sizes, kind="stable")[:count])

    def names(self, row: int, say: Wording | None = None) -> list[str]:
        """Return a group's name in each grouping, in the page's language if `say` is given."""
        group = _as_tuple(self.breakdown.groups[row])
        return [_name(name, part, say) for name, part in zip(group, self.parts, strict=True)]

    def title(self, say: Wording) -> str:
        """Return the heading."""
        return " × ".join(say.heading(part.name) for part in self.parts)

    def differences(self, verdicts: Verdicts, target: str) -> list[Difference]:
        """Return each differing group's widest gap in a target."""
        widest: dict[int, Difference] = {}
        for difference in verdicts.real:
            if difference.target == target:
                widest.setdefault(difference.row, difference)
        return list(widest.values())

    def sentence(self, difference: Difference, say: Wording) -> str:
        """Say how a group differs from the rest."""
        findings, row, target = self._findings, difference.row, difference.target
        rest = say("the_rest")
        if len(self.breakdown) == 2:
            rest = say("named_group", group=" · ".join(self.names(1 - row, say)))
        claim = say(
            "higher" if difference.gap > 0 else "lower",
            name=say.term(findings.targets[target][difference.column]),
            group=say("named_group", group=" · ".join(self.names(row, say))),
            share=difference.share,
            rest=rest,
            rest_share=difference.rest,
        )
        sentences = [say("sentence", text=marked_raw(claim, findings, say))]
        if correction := self.corrections.get(target, {}).get(row):
            share, low, high = (values[difference.column] for values in correction.shares)
            sentences.append(say("corrected_there", share=share, low=low, high=high))
        return say.sentences(sentences)


class ByGroup(Analysis):
    """Shares by each grouping or pair that was asked for, and by the standard ones."""

    def __init__(self, asked: Sequence[list[Grouping]]) -> None:
        breakdowns = [*asked, *([one] for one in STANDARD if [one] not in asked)]
        self._counters = [(parts, GroupCounter()) for parts in breakdowns]
        self._asked = asked
        self._comparisons: list[Comparison] = []
        read = [one.attribute for parts in breakdowns for one in parts if one.attribute]
        self.attributes = [*read, NICKNAME]
        self.derivations = [partial(grouped, parts) for parts in breakdowns]

    def add(self, batch: LabeledPosts) -> None:
        """Count a batch by every grouping, in bounded memory."""
        for (parts, counter), grouper in zip(self._counters, self.derivations, strict=True):
            counter.add(batch.derived(grouper), batch)
            if len(counter) <= _MOST_GROUPS:
                continue
            if parts != [HASHTAG]:
                names = ",".join(part.name for part in parts)
                raise UsageError(f"--by {names} makes too many groups. Group by something coarser.")
            counter.forget_rare()

    def finish(self, findings: Findings) -> None:
        """Work out the shares, and test the differences by post and by author."""
        self._comparisons = [
            Comparison(parts, counter, findings)
            for parts, counter in self._counters
            if not _is_empty(parts, counter)
        ]
        candidates = [(one.breakdown, one.tested) for one in self._comparisons]
        units = sorted(UNITS, key=lambda unit: unit != findings.unit)
        verdicts = (judge(candidates, findings.targets, unit) for unit in units)
        for comparison, *both in zip(self._comparisons, *verdicts, strict=True):
            comparison.verdicts, comparison.other_unit = both

    def section(self, findings: Findings, say: Wording) -> Section | None:
        """Return the verdict, a chart and tables for each grouping."""
        if not self._comparisons:
            return None
        notes = [say("groups_note")]
        if findings.agreements:
            notes.append(say("groups_corrected", least=ENOUGH_CODED))
        if not findings.models:
            notes.append(say("unknown_model"))
        sections = []
        for one in self._comparisons:
            is_asked = one.parts in self._asked
            body = list(_body(one, _MOST_BARS if is_asked else _FEW_BARS, findings, say))
            if is_asked or not one.breakdown.small.all():
                sections.append(Section(one.title(say), body))
            else:
                sections.append(Section(say("only_small", title=one.title(say)), body, folded=True))
        return Section(say("groups"), [Text(say.sentences(notes), "note"), *sections])

    def headlines(self, findings: Findings, say: Wording) -> list[str]:
        """Return the most telling real difference, or that there is none."""
        notable = [
            (one, found)
            for one in self._comparisons
            for found in one.differences(one.verdicts, findings.lead)
            if abs(found.gap) >= _NOTABLE
        ]
        if not notable:
            tested = [one.title(say) for one in self._comparisons if one.verdicts.tried]
            about = {"target": say.term(findings.lead), "least": 100 * _NOTABLE}
            return [say("found_no_groups", groupings=say.listed(tested), **about)] if tested else []
        one, found = min(notable, key=lambda pair: self._rank(*pair))
        sentences = [say("found_group", grouping=one.title(say), text=one.sentence(found, say))]
        if found.row in _unsettled(one, findings.lead):
            sentences.append(say(f"not_beside_{findings.unit}"))
        return [say.sentences(sentences)]

    def _rank(self, one: Comparison, found: Difference) -> tuple[bool, bool, float]:
        """Return a sort key: --by first, hashtags and leftover groups last, then the widest gap."""
        is_vague = HASHTAG in one.parts or one.names(found.row) in ([ELSEWHERE], [OTHER_DEVICE])
        return one.parts not in self._asked, is_vague, -abs(found.gap)

    def left_out(self, findings: Findings, say: Wording) -> list[str]:
        """Return the groupings for which no post has a value."""
        return [
            " × ".join(say.heading(part.name) for part in parts)
            for parts, counter in self._counters
            if _is_empty(parts, counter)
        ]

    def method(self, findings: Findings, say: Wording) -> list[str]:
        """Return the sentence on the tests, if any was made."""
        tried = sum(one.verdicts.tried for one in self._comparisons)
        return [say("method_differences", tried=tried)] if tried else []

    def groups(self, findings: Findings) -> list[dict[str, Any]]:
        """Return a row for each class of each group."""
        rows: list[dict[str, Any]] = []
        for one in self._comparisons:
            by = ",".join(part.name for part in one.parts)
            names = [",".join(one.names(row)) for row in range(len(one.breakdown))]
            rows += group_rows(by, names, one.breakdown, one.corrections, findings)
        return rows


def _is_empty(parts: list[Grouping], counter: GroupCounter) -> bool:
    if parts == [GROUPINGS["province"]]:
        return set(counter.sizes()) <= {ELSEWHERE}
    return not counter


def _unsettled(one: Comparison, target: str) -> list[int]:
    """Return the groups whose widest gap is real by post or by author, but not by both."""
    rows: set[int] = set()
    for these, those in ((one.verdicts, one.other_unit), (one.other_unit, one.verdicts)):
        signs = {(d.row, d.column, d.gap > 0) for d in those.real if d.target == target}
        widest = one.differences(these, target)
        rows.update(d.row for d in widest if (d.row, d.column, d.gap > 0) not in signs)
    return sorted(rows)


def _body(one: Comparison, most: int, findings: Findings, say: Wording) -> Iterator[Element]:
    """Yield the lead target's verdict and chart, and fold away the tables and other targets."""
    yield from attribute_caveats([part.attribute for part in one.parts], findings, say)
    header = [say.heading(part.name) for part in one.parts]
    labels = [one.names(row, say) for row in range(len(one.breakdown))]
    for target in findings.lead_first:
        elements: list[Element] = []
        if not any(part.is_time for part in one.parts):
            elements.append(Text(_verdict(one, target, findings, say)))
        if len(one.parts) == 2 and len(one.breakdown) > _MOST_BARS:
            elements += _heat_maps(one, target, findings, say)
        else:
            elements.append(_bars(one, most, target, findings, say))
        remarks = _remarks(one, target, findings, say)
        table = share_table(header, labels, one.breakdown, target, findings, say, remarks)
        elements.append(replace(table, total=one.total))
        if one.corrections.get(target):
            about = (header, labels, one.breakdown, target, one.corrections)
            elements.append(corrected_table(*about, findings, say))
        if target == findings.lead:
            yield from elements
        else:
            yield Section(say.heading(target), elements, folded=True)


def _verdict(one: Comparison, target: str, findings: Findings, say: Wording) -> str:
    if not one.verdicts.tried:
        return say("too_small_to_compare")
    found = one.differences(one.verdicts, target)
    sentences = [one.sentence(difference, say) for difference in found[:_MOST_SENTENCES]]
    if len(found) > _MOST_SENTENCES:
        sentences.append(say("more_differences", groups=len(found) - _MOST_SENTENCES))
    if not found:
        sentences.append(say("no_difference"))
    if unsettled := _unsettled(one, target):
        names = [" · ".join(one.names(row, say)) for row in unsettled[:_FEW_BARS]]
        sentences.append(say(f"unsettled_beside_{findings.unit}", groups=say.listed(names)))
    return say.sentences(sentences)


def _remarks(one: Comparison, target: str, findings: Findings, say: Wording) -> list[str]:
    """Return, for each group, the classes in which it really differs."""
    found: list[list[str]] = [[] for _ in one.breakdown.groups]
    for difference in one.verdicts.real:
        if difference.target == target:
            name = say.term(findings.targets[target][difference.column])
            key = "remark_higher" if difference.gap > 0 else "remark_lower"
            found[difference.row].append(say(key, name=name))
    return list(map(say.listed, found))


def _bars(one: Comparison, most: int, target: str, findings: Findings, say: Wording) -> Chart:
    """Return a chart of the largest groups and of those that the verdict names."""
    named = [found.row for found in one.differences(one.verdicts, target)[:_MOST_SENTENCES]]
    rows = sorted({*one.largest(most).tolist(), *named})
    names = {row: " · ".join(one.names(row, say)) for row in rows}
    title = chart_title(one.title(say), target, one.corrections, findings, say)
    chart = interval_chart(title, names, one.breakdown, target, one.corrections, findings, say)
    notes = [say("largest_only", shown=len(rows), total=one.total)] if len(rows) < one.total else []
    return replace(chart, note=say.sentences([chart.note, *notes, *_coverage(one, findings, say)]))


def _coverage(one: Comparison, findings: Findings, say: Wording) -> Iterator[str]:
    """Yield the notes on which posts the groups hold."""
    if HASHTAG in one.parts:
        yield say("many_hashtags")
        if one.shortfall:
            yield say("shortfall", posts=one.shortfall)
    elif ungrouped := findings.counts.counted - one.breakdown.sizes.sum():
        yield say("ungrouped", posts=ungrouped)


def _heat_maps(one: Comparison, target: str, findings: Findings, say: Wording) -> Iterator[Element]:
    """Yield a map for each of the most frequent classes. Time runs sideways."""
    parts, classes = one.parts, findings.targets[target]
    down, across = (1, 0) if parts[0].is_time else (0, 1)
    rows = _axis(one.breakdown, parts[down], down, _MOST_ROWS)
    most = _MOST_PERIODS if parts[across].is_time else _MOST_COLUMNS
    columns = _axis(one.breakdown, parts[across], across, most)
    cells = [(row, column) if across else (column, row) for row in rows for column in columns]
    shown = one.breakdown.selected(cells)
    sizes, small = (part.reshape(len(rows), len(columns)) for part in (shown.sizes, shown.small))
    marks = np.where((sizes > 0) & small, "†", "")
    row_names = [_name(name, parts[down], say) for name in rows]
    column_names = [_name(name, parts[across], say) for name in columns]
    shares = shown.shares(target, findings.unit).share.T.reshape(-1, *sizes.shape)
    charts = []
    for at in sorted(np.argsort(-findings.totals[target], kind="stable")[:_MOST_MAPS]):
        values = np.where(sizes, shares[at], np.nan)
        figure = figures.heat_map(row_names, column_names, values, marks, looks(classes)[at])
        # A cell of two posts must not set the scale for those of thousands.
        figure["data"][0]["zmax"] = shares[at][~small].max(initial=0) or 1
        title = say("pair_share", target=say.heading(target), name=say.term(classes[at]))
        charts.append(Chart(figure, marked_raw(title, findings, say)))
    yield Grid(charts)
    notes = [say("pair_note"), small_key(findings, say)]
    if (filled := np.count_nonzero(sizes)) < one.total:
        notes.append(say("largest_only", shown=filled, total=one.total))
    yield Text(say.sentences([*notes, *_coverage(one, findings, say)]), "note")


def _axis(breakdown: Breakdown, part: Grouping, position: int, most: int) -> list[str]:
    """Return the largest groups of one part of a pair, in their order."""
    sizes = _sizes_of(dict(zip(breakdown.groups, breakdown.sizes, strict=True)), position)
    largest = dict(sizes.most_common(most))
    return sorted(largest, key=_order(largest, [part]))


def _sizes_of(sizes: dict[Any, int], position: int) -> Counter[str]:
    """Return the number of posts under each name of one part of the groups."""
    totals: Counter[str] = Counter()
    for group, size in sizes.items():
        totals[_as_tuple(group)[position]] += size
    return totals


def _order(sizes: dict[Any, int], parts: list[Grouping]) -> Callable[[Any], list[int]]:
    """Return a sort key: bands, times and numbers in their own order, others largest first."""
    ranks = []
    for position, part in enumerate(parts):
        totals = _sizes_of(sizes, position)
        names = sorted(totals)
        if part.order:
            names = list(part.order)
        elif all(map(_NUMBER.fullmatch, names)):
            names.sort(key=float)
        elif not part.is_time:
            names.sort(key=totals.__getitem__, reverse=True)
        ranks.append({name: rank for rank, name in enumerate(names)})
    return lambda group: [rank[name] for rank, name in zip(ranks, _as_tuple(group), strict=True)]


def _as_tuple(group: Any) -> tuple[str, ...]:
    return group if isinstance(group, tuple) else (group,)


def _name(name: str, part: Grouping, say: Wording | None) -> str:
    """Return a group's name as it is shown. A column's own values are not translated."""
    return say.group(part.shown(name)) if say and part in GROUPINGS.values() else part.shown(name)
