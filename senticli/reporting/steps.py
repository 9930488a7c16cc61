"""The steps that time is counted in."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta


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


def slots(times: list[date | None]) -> list[int | None]:
    """Return each time's hour as a number, which is far quicker to count than a datetime."""
    return [t.toordinal() * 25 + getattr(t, "hour", _NO_HOUR) if t else None for t in times]


def has_hour(slot: int) -> bool:
    """Return whether a slot has a time of day."""
    return slot % 25 != _NO_HOUR


def step_start(slot: int, step: str) -> datetime | None:
    """Return the start of the step that a slot lies in. A bare date lies in no hour."""
    if step == "hour" and not has_hour(slot):
        return None
    return STEPS[step].start(datetime.fromordinal(slot // 25).replace(hour=slot % 25 % _NO_HOUR))
