"""Typed values -> one token each, which names its field: `followers=300-999`, `time=Sat 23h`."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from datetime import date, datetime
from functools import lru_cache, partial
from typing import Any

from senticli.attributes.bands import Bands, age_band, count_band
from senticli.attributes.devices import brand
from senticli.attributes.values import COUNTS
from senticli.cells import Memo

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")

_DAYS = [f"time={day}" for day in WEEKDAYS]
_HOURS = [[f"{day} {hour}h" for hour in range(24)] for day in _DAYS]
_BANDS = {"age": age_band, **dict.fromkeys(COUNTS, count_band)}
_LARGEST_CODE = 20  # whole numbers up to here are usually levels or codes, and stay apart


def missing_token(name: str) -> str:
    """Return the token of a post that lacks this attribute."""
    return f"{name}="


def attribute_tokens(name: str, values: Sequence[Any]) -> list[str]:
    """Return a token for each typed value of an attribute."""
    if name in _BANDS:
        return _banded(name, _BANDS[name], values)
    if name == "time":
        return _times(values)
    return _memo(name)(values)


def _banded(name: str, bands: Bands, numbers: Sequence[int | None]) -> list[str]:
    absent, starts = missing_token(name), bands.starts
    names = [f"{name}={band}" for band in bands.names]
    return [absent if n is None else names[bisect_right(starts, n)] for n in numbers]


def _times(times: Sequence[date | None]) -> list[str]:
    absent = missing_token("time")
    return [
        _HOURS[time.weekday()][time.hour]
        if isinstance(time, datetime)
        else (_DAYS[time.weekday()] if time else absent)
        for time in times
    ]


def _other(value: str) -> str:
    """Return a number's bucket, a quarter of a power of ten wide, or any other value as it is."""
    try:
        number = float(value)
    except ValueError:
        return value.lower()
    if number.is_integer() and abs(number) <= _LARGEST_CODE:
        return str(int(number))
    if not math.isfinite(number):
        return value.lower()
    return f"~{math.copysign(10 ** (math.floor(4 * math.log10(abs(number))) / 4), number):.2g}"


_WORDS: dict[str, Callable[[str], str]] = {
    "gender": str,
    "location": lambda region: region.removeprefix("海外 ").replace("其他", "海外").lower(),
    "place": str.lower,
    "device": lambda device: brand(device) or device.lower(),
}


def _token(name: str, value: Any) -> str:
    return (
        missing_token(name) if value is None else f"{name}={_WORDS.get(name, _other)(str(value))}"
    )


@lru_cache(maxsize=64)
def _memo(name: str) -> Memo:
    return Memo(partial(_token, name))
