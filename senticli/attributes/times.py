"""Posting times and birthdays. Today's date is never used: only what the file or its user says."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from itertools import repeat
from typing import Any
from unicodedata import normalize
from zoneinfo import ZoneInfo, available_timezones

from senticli.cells import cell_value
from senticli.errors import UsageError, unknown

CHINA = timezone(timedelta(hours=8))

_FIRST_YEAR, _LAST_YEAR = 1971, 2099  # 1970 is how programs print a time that they don't have
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES, 1)}
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_OFFSET = r"(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?"

#: Ways to write a day that leave no doubt.
_DAYS = [
    re.compile(rf"(?<!\d){pattern}(?!\d)", re.ASCII)
    for pattern in (
        r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)",
        rf"{_MONTH_NAME} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
        rf"(?P<day>\d\d?)[ -]{_MONTH_NAME},?[ -](?P<year>\d{{4}})",
        r"^(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    )
]
#: Three numbers whose order only the rest of their column may show, as in 01/02/2024 or 24-1-2.
_UNORDERED = re.compile(r"(?<![\d:.])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?!\d)", re.ASCII)
_FIRST_SHORT_YEAR = 6  # no microblog is older than 2006

#: What pages show for recent posts. Only the time of the crawl completes it.
_YEARLESS = re.compile(r"^\D{0,4}?(\d\d?) ?[-/月] ?(\d\d?)(?![-/.\d])", re.ASCII)
_DAYS_AGO = {"今天": 0, "昨天": 1, "前天": 2, "today": 0, "yesterday": 1}
_NAMED_DAY = re.compile("|".join(_DAYS_AGO))
_SECONDS = {"秒": 1, "分": 60, "分钟": 60, "小时": 3600, "天": 86_400, "周": 604_800}
_AGO = re.compile(rf"刚刚|(\d{{1,4}}) ?({'|'.join(_SECONDS)})前", re.ASCII)

_CLOCK = re.compile(
    r"[日号]?[ ,t_]*(?:(?:星期|周). ?)?(?P<before>上午|下午|中午|晚上|凌晨)? ?"
    r"(?P<hour>\d\d?)[:时点](?P<minute>\d\d?)(?:[:分](?P<second>\d\d?)(?:[.,]\d+)?)?"
    rf" ?(?P<after>[ap]m)? ?(?P<utc>z\b|utc|gmt)? ?(?:{_OFFSET})?",
    re.ASCII,
)
#: Hours to add on a 12-hour clock.
_HALVES = {"am": 0, "上午": 0, "凌晨": 0, "pm": 12, "下午": 12, "晚上": 12}

#: The Weibo and Twitter APIs: Wed May 19 19:56:38 +0800 2021.
_API = re.compile(r"\w{3} (\w{3}) +(\d\d?) (\d\d:\d\d:\d\d) (?:([+-]\d{4}) |CST )?(\d{4})")
_NUMBER = re.compile(r"(\d+)(?:\.\d+)?", re.ASCII)

#: Digits of a Unix time -> its ticks per second.
_TICKS = {9: 1, 10: 1, 13: 10**3, 16: 10**6, 19: 10**9}


@dataclass(frozen=True)
class TimeContext:
    """What a cell doesn't say of its time."""

    zone: tzinfo = CHINA  # of a time without an offset, and of all results
    crawled: date | None = None  # a moment or a day
    order: str | None = None  # "mdy", "dmy" or "ymd", for the days that leave it open


