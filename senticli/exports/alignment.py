"""Rows that don't fit their header. A missing attribute is harmless, and a wrong one is not.

A short row may lack its last cells, or one in the middle; a long row has a cell too many somewhere.
So the cells of such a row count only as far as their values show that they stand in place.
"""

import re
from dataclasses import dataclass, field
from itertools import dropwhile
from typing import Any

from senticli import column_names
from senticli.attributes import COUNTS, parse_cells, unparsed
from senticli.formats import Header, Records, RowRecords

#: In 2025, weibo-crawler wrote an unnamed Live Photo cell after this column.
_GAP_AFTER = "视频url"

#: From 2022 to 2024, it wrote the full time in an unnamed cell after this one.
_TIME_AFTER = "@用户"

#: Its original posts stop after this column, by design.
_STOP_AFTER = "是否原创"

#: Values that hardly any other field has, so they prove that a cell stands in place.
_ANCHORS = ("time", "gender", "birthday")

_DAY = re.compile(r"\s*\d{4}[-/]\d\d?[-/]\d[\d:T+.\s]*")
_DAY_OR_EPOCH = re.compile(r"\s*\d{4}[-/]\d\d?[-/]\d|\d{10}")
_MOMENT = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?[ T]\d\d?:\d\d")


@dataclass
class Alignment:
    """What is known of the rows that don't fit the header."""

    moved: dict[int, list[Any]] = field(default_factory=dict)  # row -> its cells, put in place
    sure: dict[int, int] = field(default_factory=dict)  # row -> how many of its cells count
    times: dict[int, Any] = field(default_factory=dict)  # row -> its unnamed full time


def misfits(records: RowRecords) -> list[int]:
    """Return the rows with a number of cells that their header doesn't explain."""
    stop = records.header.positions.get(_STOP_AFTER, -2) + 1
    return [at for at in records.ragged if len(records.rows[at]) != stop]


def align(records: RowRecords, columns: dict[str, str], added: frozenset[str]) -> Alignment:
    """Work out which cells of the rows that don't fit the header can be trusted."""
    positions = records.header.positions
    places = {name: positions[column] for name, column in columns.items() if column in positions}
    alignment, width = Alignment(), len(positions)
    if _GAP_AFTER in positions and "time" in places:
        _mend_weibo_crawler(records, alignment, positions.get("日期", places["time"]))
    odd = {at: records.rows[at] for at in misfits(records)}
    if surplus := _surplus_columns(records.header.columns, added):
        width, end = surplus[0], surplus[-1] + 1
        odd = {at: row[:end] for at, row in enumerate(records.rows) if any(row[width:end])}
    for at, row in alignment.moved.items():
        odd[at] = row[:width] if surplus else row
    if odd := {at: row for at, row in odd.items() if len(row) != width}:
        checks = {name: at for name, at in places.items() if name in (*_ANCHORS, *COUNTS, "age")}
        sure = _sure_cells(list(odd.values()), checks, width)
        alignment.sure = {at: cells for at, cells in zip(odd, sure, strict=True) if cells < width}
    if "time" in places:
        shifted = _shifted(records, places["time"])
        alignment.sure |= {at: 0 for at in shifted if at not in alignment.moved}
    return alignment


def former_rows(
    records: Records, columns: list[str], fields: dict[str, str], added: frozenset[str]
) -> RowRecords | None:
    """Return a table that was converted to JSONL or Parquet as rows, if some may not have fit."""
    if not added:
        return None
    own = _named([name for name in columns if name not in added])
    if any("." in name for name in own):
        return None
    days = records.column(fields["time"]) if "time" in fields else ()
    is_dated = all(_DAY_OR_EPOCH.match(day) for day in days if isinstance(day, str))
    if is_dated and not records.among([column_names.unnamed(len(own))]):
        return None
    header = list(
        dict.fromkeys([*own, *filter(column_names.is_unnamed, records.keys()), max(added)])
    )
    rows = zip(*map(records.column, header), strict=True)
    cells = [["" if cell is None else cell for cell in row] for row in rows]
    return RowRecords(Header(header, header), cells, [])


def _surplus_columns(columns: list[str], added: frozenset[str]) -> list[int]:
    """Return the unnamed columns before the added ones: cells that had no header went there."""
    if columns[-1] not in added:
        return []
    own = list(dropwhile(added.__contains__, reversed(columns)))[::-1]
    return list(range(len(_named(own)), len(own)))


def _named(columns: list[str]) -> list[str]:
    """Return the columns up to the last one that has a name."""
    return list(dropwhile(column_names.is_unnamed, reversed(columns)))[::-1]


def _shifted(records: RowRecords, day: int) -> list[int]:
    """Return the rows whose date is beside its column. Padding hides that they don't fit."""
    columns = records.header.columns
    cells = records.column(columns[day])
    undated = [row for row, cell in enumerate(cells) if not _DAY_OR_EPOCH.match(str(cell))]
    near = range(max(day - 2, 0), min(day + 3, len(columns)))
    beside = [at for at in near if not column_names.may_hold_dates(columns[at])]
    return [row for row in undated if any(_is_day(records.rows[row], at) for at in beside)]


def _is_day(row: list[Any], at: int) -> bool:
    return at < len(row) and _DAY.fullmatch(str(row[at])) is not None


def _mend_weibo_crawler(records: RowRecords, alignment: Alignment, day: int) -> None:
    positions = records.header.positions
    gap, moment = positions[_GAP_AFTER] + 1, positions.get(_TIME_AFTER, -2) + 1
    named = "完整日期" in positions
    for at, row in enumerate(records.rows):
        if not _is_day(row, day) and _is_day(row, day + 1):
            row = alignment.moved[at] = row[:gap] + row[gap + 1 :]
        if not named and 0 < moment < len(row) and _MOMENT.match(str(row[moment])):
            alignment.times[at] = row[moment]
            alignment.moved[at] = row[:moment] + row[moment + 1 :]


def _sure_cells(rows: list[list[Any]], checks: dict[str, int], width: int) -> list[int]:
    """Return how many of each row's first cells stand under their own header."""
    anchors, wrong = [0] * len(rows), set()
    for name, position in checks.items():
        cells = [row[position] if position < len(row) else None for row in rows]
        values = parse_cells(name, cells)
        strange = set(unparsed(name, cells, values)) if name != "birthday" else set()
        for at, (cell, value) in enumerate(zip(cells, values, strict=True)):
            if value is None and cell in strange:
                wrong.add(at)
            elif value is not None and name in _ANCHORS and not _may_be_count(cell):
                anchors[at] = max(anchors[at], position + 1)
    sure = [0] * len(rows)
    for at, anchor in enumerate(anchors):
        if anchor and at not in wrong:
            # With cells to spare, the surplus may be anywhere after the last anchor.
            sure[at] = anchor if _has_surplus(rows[at], width) else width
    return sure


def _may_be_count(cell: Any) -> bool:
    return str(cell).strip().isdecimal() and len(str(cell)) < 10  # 44089 is also a day in Excel


def _has_surplus(row: list[Any], width: int) -> bool:
    extra = [str(cell).strip() for cell in row[width:]]
    return any(extra) and extra[0] not in ("True", "False") and not _MOMENT.match(extra[0])
