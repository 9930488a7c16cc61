"""Excel workbooks. Every text is a string cell, so none is run, linked or turned into a number."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import xlsxwriter
from python_calamine import CalamineWorkbook

from senticli.exports.blocks import batches
from senticli.exports.records import Records
from senticli.labeling.writers.cells import as_text, columns_of, utf8, whole
from senticli.labeling.writers.writer import Field, Header, Part, Writer, too_large

ROWS, COLUMNS, CELL_LENGTH = 1_048_576, 16_384, 32_767  # Excel's limits

_EXACT = 10**15  # Excel keeps 15 digits, so a longer id has to be text
_PLAIN = 10**11  # from here on, it would show a number as 1.2E+11

#: In a part, a moment is [kind, ISO text]. Kind -> its class and how it is shown.
_MOMENTS: dict[str, tuple[Any, str]] = {
    "datetime": (datetime, "yyyy-mm-dd hh:mm:ss"),
    "date": (date, "yyyy-mm-dd"),
    "time": (time, "hh:mm:ss"),
}


class XlsxWriter(Writer):
    most_records = ROWS - 1

    def encode(self, records: Records, fields: list[Field]) -> Part:
        table = columns_of(records)
        table |= {field.name: field.spelled(_cell) for field in fields}
        return _part(table, records.counts)

    def assemble(
        self, parts: Callable[[], Iterable[Part]], header: Header, file: IO[bytes]
    ) -> None:
        if len(header) > COLUMNS:
            raise too_large(f"{len(header):,} columns, only {COLUMNS:,}")
        with TemporaryDirectory(prefix="senticli-", ignore_cleanup_errors=True) as scratch:
            options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
            sheet = _Sheet(xlsxwriter.Workbook(file, options))
            titles = [whole(as_text(title), Counter()) for title in header.values()]
            sheet.add(range(len(header)), titles)
            places = {name: position for position, name in enumerate(header)}
            for part in parts():
                columns = [places[name] for name in part.columns]
                for row in zip(*json.loads(part.data), strict=True):
                    sheet.add(columns, row)
            sheet.close()

    def reread(self, path: Path, columns: list[str], records: int) -> Iterator[Part]:
        with CalamineWorkbook.from_path(path) as workbook:
            for batch in batches(
                islice(
                    workbook.get_sheet_by_index(0, load_merged_cells=False).iter_rows(),
                    1,
                    records + 1,
                )
            ):
                yield _part(dict(zip(columns, zip(*batch, strict=True), strict=False)), Counter())


def _part(table: dict[str, Any], counts: Counter[str]) -> Part:
    cells = [list(map(_cell, column)) for column in table.values()]
    for name, column in zip(table, cells, strict=True):
        for text in (cell for cell in column if type(cell) is str and 2 * len(cell) > CELL_LENGTH):
            if (length := len(text.encode("utf-16-le", "replace")) // 2) > CELL_LENGTH:
                raise too_large(f"the {length:,} characters of a '{name}', only {CELL_LENGTH:,}")
    return Part(utf8(json.dumps(cells, ensure_ascii=False), counts), list(table))


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int):
        return value if abs(value) < _EXACT else str(value)
    if isinstance(value, float) and math.isfinite(value):
        return value
    # A cell has no time zone, and no day before March 1900.
    if not getattr(value, "tzinfo", None) and getattr(value, "year", 1901) > 1900:
        for kind, (moment, _) in _MOMENTS.items():
            if isinstance(value, moment):
                return [kind, value.isoformat()]
    return as_text(value)


class _Unrounded(float):
    """XlsxWriter formats numbers to 16 digits, and a float can need 17."""

    def __format__(self, specification: str) -> str:
        return float.__repr__(self).upper()


class _Sheet:
    def __init__(self, workbook: xlsxwriter.Workbook) -> None:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # the same bytes on every run
        self._workbook, self._sheet, self._row = workbook, workbook.add_worksheet("labeled"), 0
        self._sheet.freeze_panes(1, 0)
        self._digits, self._plain = workbook.add_format({"num_format": "0"}), workbook.add_format()
        self._moments = {
            kind: (moment.fromisoformat, workbook.add_format({"num_format": shown}))
            for kind, (moment, shown) in _MOMENTS.items()
        }
        self._widened: set[int] = set()

    def add(self, columns: Iterable[int], cells: Iterable[Any]) -> None:
        sheet, row = self._sheet, self._row
        for column, cell in zip(columns, cells, strict=True):
            kind = type(cell)
            if kind is str and cell.startswith("<r>") and cell.endswith("</r>"):
                # XlsxWriter would take this for its own markup, and copy it in unescaped.
                sheet.write_rich_string(row, column, cell[:1], self._plain, cell[1:])
            elif kind is str and cell:
                sheet.write_string(row, column, cell)
            elif kind is bool:
                sheet.write_boolean(row, column, cell)
            elif kind is list:
                read, shown = self._moments[cell[0]]
                sheet.write_datetime(row, self._wide(column), read(cell[1]), shown)
            elif kind is int and abs(cell) >= _PLAIN:
                sheet.write_number(row, self._wide(column), cell, self._digits)
            elif kind in (int, float):
                sheet.write_number(row, column, cell if kind is int else _Unrounded(cell))
        self._row += 1

    def _wide(self, column: int) -> int:
        """Excel shows ##### for a date or a number that its column is too narrow for."""
        if column not in self._widened:
            self._widened.add(column)
            self._sheet.set_column(column, column, 19)
        return column

    def close(self) -> None:
        try:
            self._workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError of a full disk
