"""Which posts a report or a sample is about: its period, its words and its rule for duplicates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo

import numpy as np

from senticli.attributes import typed_time
from senticli.errors import UsageError
from senticli.options import Names, split_names

Moment = str | date | None


@dataclass(frozen=True)
class Selection:
    """The period and the words of a report or a sample, and its rule for duplicates."""

    since: datetime | None = None  # both ends are inside
    until: datetime | None = None
    dedupe: tuple[str, ...] | None = None  # the fields that duplicates share; None: the usual
    match: tuple[str, ...] = ()  # a post must have one of these words,
    exclude: tuple[str, ...] = ()  # and none of these

    @property
    def has_window(self) -> bool:
        """Whether a period was asked for."""
        return bool(self.since or self.until)

    def holds(self, moment: date) -> bool:
        """Return whether a moment or a day lies in the period."""
        if isinstance(moment, datetime):
            return (self.since or moment) <= moment <= (self.until or moment)
        first, last = (end.date() if end else moment for end in (self.since, self.until))
        return first <= moment <= last

    def in_period(self, times: Sequence[date | None]) -> np.ndarray:
        """Return which times lie in the period. Without a period, all do."""
        if not self.has_window:
            return np.ones(len(times), bool)
        return np.array([moment is not None and self.holds(moment) for moment in times], bool)

    def matches(self, texts: Sequence[str]) -> np.ndarray:
        """Return which texts have a word of `match`, if there are any, and none of `exclude`."""
        kept = _have_any(texts, self.match) if self.match else np.ones(len(texts), bool)
        return kept & ~_have_any(texts, self.exclude) if self.exclude else kept

    def covers(self, other: Selection) -> bool:
        """Return whether this selects every post that the other does."""
        return all(
            [
                not self.since or (other.since and other.since >= self.since),
                not self.until or (other.until and other.until <= self.until),
                not self.match or (other.match and _have_any(other.match, self.match).all()),
                not self.exclude
                or (other.exclude and _have_any(self.exclude, other.exclude).all()),
            ]
        )


def _have_any(texts: Sequence[str], words: Sequence[str]) -> np.ndarray:
    pattern = re.compile("|".join(map(re.escape, words)), re.IGNORECASE)
    return np.array([pattern.search(text) is not None for text in texts], bool)


def select(
    since: Moment,
    until: Moment,
    dedupe: str,
    zone: tzinfo,
    match: Names | None = None,
    exclude: Names | None = None,
) -> Selection:
    """Return the selection that the options of these names ask for."""
    first, last = _end("--since", since, time.min, zone), _end("--until", until, time.max, zone)
    if first and last and first > last:
        raise UsageError(f"--since {since} is later than --until {until}.")
    fields = tuple(split_names(dedupe))
    if not fields:
        raise UsageError("--dedupe takes auto, none, or fields such as author,text.")
    named: dict[tuple[str, ...], tuple[()] | None] = {("auto",): None, ("none",): ()}
    words = _words("--match", match), _words("--exclude", exclude)
    return Selection(first, last, named.get(fields, fields), *words)


def _words(option: str, given: Names | None) -> tuple[str, ...]:
    words = tuple(split_names(given))
    if isinstance(given, str) and not words:
        raise UsageError(f"{option} takes words with commas between them, such as 涨价,退款.")
    return words


def _end(option: str, given: Moment, clock: time, zone: tzinfo) -> datetime | None:
    if given is None:
        return None
    moment = typed_time(option, given, zone)
    return moment if isinstance(moment, datetime) else datetime.combine(moment, clock, zone)
