"""The ways to put posts in groups."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from senticli.attributes import COUNTS, age_band, brand, count_band, follower_band, province
from senticli.cells import Memo
from senticli.posts import ATTRIBUTES, Posts
from senticli.reporting.labeled.factors import Factor
from senticli.reporting.labeled.steps import STEPS, slots, step_start
from senticli.text import NICKNAME, masked, without_names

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
    of: Callable[[Posts], Factor]  # each post's group or None; of hashtags, any number
    order: tuple[str, ...] = ()  # of the groups, where they have one

    @property
    def is_time(self) -> bool:
        """Whether its groups are steps of time."""
        return self.attribute == "time"

    def shown(self, group: str) -> str:
        """Return a group's name as it may be handed on. Most are masked when they are made."""
        return masked(group) if self is HASHTAG else group


def _by(
    name: str, attribute: str, group: Callable[[Any], Any], order: Sequence[str] = ()
) -> Grouping:
    memo = Memo(partial(_unless_missing, group))
    return Grouping(name, attribute, partial(_of_attribute, attribute, memo), tuple(order))


def by_column(name: str) -> Grouping:
    """Return the grouping by the values of a column or an attribute, masked."""
    return _by(name, name, _as_shown)


def _unless_missing(group: Callable[[Any], Any], value: Any) -> Any:
    return None if value is None else group(value)


def _of_attribute(attribute: str, memo: Memo, posts: Posts) -> Factor:
    return Factor.of(posts.attribute(attribute)).mapped(memo.__getitem__)


def _province(region: str) -> str:
    return province(region) or ELSEWHERE


def _brand(device: str) -> str:
    """Return only the brand: people put their own names in a device's name."""
    return brand(device) or OTHER_DEVICE


def _as_shown(value: Any) -> str | None:
    return masked(str(value)) or None


def _period(step: str, slot: int) -> str | None:
    start = step_start(slot, step) if slot else None
    return start.strftime(STEPS[step].format) if start else None


def _by_time(name: str, step: str) -> Grouping:
    return Grouping(name, "time", partial(_of_time, Memo(partial(_period, step))))


def _of_time(memo: Memo, posts: Posts) -> Factor:
    return Factor.of(slots(posts).tolist()).mapped(memo.__getitem__)


def hashtags(posts: Posts) -> list[Sequence[str]]:
    """Return each post's hashtags, without its author's name. Mask one before it is shown."""
    signed = zip(posts.texts, posts.attribute(NICKNAME), posts.authors, strict=True)
    return [_hashtags(text, name, author) if "#" in text else () for text, name, author in signed]


def _hashtags(text: str, nickname: str | None, author: str | None) -> list[str]:
    tags = []
    for closed, bare in _HASHTAG.findall(text):
        tag = closed or bare
        if "[" in tag:
            tag = _TOPIC_MARK.sub("", tag)
        if (nickname and nickname in tag) or (author and author in tag):
            tag = without_names(tag, (nickname, author))
        if tag and (tag := f"#{tag.lower()}#") not in tags:
            tags.append(tag)
    return tags


def _of_hashtags(posts: Posts) -> Factor:
    tags = hashtags(posts)
    rows = [row for row, found in enumerate(tags) if found for _ in found]
    return Factor.of(list(chain.from_iterable(tags)), rows)


HASHTAG = Grouping("hashtag", None, _of_hashtags)

GROUPINGS: dict[str, Grouping] = {
    grouping.name: grouping
    for grouping in (
        *map(by_column, ATTRIBUTES),  # unless a later row replaces it
        *(_by(name, name, count_band, count_band.names) for name in COUNTS),
        *(_by_time(step, step) for step in STEPS),
        _by_time("time", "day"),
        _by("province", "location", _province),
        _by("gender", "gender", str, ("female", "male")),
        _by("age", "age", age_band, age_band.names),
        _by("device", "device", _brand),
        _by("followers", "followers", follower_band, follower_band.names),
        HASHTAG,
    )
}

#: Every report has these.
STANDARD = [
    GROUPINGS[name] for name in ("province", "gender", "age", "device", "followers", "hashtag")
]


def by_thread(posts: Posts) -> Factor:
    """Group comments by thread. Some crawlers name a post as its own thread."""
    if not any(posts.threads):
        return Factor.constant(None, len(posts))
    pairs = zip(posts.threads, posts.ids, strict=True)
    return Factor.of([thread if thread != own else None for thread, own in pairs])


def grouped(parts: Sequence[Grouping], posts: Posts) -> Factor:
    """Return the groups of some posts. That of a pair is a tuple. A post may have many hashtags."""
    factors = [part.of(posts) for part in parts]
    if len(factors) == 1:
        return factors[0]
    rows = factors[parts.index(HASHTAG)].posts if HASHTAG in parts else None
    columns = [
        one.values() if rows is None or one.posts is not None else one.values(rows)
        for one in factors
    ]
    pairs = Factor.of(list(zip(*columns, strict=True)), rows)
    return pairs.mapped(lambda pair: None if None in pair else pair)
