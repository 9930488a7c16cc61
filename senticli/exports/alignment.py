"""Rows that don't fit their header. A missing attribute is harmless, and a wrong one is not.

A short row may lack its last cells, or one in the middle; a long row has a cell too many somewhere.
So the cells of such a row count only as far as their values show that they stand in place.
"""

import re
from typing import Any

from senticli.attributes.values import COUNTS, parse, unparsed
from senticli.exports.rows import Alignment, RowRecords

#: In 2025, weibo-crawler wrote an unnamed Live Photo cell after this column.
_GAP_AFTER = "视频url"

#: From 2022 to 2024, it wrote the full time in an unnamed cell after this one.
_TIME_AFTER = "@用户"

#: Its original posts stop after this column, by design.
_STOP_AFTER = "是否原创"

#: Values that hardly any other field has, so they prove that a cell stands in place.
_ANCHORS = ("time", "gender", "birthday")

_DAY = re.compile(r"\s*\d{4}[-/]\d\d?[-/]\d")
_MOMENT = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?[ T]\d\d?:\d\d")


def align(records: RowRecords, columns: dict[str, str]) -> Alignment:
    positions = records.header.positions
    places = {name: positions[column] for name, column in columns.items() if column in positions}
    alignment = Alignment()
    if _GAP_AFTER in positions and "time" in places:
        _mend_weibo_crawler(records, alignment, positions.get("日期", places["time"]))
    width, stop = len(positions), positions.get(_STOP_AFTER, -2) + 1
    odd = {
        at: row
        for at in records.ragged
        if len(row := alignment.moved.get(at, records.rows[at])) not in (width, stop)
    }
    alignment.misfits = len(odd.keys() | alignment.moved.keys())
    if odd:
        checks = {name: at for name, at in places.items() if name in (*_ANCHORS, *COUNTS, "age")}
        sure = _sure_cells(list(odd.values()), checks, width)
        alignment.sure = {at: cells for at, cells in zip(odd, sure, strict=True) if cells < width}
    return alignment


def _mend_weibo_crawler(records: RowRecords, alignment: Alignment, day: int) -> None:
    positions = records.header.positions
    gap, moment = positions[_GAP_AFTER] + 1, positions.get(_TIME_AFTER, -2) + 1
    named = "完整日期" in positions
    for at, row in enumerate(records.rows):
        if len(row) > day + 1 and not _DAY.match(str(row[day])) and _DAY.match(str(row[day + 1])):
            row = alignment.moved[at] = row[:gap] + row[gap + 1 :]
        if not named and 0 < moment < len(row) and _MOMENT.match(str(row[moment])):
            alignment.times[at] = row[moment]
            alignment.moved[at] = row[:moment] + row[moment + 1 :]


def _sure_cells(rows: list[list[Any]], checks: dict[str, int], width: int) -> list[int]:
    """For each row, how many of its cells, from the first on, stand under their own header."""
    anchors, wrong = [0] * len(rows), set()
    for name, position in checks.items():
        cells = [row[position] if position < len(row) else None for row in rows]
        values = parse(name, cells)
        strange = set(unparsed(name, cells, values)) if name != "birthday" else set()
        for at, (cell, value) in enumerate(zip(cells, values, strict=True)):
            if value is None and cell in strange:
                wrong.add(at)
            elif value is not None and name in _ANCHORS and not _may_be_count(cell):
                anchors[at] = max(anchors[at], position + 1)
    return [
        # With cells to spare, the surplus may be anywhere after the last anchor.
        (anchor if _has_surplus(row, width) else width) if anchor and at not in wrong else 0
        for at, (row, anchor) in enumerate(zip(rows, anchors, strict=True))
    ]


def _may_be_count(cell: Any) -> bool:
    return str(cell).strip().isdecimal() and len(str(cell)) < 10  # 44089 is also a day in Excel


def _has_surplus(row: list[Any], width: int) -> bool:
    extra = [str(cell).strip() for cell in row[width:]]
    return any(extra) and extra[0] not in ("True", "False") and not _MOMENT.match(extra[0])
