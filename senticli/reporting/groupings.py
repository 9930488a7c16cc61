"""The ways to group posts: by an attribute, a step of time, a hashtag or any column."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from senticli.attributes import COUNTS, age_band, brand, count_band, follower_band, province
from senticli.cells import Memo
from senticli.errors import UsageError
from senticli.options import split_names
from senticli.posts import ATTRIBUTES
from senticli.reporting.breakdown import Outcome
from senticli.reporting.labeled_files import LabeledFiles
from senticli.reporting.labeled_posts import LabeledPosts
from senticli.reporting.privacy import is_personal, masked
from senticli.reporting.steps import STEPS, slots, step_start

ELSEWHERE, OTHER_DEVICE = "other or overseas", "other device"

#: Weibo closes a hashtag with a second #; other sites end it with the word.
_HASHTAG = re.compile(
    r"#(?<![&/]#)(?:([^#\s@<>/][^#\n@<>/]{0,48})(?<![\s&])#|(?<![A-Za-z\d]#)([^\W\d]\w{0,48}))"
)
_TOPIC_MARK = re.compile(r"\[(?:话题|超话)\]")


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
