"""Raw columns -> typed values, as `Posts` holds them. Nothing here raises on any cell."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from senticli.attributes.counts import LARGEST, read_count
from senticli.attributes.devices import read_device
from senticli.attributes.regions import read_location, read_place, without_caption
from senticli.attributes.times import TimeContext, read_birthday, read_times
from senticli.cells import Memo, are_decimal, cell_value

COUNTS = ("posts", "following", "followers", "likes", "reposts", "comments")

#: Outside these years a birthday is a joke or a form's default.
YOUNGEST, OLDEST = 6, 100

_GENDERS = {
    **dict.fromkeys(("m", "male", "man", "男", "男性", "男生", "♂"), "male"),
    **dict.fromkeys(("f", "female", "woman", "女", "女性", "女生", "♀"), "female"),
}


def _read_age(text: str) -> int | None:
    years = read_count(text.removesuffix("岁"))
    return years if years is not None and YOUNGEST <= years <= OLDEST else None


def _read_other(text: str) -> str:
    return text.lower() if text.lower() in ("true", "false") else text  # JSON, Python or Excel


def _of_cells(read: Callable[[str], Any]) -> Memo:
    return Memo(lambda cell: read(text) if (text := cell_value(cell)) else None)


_COUNT, _OTHER = _of_cells(read_count), _of_cells(_read_other)
_READERS = {
    "age": _of_cells(_read_age),
    "birthday": _of_cells(read_birthday),
    "gender": _of_cells(lambda text: _GENDERS.get(text.lower())),
    "location": _of_cells(read_location),
    "place": _of_cells(read_place),
    "device": _of_cells(read_device),
}


def parse_cells(name: str, raw: Sequence[Any], times: TimeContext | None = None) -> list[Any]:
    """Return each cell's typed value, or None. `name` is an attribute, "birthday" or a column."""
    if name == "time":
        return read_times(raw, times or TimeContext())
    if name in COUNTS:
        return _counts(raw)
    return _READERS.get(name, _OTHER)(raw)


def _counts(raw: Sequence[Any]) -> list[int | None]:
    # Plain numbers are too many to remember and quick to read, so only the others use the memo.
    if are_decimal(raw) and max(map(len, raw)) < 12:
        return list(map(int, raw))
    counts = [
        (cell if 0 <= cell < LARGEST else None)
        if type(cell) is int
        else int(cell)
        if type(cell) is str and cell.isdecimal() and len(cell) < 12
        else None
        for cell in raw
    ]
    rows = [row for row, count in enumerate(counts) if count is None]
    for row, count in zip(rows, _COUNT([raw[row] for row in rows]), strict=True):
        counts[row] = count
    return counts


def ages(birthdays: Sequence[Any], times: Sequence[date | None]) -> list[int | None]:
    """Return the whole years from each birthday, raw or parsed, to its post's parsed time."""
    years = [
        posted.year - born.year - ((posted.month, posted.day) < (born.month, born.day))
        if born and posted
        else 0
        for born, posted in zip(parse_cells("birthday", birthdays), times, strict=True)
    ]
    return [age if YOUNGEST <= age <= OLDEST else None for age in years]


_BLANK = Memo(lambda cell: not cell_value(cell))
_BLANK_REGION = Memo(lambda cell: not without_caption(cell_value(cell)))


def unparsed(name: str, raw: Sequence[Any], values: Sequence[Any]) -> list[Any]:
    """Return the cells that say something but gave no value, such as `昨天 12:25` for a time."""
    cells = [cell for cell, value in zip(raw, values, strict=True) if value is None]
    blanks = (_BLANK_REGION if name == "location" else _BLANK)(cells)
    return [cell for cell, blank in zip(cells, blanks, strict=True) if not blank]
