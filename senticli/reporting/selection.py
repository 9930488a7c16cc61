"""Which posts count: the period, and what makes a duplicate."""

from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo

from senticli.attributes import read_time
from senticli.errors import UsageError
from senticli.options import split_names

Moment = str | date | None


@dataclass(frozen=True)
class Selection:
    since: datetime | None = None  # both ends are inside
    until: datetime | None = None
    dedupe: tuple[str, ...] | None = None  # the fields that duplicates share; None: the usual

    @property
    def has_window(self) -> bool:
        return bool(self.since or self.until)

    def holds(self, moment: date) -> bool:
        if isinstance(moment, datetime):
            return (self.since or moment) <= moment <= (self.until or moment)
        first, last = (end.date() if end else moment for end in (self.since, self.until))
        return first <= moment <= last


def select(since: Moment, until: Moment, dedupe: str, zone: tzinfo) -> Selection:
    """From the options of these names."""
    first, last = _end("--since", since, time.min, zone), _end("--until", until, time.max, zone)
    if first and last and first > last:
        raise UsageError(f"--since {since} is later than --until {until}.")
    fields = tuple(split_names(dedupe))
    if not fields:
        raise UsageError("--dedupe takes auto, none, or fields such as author,text.")
    named: dict[tuple[str, ...], tuple[()] | None] = {("auto",): None, ("none",): ()}
    return Selection(first, last, named.get(fields, fields))


def _end(option: str, given: Moment, clock: time, zone: tzinfo) -> datetime | None:
    if given is None:
        return None
    moment = read_time(str(given), zone)
    if moment is None:
        raise UsageError(
            f"{option} takes a date such as 2025-03-01 or '2025-03-01 18:00', not '{given}'."
        )
    return moment if isinstance(moment, datetime) else datetime.combine(moment, clock, zone)
