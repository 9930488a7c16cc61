"""The steps that time is counted in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np

from senticli.posts import Posts

#: The share of the posts, at either end, that don't stretch a span of time.
_STRAYS = 0.01


@dataclass(frozen=True)
class TimeStep:
    """A unit of time, such as a week."""

    start: Callable[[datetime], datetime]  # the start of the step that an hour lies in
    longest: timedelta
    format: str

    def after(self, start: datetime) -> datetime:
        """Return the start of the next step."""
        return self.start(start + self.longest)


def _day(hour: datetime) -> datetime:
    return hour.replace(hour=0)


STEPS = {
    "hour": TimeStep(lambda hour: hour, timedelta(hours=1), "%Y-%m-%d %H:00"),
    "day": TimeStep(_day, timedelta(1), "%Y-%m-%d"),
    "week": TimeStep(lambda hour: _day(hour) - timedelta(hour.weekday()), timedelta(7), "%Y-%m-%d"),
    "month": TimeStep(lambda hour: _day(hour).replace(day=1), timedelta(31), "%Y-%m"),
    "year": TimeStep(lambda hour: datetime(hour.year, 1, 1), timedelta(366), "%Y"),
}

_NO_HOUR = 24


def slot_of(time: date | None) -> int | None:
    """Return a time's hour as a number, which is far quicker to count than a datetime."""
    return time.toordinal() * 25 + getattr(time, "hour", _NO_HOUR) if time else None


def slots(posts: Posts) -> np.ndarray:
    """Return each post's slot, and 0 for a post without a time."""
    return np.array([slot_of(time) or 0 for time in posts.attribute("time")], np.int32)


def has_hour(slot: int) -> bool:
    """Return whether a slot has a time of day."""
    return slot % 25 != _NO_HOUR


def step_start(slot: int, step: str) -> datetime | None:
    """Return the start of the step that a slot lies in. A bare date lies in no hour."""
    if step == "hour" and not has_hour(slot):
        return None
    return STEPS[step].start(datetime.fromordinal(slot // 25).replace(hour=slot % 25 % _NO_HOUR))


def bulk(sizes: Mapping[int, int]) -> tuple[int, int]:
    """Return the first and last slot but for the strays, given the number of posts in each."""
    present = sorted(sizes)
    reach = np.cumsum([sizes[slot] for slot in present]) / sum(sizes.values())
    first, last = reach.searchsorted([_STRAYS, 1 - _STRAYS])
    return present[first], present[last]


def bulk_steps(sizes: Mapping[int, int], step: str) -> tuple[datetime, datetime]:
    """Return the starts of the steps at the ends of `bulk`. Every slot must lie in a step."""
    first, last = (step_start(slot, step) for slot in bulk(sizes))
    assert first and last
    return first, last


def are_timed(sizes: Mapping[int, int]) -> bool:
    """Return whether all posts but a few have a time of day, given their number in each slot."""
    timed = sum(size for slot, size in sizes.items() if has_hour(slot))
    return timed >= (1 - _STRAYS) * sum(sizes.values())
