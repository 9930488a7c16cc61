"""Workbooks. xlsx, xls and ods are read, and xlsx is written."""

import json
import math
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import xlsxwriter
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from senticli import column_names
from senticli.cells import cell_text, replace_surrogates, utf8
from senticli.errors import SenticliError, unknown
from senticli.formats import headers, limits
from senticli.formats.blocks import Block, Position, batches
from senticli.formats.records import Hints, Reader, Records
from senticli.formats.rows import Header, RowRecords, rows_of_cells
from senticli.formats.streams import Stream
from senticli.formats.writer import CodedColumn, OutputBlock, Titles, Writer, too_large

_DIMENSION = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]+)(\d+)"')
ROWS, COLUMNS, CELL_LENGTH = 1_048_576, 16_384, 32_767  # Excel's limits
_EXACT = 10**15  # Excel keeps 15 digits, so a longer id has to be text
_PLAIN = 10**11  # from here on, it would show a number as 1.2E+11
#: In a part, a moment is [kind, ISO text]. Kind -> its class and how it is shown.
_MOMENTS: dict[str, tuple[Any, str]] = {
    "datetime": (datetime, "yyyy-mm-dd hh:mm:ss"),
    "date": (date, "yyyy-mm-dd"),
    "time": (time, "hh:mm:ss"),
}
_VISIBLE = SheetVisibleEnum.Visible
_HAS_TEXT = 4


@dataclass(frozen=True)
class SheetDecoder:
    """Turns blocks of a sheet's rows into records, without blank rows and repeated headers."""

    name: str
    header: Header

    def __call__(self, block: Block, wanted: Collection[str] | None) -> RowRecords:
        width = len(self.header.columns)
        rows = [_cells(row, width) if any(cell != "" for cell in row) else [] for row in block.data]
        records = rows_of_cells(self.header, rows, block.line)
        records.sift(self.name, {})
        return records


def _cells(row: list[Any], width: int) -> list[Any]:
    # A sheet has one kind of number, and is a rectangle however ragged its rows.
    cells = [
        int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e19 else cell
        for cell in row
    ]
    while len(cells) > width and cells[-1] == "":
        cells.pop()
    return cells


def open_workbook(stream: Stream, hints: Hints) -> Reader:
    """Open the sheet that was asked for, or else the first with a text column."""
    wanted, chosen = hints.sheet, hints.text_column
    with stream.whole() as file:
        try:
            _check_size(stream.name, file)
            file.seek(0)
            workbook = CalamineWorkbook.from_filelike(file)
            (name, sheet), others = _choose(workbook, wanted, chosen)
        except (CalamineError, zipfile.BadZipFile) as error:
            raise SenticliError(
                f"{stream.name} can't be read as a workbook ({error}).\n"
                "Save it again as xlsx, without a password. If it is a ZIP, name the file itself."
            ) from None
    top = _top(sheet)
    notes = [f"Read the sheet {name}, not {', '.join(others)}: see --sheet."] if others else []
    header, titles = _header(stream.name, top, hints)
    notes += headers.header_notes(header.columns, titles, header.cells is not None)
    above = 0 if titles is None else header.line

    def blocks(start: Position | None, peek: bool) -> Iterator[Block]:
        rows, line = islice(_rows(sheet), above, None), above + 1
        for data in batches(rows):
            yield Block(data, line, done=line + len(data) - 1)
            line += len(data)

    size = sheet.end[0] + 1 if sheet.end else 0
    return Reader("xlsx", SheetDecoder(stream.name, header), blocks, None, size, notes, header)


def _check_size(name: str, file: IO[bytes]) -> None:
    if file.read(2) != b"PK":
        return
    with zipfile.ZipFile(file) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".bin"))]
        if sum(part.file_size for part in parts) > limits.UNPACKED_BYTES:
            raise limits.too_large_unpacked(name)
        for part in parts:
            if "worksheets/" in part.filename and _extent(archive, part) > limits.SHEET_CELLS:
                raise SenticliError(
                    f"A sheet in {name} spans more than the limit of {limits.SHEET_CELLS:,} cells."
                    "\nDelete the stray cells beyond the table, or save the sheet as CSV."
                )


