"""Reading workbooks: xlsx, xls and ods."""

import re
import zipfile
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from senticli import column_names
from senticli.errors import SenticliError, unknown
from senticli.formats import headers, limits
from senticli.formats.blocks import Block, Position, batches, row_blocks
from senticli.formats.records import Hints, Reader
from senticli.formats.rows import Header, RowRecords, rows_of_cells
from senticli.formats.streams import Stream

_DIMENSION = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]+)(\d+)"')
_VISIBLE = SheetVisibleEnum.Visible

#: How likely a sheet is to hold the posts, from least to most.
_BLANK, _NO_HEADER, _NO_TEXT, _NO_ROWS, _HAS_TEXT = range(5)


@dataclass(frozen=True)
class SheetDecoder:
    """Turns blocks of a sheet's rows into records, without blank rows and repeated headers."""

    name: str
    header: Header

    def __call__(self, block: Block, wanted: Collection[str] | None) -> RowRecords:
        width = len(self.header.columns)
        rows = [_cells(row, width) if row.count("") < len(row) else [] for row in block.data]
        records = rows_of_cells(self.header, rows, block.line)
        records.sift(self.name, {})
        return records


def whole_numbers(cells: Iterable[Any]) -> list[Any]:
    """Return cells with each whole number as an integer. A sheet has only floats."""
    return [
        int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e19 else cell
        for cell in cells
    ]


def _cells(row: list[Any], width: int) -> list[Any]:
    """Return a row without the blank cells beyond `width`, which make a sheet a rectangle."""
    cells = whole_numbers(row)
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
        return row_blocks(batches(islice(_rows(sheet), above, None)), above)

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
        if str(wanted).isdecimal() and int(wanted) < len(known):
            matches.append(known[int(wanted)])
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
        return _NO_HEADER if any(map(headers.filled, top)) else _BLANK
    cells = headers.filled(top[at])
    if not (
        chosen in cells or any(map(column_names.is_text, cells)) or column_names.is_note(cells)
    ):
        return _NO_TEXT
    return _HAS_TEXT if any(map(headers.filled, top[at + 1 :])) else _NO_ROWS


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