class DayOrder:
    """Finds the order of day, month and year that fits all values of a column."""

    def __init__(self, cells: Iterable[Any] = ()) -> None:
        self._numbers: tuple[set[int], ...] = (set(), set(), set())
        self._marks: set[str] = set()
        self.add(cells)

    def __bool__(self) -> bool:
        """Whether any value has a day that needs an order."""
        return bool(self._marks)

    def add(self, cells: Iterable[Any]) -> None:
        """Take in more of the column."""
        for match in (_UNORDERED.search(cell[:40]) for cell in cells if isinstance(cell, str)):
            if match:
                self._marks.add(match[2])
                for seen, number in zip(self._numbers, match.group(1, 3, 4), strict=True):
                    seen.add(int(number))

    @property
    def order(self) -> str | None:
        """The one order that fits, or None."""
        if not self:
            return None
        first, middle, last = self._numbers
        year_first = max(middle) <= 12 and max(last) <= 31 and min(first) >= _FIRST_SHORT_YEAR
        # 24-1-13 is how Weibo writes a day. Elsewhere, the year is what changes least.
        if year_first and (len(first) < len(last) or (len(first) == 1 and self._marks == {"-"})):
            return "ymd"
        if min(last) < _FIRST_SHORT_YEAR or (year_first and len(first) == len(last)):
            return None
        month_first, day_first = max(first) <= 12, max(middle) <= 12
        if month_first and day_first:
            return "mdy" if len(first | middle) == 1 else None
        return "mdy" if month_first else "dmy" if day_first else None


def zone_named(name: str | None) -> tzinfo:
    """Return the zone of a name such as Asia/Tokyo, or of an offset such as +09:00."""
    if not name:
        return CHINA
    if match := re.fullmatch(rf"(?:utc|gmt)?{_OFFSET}", name.strip().lower()):
        if int(match["hours"]) > 14:
            raise UsageError(f"--timezone {name} is no offset from UTC. Write one like +08:00.")
        return _offset(match)
    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        known = {zone.lower(): zone for zone in sorted(available_timezones())}
        if name.lower() in known:
            return ZoneInfo(known[name.lower()])
        guess = str(unknown("time zone", name, known.values())).splitlines()[0]
        raise UsageError(f"{guess}\nWrite a name like Asia/Shanghai, or +08:00.") from None


def read_time(cell: Any, context: TimeContext) -> datetime | date | None:
    """Return a cell's moment, or its day if it names no hour."""
    zone = context.zone
    try:
        moment = _moment(cell, context)
        if moment is None or not _FIRST_YEAR <= moment.year <= _LAST_YEAR:
            return None
        if not isinstance(moment, datetime):
            return moment
        if moment.tzinfo is None:
            return datetime.combine(moment, moment.time(), zone)  # thrice as fast as replace()
        return moment.astimezone(zone)
    except ValueError, OverflowError, OSError:  # 30 February, 25 o'clock
        return None


def read_times(cells: Sequence[Any], context: TimeContext) -> list[datetime | date | None]:
    """Return `read_time` of each cell. A column like `2025-03-01 18:00:00` is read all at once."""
    with suppress(TypeError, ValueError):
        joined = "".join(cells)
        marks = joined[4::19] + joined[13::19] + joined[16::19]
        if set(map(len, cells)) == {19} and marks == "-" * len(cells) + "::" * len(cells):
            moments = list(map(datetime.fromisoformat, cells))
            if min(moments).year >= _FIRST_YEAR and max(moments).year <= _LAST_YEAR:
                clocks = map(datetime.time, moments)
                return list(map(datetime.combine, moments, clocks, repeat(context.zone)))
    return list(map(read_time, cells, repeat(context)))


def typed_time(option: str, given: Any, zone: tzinfo) -> datetime | date:
    """Return the moment or day that a user gave for an option."""
    if (moment := read_time(str(given), TimeContext(zone))) is None:
        raise UsageError(
            f"{option} takes a date such as 2025-03-01 or '2025-03-01 18:00', not '{given}'."
        )
    return moment


def needs_crawl_time(cell: Any) -> bool:
    """Return whether a cell that doesn't parse is a time such as `昨天 12:25`."""
    return read_time(cell, TimeContext(crawled=datetime(2024, 12, 31, tzinfo=CHINA))) is not None


def read_birthday(text: str) -> date | None:
    """Return the day in `1995-03-02 双鱼座`. A day without a year is no birthday."""
    try:
        if len(text) == 5 and text.isdecimal():
            return (_EXCEL_DAY_ZERO + timedelta(int(text))).date()
        return _day(normalize("NFKC", text).lower(), None)[0] if re.search(r"\d{4}", text) else None
    except ValueError:
        return None