def _extent(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> int:
    with archive.open(part) as sheet:
        match = _DIMENSION.search(sheet.read(4096))
    if not match:
        return 0
    width = sum((letter - 64) * 26**power for power, letter in enumerate(match[1][::-1]))
    return width * int(match[2])


def _choose(
    workbook: CalamineWorkbook, wanted: str | None, chosen: str | None
) -> tuple[tuple[str, Any], list[str]]:
    """Return the first sheet with a text column, and the names of the others that have one."""
    known = workbook.sheet_names
    if wanted is not None:
        matches = [name for name in known if name.strip().lower() == str(wanted).strip().lower()]
        matches += known[int(wanted) :][:1] if str(wanted).isdecimal() else []
        if not matches:
            raise unknown("sheet", str(wanted), known)
        return (matches[0], workbook.get_sheet_by_name(matches[0], load_merged_cells=False)), []
    best, others = None, []
    for sheet in sorted(workbook.sheets_metadata, key=lambda sheet: sheet.visible != _VISIBLE):
        cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
        rank = _rank(_top(cells), chosen)
        if best is None or rank > best[0]:
            best = (rank, sheet.name, cells)
        elif rank == _HAS_TEXT and sheet.visible == _VISIBLE:
            others.append(sheet.name)
    if best is None:
        raise CalamineError("it has no sheets")
    return best[1:], others


def _rank(top: list[list[Any]], chosen: str | None) -> int:
    if (at := headers.find_header(top, chosen)) is None:
        return 1 if any(map(headers.filled, top)) else 0
    cells = headers.filled(top[at])
    if not (
        chosen in cells or any(map(column_names.is_text, cells)) or column_names.is_note(cells)
    ):
        return 2
    return _HAS_TEXT if any(map(headers.filled, top[at + 1 :])) else 3


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """Return a sheet's rows, from its first column that holds anything."""
    return sheet.iter_rows() if sheet.end else iter(())


def _top(sheet: Any) -> list[list[Any]]:
    return [_cells(row, 0) for row in islice(_rows(sheet), 200)]


def _header(name: str, top: list[list[Any]], hints: Hints) -> tuple[Header, list[str] | None]:
    """Return the header, and its titles unless the rows above it are to be read."""
    rows = [row for row in top if headers.filled(row)]
    width = max(map(len, rows), default=1)
    rows = headers.table_rows(rows, width)
    at = headers.find_header(top, hints.text_column)
    if at is None and width > 1 and headers.has_header(rows):
        at = top.index(rows[0])
    if at is None:
        return Header(headers.headless_names(name, rows, width, hints), None), None
    return Header(headers.name_columns(top[at]), top[at], at + 1), headers.titles_above(top, at)


class XlsxWriter(Writer):
    """Every text is a string cell, so none is run, linked or turned into a number."""

    most_records = ROWS - 1

    def encode(self, records: Records, fields: list[CodedColumn]) -> OutputBlock:
        """Return a block's cells as JSON."""
        table = records.columns()
        table |= {field.name: field.spelled(_cell) for field in fields}
        return _part(table, records.counts)

    def assemble(
        self, parts: Callable[[], Iterable[OutputBlock]], header: Titles, file: IO[bytes]
    ) -> None:
        """Write the workbook, a row at a time."""
        if len(header) > COLUMNS:
            raise too_large(f"{len(header):,} columns, only {COLUMNS:,}")
        with TemporaryDirectory(prefix="senticli-", ignore_cleanup_errors=True) as scratch:
            options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
            sheet = _Sheet(xlsxwriter.Workbook(file, options))
            titles = [replace_surrogates(cell_text(title), Counter()) for title in header.values()]
            sheet.add(range(len(header)), titles)
            places = {name: position for position, name in enumerate(header)}
            for part in parts():
                columns = [places[name] for name in part.columns]
                for row in zip(*json.loads(part.data), strict=True):
                    sheet.add(columns, row)
            sheet.close()

    def reread(self, path: Path, columns: list[str], records: int) -> Iterator[OutputBlock]:
        """Yield the first rows of an output as blocks."""
        with CalamineWorkbook.from_path(path) as workbook:
            for batch in batches(
                islice(
                    workbook.get_sheet_by_index(0, load_merged_cells=False).iter_rows(),
                    1,
                    records + 1,
                )
            ):
                yield _part(dict(zip(columns, zip(*batch, strict=True), strict=False)), Counter())


def _part(table: dict[str, Any], counts: Counter[str]) -> OutputBlock:
    cells = [list(map(_cell, column)) for column in table.values()]
    for name, column in zip(table, cells, strict=True):
        for text in (cell for cell in column if type(cell) is str and 2 * len(cell) > CELL_LENGTH):
            if (length := len(text.encode("utf-16-le", "replace")) // 2) > CELL_LENGTH:
                raise too_large(f"the {length:,} characters of a '{name}', only {CELL_LENGTH:,}")
    return OutputBlock(utf8(json.dumps(cells, ensure_ascii=False), counts), list(table))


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
    return cell_text(value)


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    """Write a string cell to an XlsxWriter worksheet, whatever the string holds."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and copy it in unescaped.
        styles = [style] if style else []
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *styles)
    else:
        sheet.write_string(row, column, text, style)


class _Unrounded(float):
    """XlsxWriter formats numbers to 16 digits, and a float can need 17."""

    def __format__(self, specification: str) -> str:
        return float.__repr__(self).upper()


class _Sheet:
    def __init__(self, workbook: xlsxwriter.Workbook) -> None:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # the same bytes on every run
        self._workbook, self._sheet, self._row = workbook, workbook.add_worksheet("labeled"), 0
        self._sheet.freeze_panes(1, 0)
        self._digits = workbook.add_format({"num_format": "0"})
        self._moments = {
            kind: (moment.fromisoformat, workbook.add_format({"num_format": shown}))
            for kind, (moment, shown) in _MOMENTS.items()
        }
        self._widened: set[int] = set()

    def add(self, columns: Iterable[int], cells: Iterable[Any]) -> None:
        sheet, row = self._sheet, self._row
        for column, cell in zip(columns, cells, strict=True):
            kind = type(cell)
            if kind is str and cell:
                write_text(sheet, row, column, cell)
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
        """Widen a column once, or Excel would show ##### for its dates and long numbers."""
        if column not in self._widened:
            self._widened.add(column)
            self._sheet.set_column(column, column, 19)
        return column

    def close(self) -> None:
        try:
            self._workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError of a full disk
