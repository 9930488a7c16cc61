"""Workbooks: xlsx, and the older xls and ods."""

import re
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from senticli.errors import SenticliError, unknown
from senticli.exports import headers, limits, names
from senticli.exports.blocks import Block, Position, batches
from senticli.exports.records import Reading
from senticli.exports.rows import Header, RowRecords, is_header, suspects
from senticli.exports.streams import Stream

_DIMENSION = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]+)(\d+)"')


@dataclass(frozen=True)
class SheetDecoder:
    name: str
    header: Header

    def __call__(self, block: Block, wanted: Collection[str] | None) -> RowRecords:
        width = len(self.header.columns)
        rows = [_cells(row, width) for row in block.data]
        records = RowRecords(self.header, rows, [])
        for at in sorted(suspects(self.header, rows), reverse=True):
            if not headers.filled(rows[at]) and (width > 1 or rows[at] == [""]):
                records.counts["blank rows"] += 1
            elif is_header(self.header, rows[at], f"{self.name}, row {block.line + at:,}"):
                records.counts["repeated headers"] += 1
            else:
                continue
            del rows[at]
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


def open_workbook(stream: Stream, wanted: str | None, chosen: str | None) -> Reading:
    with stream.whole() as file:
        try:
            _check_size(stream.name, file)
            file.seek(0)
            workbook = CalamineWorkbook.from_filelike(file)
            (name, sheet), others = _choose(workbook, wanted, chosen)
        except (CalamineError, zipfile.BadZipFile) as error:
            raise SenticliError(
                f"{stream.name} can't be read as a workbook ({error}).\n"
                "Unpack it if it is an archive; else save it again as xlsx, without a password."
            ) from None
    top = _top(sheet)
    notes = [f"Read the sheet {name}, not {', '.join(others)}: see --sheet."] * bool(others)
    header, above = _header(stream.name, top, chosen)
    if titles := sum(bool(headers.filled(row)) for row in top[: max(above - 1, 0)]):
        notes.append(headers.titles_note(titles))

    def blocks(start: Position | None, peek: bool) -> Iterator[Block]:
        rows, line = islice(_rows(sheet), above, None), above + 1
        for data in batches(rows):
            yield Block(data, line, done=line + len(data) - 1)
            line += len(data)

    size = sheet.end[0] + 1 if sheet.end else 0
    return Reading("xlsx", SheetDecoder(stream.name, header), blocks, size=size, notes=notes)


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
    """The first sheet with a text column, and the names of the others that have one."""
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


_VISIBLE = SheetVisibleEnum.Visible
_HAS_TEXT = 4


def _rank(top: list[list[Any]], chosen: str | None) -> int:
    if (at := headers.find_header(top, chosen)) is None:
        return 1 if any(map(headers.filled, top)) else 0
    cells = headers.filled(top[at])
    if not (chosen in cells or any(map(names.is_text, cells)) or names.is_note(cells)):
        return 2
    return _HAS_TEXT if any(map(headers.filled, top[at + 1 :])) else 3


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """From the sheet's first row, and its first column that holds anything."""
    return sheet.iter_rows() if sheet.end else iter(())


def _top(sheet: Any) -> list[list[Any]]:
    return [_cells(row, 0) for row in islice(_rows(sheet), 200)]


def _header(name: str, top: list[list[Any]], chosen: str | None) -> tuple[Header, int]:
    """The header, and how many rows come before the records."""
    rows = [row for row in top if headers.filled(row)]
    width = max(map(len, rows), default=1)
    at = headers.find_header(top, chosen)
    if at is None and width > 1 and headers.has_header(rows):
        at = top.index(rows[0])
    if at is None:
        return Header(headers.headless_names(name, rows, width, chosen), None), 0
    return Header(headers.column_names(top[at]), top[at]), at + 1