def _moment(cell: Any, context: TimeContext) -> datetime | date | None:
    if type(cell) is str and len(cell) > 15 and cell[4] == "-" and cell[13] == ":":
        try:
            return datetime.fromisoformat(cell)
        except ValueError:
            pass  # it has a tail, as in "2020-06-04 23:57 来自 iPhone"
    text = cell_value(cell)
    if match := _NUMBER.fullmatch(text):
        return _from_number(text, len(match[1]), context.zone)
    if match := _API.fullmatch(text):
        month, dated, clock, offset, year = match.groups("")
        number = _MONTHS.get(month.lower(), 0)
        return datetime.fromisoformat(f"{year}-{number:02}-{dated:0>2} {clock}{offset}")
    text = (text if text.isascii() else normalize("NFKC", text)).lower()
    day, end = _day(text, context.order)
    if day is None and context.crawled:
        return _before_crawl(text, context.crawled)
    return day and _at_clock(day, text, end)


def _at_clock(day: date, text: str, start: int) -> datetime | date:
    """Return the day, with the time of day if one follows it in the text."""
    match = _CLOCK.match(text, start)
    return datetime.combine(day, _clock(match)) if match else day


def _before_crawl(text: str, crawled: date) -> datetime | date | None:
    """Complete a relative time, or one without a year: the latest that isn't after the crawl."""
    has_clock = isinstance(crawled, datetime)
    now = crawled if isinstance(crawled, datetime) else datetime.combine(crawled, time.max)
    if match := _AGO.search(text):
        unit = _SECONDS.get(match[2], 0)
        moment = now - timedelta(seconds=int(match[1] or 0) * unit)
        return moment if has_clock and unit < _SECONDS["天"] else moment.date()
    if match := _NAMED_DAY.search(text):
        return _at_clock(now.date() - timedelta(_DAYS_AGO[match[0]]), text, match.end())
    if match := _YEARLESS.match(text):
        for year in range(now.year, now.year - 5, -1):  # 29 February may be four years back
            with suppress(ValueError):
                then = _at_clock(date(year, int(match[1]), int(match[2])), text, match.end())
                if (
                    then.timetuple()[: 5 if isinstance(then, datetime) else 3]
                    <= now.timetuple()[:5]
                ):
                    return then
    return None


def _from_number(text: str, digits: int, zone: tzinfo) -> datetime | date | None:
    if digits in _TICKS:
        return datetime.fromtimestamp(int(text[:digits]) // _TICKS[digits], zone)
    if digits == 5:  # Excel counts days
        moment = _EXCEL_DAY_ZERO + timedelta(seconds=round(float(text) * 86_400))
        return moment.date() if len(text) == digits else moment
    if digits == 8:
        return date.fromisoformat(text)
    return datetime.fromisoformat(f"{text[:8]}T{text[8:]}") if digits in (12, 14) else None


def _day(text: str, order: str | None) -> tuple[date | None, int]:
    """Return the first day that the text names, and where it ends."""
    for pattern in _DAYS:
        if match := pattern.search(text):
            month = _MONTHS.get(match["month"]) or int(match["month"])
            return date(int(match["year"]), month, int(match["day"])), match.end()
    if (match := _UNORDERED.search(text)) and (order := order or DayOrder([text]).order):
        numbers = dict(zip(order, map(int, match.group(1, 3, 4)), strict=True))
        year = numbers["y"] + (2000 if numbers["y"] < 100 else 0)
        return date(year, numbers["m"], numbers["d"]), match.end()
    return None, 0


def _clock(match: re.Match[str]) -> time:
    hour = int(match["hour"])
    if (half := _HALVES.get(match["before"] or match["after"])) is not None and hour <= 12:
        hour = hour % 12 + half
    zone = _offset(match) if match["sign"] or match["utc"] else None
    return time(hour, int(match["minute"]), int(match["second"] or 0), 0, zone)


def _offset(match: re.Match[str]) -> tzinfo:
    offset = timedelta(hours=int(match["hours"] or 0), minutes=int(match["minutes"] or 0))
    return timezone(-offset if match["sign"] == "-" else offset)
