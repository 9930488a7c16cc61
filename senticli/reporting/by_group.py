"""The report's section on groups: the ways to group posts, and the shares in each group."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from senticli.attributes import COUNTS, age_band, brand, count_band, follower_band, province
from senticli.cells import Memo
from senticli.errors import UsageError
from senticli.options import split_names
from senticli.pages import figures, looks
from senticli.pages.elements import Chart, Element, Grid, Section, Table, Text
from senticli.posts import ATTRIBUTES
from senticli.reporting.breakdown import SMALL, Breakdown, GroupCounter, Outcome
from senticli.reporting.findings import Analysis, Findings
from senticli.reporting.labeled_files import LabeledFiles
from senticli.reporting.labeled_posts import LabeledPosts
from senticli.reporting.privacy import is_personal
from senticli.reporting.statistics import shares_of
from senticli.reporting.steps import STEPS, slots, step_start
from senticli.reporting.wording import Wording
from senticli.text import masked

ELSEWHERE, OTHER_DEVICE = "other or overseas", "other device"

#: Weibo closes a hashtag with a second #; other sites end it with the word.
_HASHTAG = re.compile(
    r"#(?<![&/]#)(?:([^#\s@<>/][^#\n@<>/]{0,48})(?<![\s&])#|(?<![A-Za-z\d]#)([^\W\d]\w{0,48}))"
)
_TOPIC_MARK = re.compile(r"\[(?:话题|超话)\]")

_MOST_BARS, _MOST_HASHTAGS = 36, 15  # 36 takes every province
_MOST_ROWS, _MOST_COLUMNS, _MOST_PERIODS = 15, 15, 120  # of a heat map
_MOST_MAPS = 8  # per target
_MOST_LISTED_HASHTAGS = 1000
_MOST_CELLS = 500_000  # of a breakdown: groups times the labels that occur in them
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+)?")


@dataclass(frozen=True)
class Grouping:
    """A way to put each post in a group."""

    name: str
    attribute: str | None  # what it is made from, if not the text
    of: Callable[[LabeledPosts], Sequence[Any]]  # each post's group, or None
    order: tuple[str, ...] = ()  # of the groups, where they have one

    @property
    def is_time(self) -> bool:
        """Whether its groups are steps of time."""
        return self.attribute == "time"


def _by(
    name: str, attribute: str, group: Callable[[Any], Any], order: Sequence[str] = ()
) -> Grouping:
    memo = Memo(lambda value: None if value is None else group(value))
    return Grouping(
        name, attribute, lambda batch: memo(batch.posts.attribute(attribute)), tuple(order)
    )


def _as_shown(value: Any) -> str | None:
    return masked(str(value)) or None


def _period(step: str, slot: int | None) -> str | None:
    start = slot and step_start(slot, step)
    return start.strftime(STEPS[step].format) if start else None


def _by_time(name: str, step: str) -> Grouping:
    memo = Memo(partial(_period, step))
    return Grouping(name, "time", lambda batch: memo(slots(batch.posts.attribute("time"))))


def _hashtags(text: str) -> set[str]:
    found = (_TOPIC_MARK.sub("", closed or bare) for closed, bare in _HASHTAG.findall(text))
    return {f"#{tag.lower()}#" for tag in found if tag}


HASHTAG = Grouping(
    "hashtag",
    None,
    lambda batch: [_hashtags(text) if "#" in text else () for text in batch.posts.texts],
)

GROUPINGS: dict[str, Grouping] = {
    grouping.name: grouping
    for grouping in (
        *(_by(name, name, _as_shown) for name in ATTRIBUTES),  # unless a later row replaces it
        *(_by(name, name, count_band, count_band.names) for name in COUNTS),
        *(_by_time(step, step) for step in STEPS),
        _by_time("time", "day"),
        _by("province", "location", lambda region: province(region) or ELSEWHERE),
        _by("gender", "gender", str, ("female", "male")),
        _by("age", "age", age_band, age_band.names),
        # People put their own names in a device's name, so only the brand is shown.
        _by("device", "device", lambda device: brand(device) or OTHER_DEVICE),
        _by("followers", "followers", follower_band, follower_band.names),
        HASHTAG,
    )
}

#: Every report has these.
_STANDARD = ("province", "gender", "age", "device", "followers", "hashtag")


def breakdowns(by: Sequence[str], labeled: LabeledFiles) -> list[list[Grouping]]:
    """Return the groupings, or pairs of them, that --by asks for, and then the standard ones."""
    wanted = []
    for option in by:
        names = [option] if option in labeled.first.columns else dict.fromkeys(split_names(option))
        if len(names) not in (1, 2):
            raise UsageError(f"--by takes a column or a pair, not '{option}'. It can be repeated.")
        wanted.append(tuple(_named(name, labeled) for name in names))
    wanted += [(GROUPINGS[name],) for name in _STANDARD]
    return [list(parts) for parts in dict.fromkeys(wanted)]


def _named(name: str, labeled: LabeledFiles) -> Grouping:
    export = labeled.first
    fields = {column: field for field, column in export.parser.layout.columns.items()}
    ours = GROUPINGS.get(name.lower())
    # A file may have its own `day` or `hashtag`.
    if ours and (ours.name in ATTRIBUTES or name not in export.columns or name in fields):
        return ours
    column = labeled.column(name, GROUPINGS)
    if fields.get(column) in GROUPINGS:
        return GROUPINGS[fields[column]]
    if fields.get(column) in ("text", "id", "author", "nickname") or is_personal(column):
        raise UsageError(
            f"--by {name} would put names or ids on the page. Group by another column."
        )
    return _by(column, column, _as_shown)


def grouped(
    parts: Sequence[Grouping], batch: LabeledPosts
) -> tuple[Sequence[Any], Sequence[Outcome]]:
    """Return a group and an outcome for each post, or for each of its hashtags."""
    columns, outcomes = [part.of(batch) for part in parts], batch.outcomes
    if HASHTAG in parts:
        tags = columns[parts.index(HASHTAG)]
        rows = [row for row, found in enumerate(tags) for _ in found]
        outcomes = [outcomes[row] for row in rows]
        columns = [
            [tag for found in tags for tag in found]
            if column is tags
            else [column[row] for row in rows]
            for column in columns
        ]
    if len(columns) == 1:
        return columns[0], outcomes
    return [None if None in group else group for group in zip(*columns, strict=True)], outcomes


class ByGroup(Analysis):
    """Shares by each of some groupings, or pairs of them."""

    def __init__(self, breakdowns: Sequence[list[Grouping]]) -> None:
        self._counters = [(parts, GroupCounter()) for parts in breakdowns]
        self.attributes = [one.attribute for parts in breakdowns for one in parts if one.attribute]

    def add(self, batch: LabeledPosts) -> None:
        """Count a batch by every grouping, in bounded memory."""
        for parts, counter in self._counters:
            counter.add(*grouped(parts, batch))
            if len(counter) <= _MOST_CELLS:
                continue
            if parts != [HASHTAG]:
                names = ",".join(part.name for part in parts)
                raise UsageError(f"--by {names} makes too many groups. Group by something coarser.")
            counter.forget_rare()

    def section(self, findings: Findings, say: Wording) -> Section:
        """Return a chart and tables for each grouping."""
        elements: list[Element] = [Text(say("groups_note", small=SMALL), "note")]
        if not findings.models:
            elements.append(Text(say("unknown_model"), "note"))
        for parts, counter in self._counters:
            title = " × ".join(say.heading(part.name) for part in parts)
            elements.append(Section(title, list(_comparison(parts, counter, findings, say))))
        return Section(say("groups"), elements)


def attribute_caveats(
    attributes: Sequence[str | None], findings: Findings, say: Wording
) -> Iterator[Text]:
    """Yield a warning for each of these attributes that the model itself read."""
    for name in findings.used_attributes:
        if name in attributes:
            yield Text(say("used_attribute", attribute=say.term(name)), "caveat")


def share_table(
    header: Sequence[str],
    labels: Sequence[Sequence[str]],
    counts: np.ndarray,
    target: str,
    classes: Sequence[str],
    say: Wording,
) -> Table:
    """Return the numbers behind a chart, with a row for each group that `labels` names."""
    names, sizes, shares = (
        [say.term(name) for name in classes],
        counts.sum(axis=1),
        shares_of(counts),
    )
    margins = np.maximum(shares.high - shares.share, shares.share - shares.low).max(axis=1)
    ratios = np.where(sizes[:, None], np.column_stack([shares.share, margins]), None)  # type: ignore[call-overload]
    return Table(
        [
            *(*header, say("posts"), *names, say("margin")),
            *(*(say("class_posts", name=name) for name in names), say("remark")),
        ],
        [
            [*label, sum(row), *ratio, *row, say("small") if sum(row) < SMALL else ""]
            for label, ratio, row in zip(labels, ratios.tolist(), counts.tolist(), strict=True)
        ],
        say("table", target=say.heading(target), grouping=" × ".join(header)),
        [*[""] * len(header), ",", *[".1%"] * (len(names) + 1), *[","] * len(names)],
        left=len(header),
        muted=set(np.flatnonzero(sizes < SMALL).tolist()),
        folded=True,
    )


def _comparison(
    parts: list[Grouping], counter: GroupCounter, findings: Findings, say: Wording
) -> Iterator[Element]:
    breakdown = counter.breakdown(findings.targets)
    if len(parts) == 1:
        breakdown.groups = [(group,) for group in breakdown.groups]
    if parts == [HASHTAG]:
        breakdown = breakdown.largest(_MOST_LISTED_HASHTAGS)
    no_province = parts == [GROUPINGS["province"]] and set(breakdown.groups) <= {(ELSEWHERE,)}
    if no_province or not breakdown:
        key = "no_province" if no_province else "no_hashtag" if parts == [HASHTAG] else "no_group"
        yield Text(say(key), "note")
        return
    yield from attribute_caveats([part.attribute for part in parts], findings, say)

    breakdown = _ordered(breakdown, parts)
    if len(parts) == 2 and len(breakdown) > _MOST_BARS:
        yield from _heat_maps(breakdown, parts, findings, say)
    else:
        yield from _bars(breakdown, parts, findings, say)

    if HASHTAG in parts:
        shortfall = counter.shortfall and say("shortfall", posts=counter.shortfall)
        yield Text(say.sentences([say("many_hashtags"), shortfall or ""]), "note")
    elif ungrouped := findings.counts.counted - breakdown.sizes.sum():
        yield Text(say("ungrouped", posts=ungrouped), "note")
    header = [say.heading(part.name) for part in parts]
    labels = [_names(group, parts, say) for group in breakdown.groups]
    for target, classes in findings.targets.items():
        yield share_table(header, labels, breakdown.counts[target], target, classes, say)


def _bars(
    breakdown: Breakdown, parts: list[Grouping], findings: Findings, say: Wording
) -> Iterator[Element]:
    shown = _ordered(breakdown.largest(_MOST_HASHTAGS if HASHTAG in parts else _MOST_BARS), parts)
    small = (shown.sizes < SMALL).tolist()
    labels = [
        f"{' · '.join(_names(group, parts, say))} ({size:,}){' †' if is_small else ''}"
        for group, size, is_small in zip(shown.groups, shown.sizes, small, strict=True)
    ]
    charts = []
    for target, classes in findings.targets.items():
        shares = shares_of(shown.counts[target]).share.T
        series = dict(zip(map(say.term, classes), shares, strict=True))
        figure = figures.shares(labels, series, faint=small, styles=looks(classes))
        charts.append(Chart(figure, say.heading(target)))
    yield Grid(charts)
    if len(shown) < len(breakdown):
        yield Text(say("largest_only", shown=len(shown)), "note")


def _heat_maps(
    breakdown: Breakdown, parts: list[Grouping], findings: Findings, say: Wording
) -> Iterator[Element]:
    """Yield a map for each of the most frequent classes. Time runs sideways."""
    down, across = (1, 0) if parts[0].is_time else (0, 1)
    rows = _axis(breakdown, parts, down, _MOST_ROWS)
    columns = _axis(
        breakdown, parts, across, _MOST_PERIODS if parts[across].is_time else _MOST_COLUMNS
    )
    cells = [(row, column) if across else (column, row) for row in rows for column in columns]
    shown = breakdown.regrouped(cells)
    sizes = shown.sizes.reshape(len(rows), len(columns))
    marks = np.where((sizes > 0) & (sizes < SMALL), "†", "")
    row_names = [_names([name], [parts[down]], say)[0] for name in rows]
    column_names = [_names([name], [parts[across]], say)[0] for name in columns]
    charts = []
    for target, classes in findings.targets.items():
        shares = shares_of(shown.counts[target]).share.T.reshape(-1, *sizes.shape)
        for at in sorted(np.argsort(-findings.totals[target], kind="stable")[:_MOST_MAPS]):
            values = np.where(sizes, shares[at], np.nan)
            figure = figures.heat_map(row_names, column_names, values, marks, looks(classes)[at])
            # A cell of two posts must not set the scale for those of thousands.
            figure["data"][0]["zmax"] = shares[at][sizes >= SMALL].max(initial=0) or 1
            title = say("pair_share", target=say.heading(target), name=say.term(classes[at]))
            charts.append(Chart(figure, title))
    yield Grid(charts)
    notes = [say("pair_note", small=SMALL)]
    if (filled := np.count_nonzero(sizes)) < len(breakdown):
        notes.append(say("largest_only", shown=filled))
    yield Text(say.sentences(notes), "note")


def _axis(breakdown: Breakdown, parts: list[Grouping], position: int, most: int) -> list[str]:
    """Return the largest groups of one part of a pair, in their order."""
    homes = [(group[position],) for group in breakdown.groups]
    largest = breakdown.regrouped(list(dict.fromkeys(homes)), homes).largest(most)
    return [name for (name,) in _ordered(largest, [parts[position]]).groups]


def _ordered(breakdown: Breakdown, parts: list[Grouping]) -> Breakdown:
    """Sort groups: bands, times and numbers in their own order, others from the largest down."""
    ranks = []
    for position, part in enumerate(parts):
        homes = [group[position] for group in breakdown.groups]
        names = sorted(set(homes))
        if part.order:
            names = list(part.order)
        elif all(map(_NUMBER.fullmatch, names)):
            names.sort(key=float)
        elif not part.is_time:
            names = breakdown.regrouped(names, homes).largest().groups
        ranks.append({name: rank for rank, name in enumerate(names)})
    return breakdown.regrouped(
        sorted(breakdown.groups, key=lambda group: list(map(dict.get, ranks, group)))
    )


def _names(group: Sequence[str], parts: Sequence[Grouping], say: Wording) -> list[str]:
    """Return a group's names in the page's language. A column's own values stay as they are."""
    return [
        say.group(name) if part in GROUPINGS.values() else name
        for name, part in zip(group, parts, strict=True)
    ]
