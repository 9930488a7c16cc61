"""Posting times and birthdays. Only what a value states is used: never today's date."""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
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

#: Ways to write a day. `either` and `other` are a day and a month in an unknown order.
_DAYS = [
    re.compile(rf"(?<!\d){pattern}(?!\d)", re.ASCII)
    for pattern in (
        r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)",
        r"(?P<either>\d\d?)[-/.](?P<other>\d\d?)[-/.](?P<year>\d{4})",
        rf"{_MONTH_NAME} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
        rf"(?P<day>\d\d?)[ -]{_MONTH_NAME},?[ -](?P<year>\d{{4}})",
        r"^(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    )
]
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
    except (KeyError, ValueError, OSError):
        known = {zone.lower(): zone for zone in sorted(available_timezones())}
        if name.lower() in known:
            return ZoneInfo(known[name.lower()])
        guess = str(unknown("time zone", name, known.values())).splitlines()[0]
        raise UsageError(f"{guess}\nWrite a name like Asia/Shanghai, or +08:00.") from None


def read_time(cell: Any, zone: tzinfo) -> datetime | date | None:
    """Return a cell's moment or day in `zone`, which a time without an offset is taken to be in."""
    try:
        moment = _moment(cell, zone)
        if moment is None or not _FIRST_YEAR <= moment.year <= _LAST_YEAR:
            return None
        if not isinstance(moment, datetime):
            return moment
        if moment.tzinfo is None:
            return datetime.combine(moment, moment.time(), zone)  # thrice as fast as replace()
        return moment.astimezone(zone)
    except (ValueError, OverflowError, OSError):  # 30 February, 25 o'clock
        return None


def read_birthday(text: str) -> date | None:
    """Return the day in `1995-03-02 双鱼座`. A day without a year is no birthday."""
    try:
        if len(text) == 5 and text.isdecimal():
            return (_EXCEL_DAY_ZERO + timedelta(int(text))).date()
        return _day(normalize("NFKC", text).lower())[0]
    except ValueError:
        return None


def _moment(cell: Any, zone: tzinfo) -> datetime | date | None:
    if type(cell) is str and len(cell) > 15 and cell[4] == "-" and cell[13] == ":":
        try:
            return datetime.fromisoformat(cell)
        except ValueError:
            pass  # it has a tail, as in "2020-06-04 23:57 来自 iPhone"
    text = cell_value(cell)
    if match := _NUMBER.fullmatch(text):
        return _from_number(text, len(match[1]), zone)
    if match := _API.fullmatch(text):
        month, dated, clock, offset, year = match.groups("")
        number = _MONTHS.get(month.lower(), 0)
        return datetime.fromisoformat(f"{year}-{number:02}-{dated:0>2} {clock}{offset}")
    text = (text if text.isascii() else normalize("NFKC", text)).lower()
    day, end = _day(text)
    if day and (match := _CLOCK.match(text, end)):
        return datetime.combine(day, _clock(match))
    return day


def _from_number(text: str, digits: int, zone: tzinfo) -> datetime | date | None:
    if digits in _TICKS:
        return datetime.fromtimestamp(int(text[:digits]) // _TICKS[digits], zone)
    if digits == 5:  # Excel counts days
        moment = _EXCEL_DAY_ZERO + timedelta(seconds=round(float(text) * 86_400))
        return moment.date() if len(text) == digits else moment
    if digits == 8:
        return date.fromisoformat(text)
    return datetime.fromisoformat(f"{text[:8]}T{text[8:]}") if digits in (12, 14) else None


def _day(text: str) -> tuple[date | None, int]:
    """Return the first day that the text names, and where it ends."""
    for pattern in _DAYS:
        if match := pattern.search(text):
            parts = match.groupdict()
            if "either" in parts:
                month, day = sorted((int(parts["either"]), int(parts["other"])))
                if month < day <= 12:
                    break  # 01/02/2024 is in January or in February
            else:
                month, day = _MONTHS.get(parts["month"]) or int(parts["month"]), int(parts["day"])
            return date(int(parts["year"]), month, day), match.end()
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
