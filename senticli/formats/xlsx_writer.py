"""Writing xlsx. Workers turn cells into XML, and the parent puts them into an empty workbook.

XlsxWriter makes that workbook. It would take several times as long as the labeling to fill it.
"""

import io
import math
import re
import zipfile
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date, datetime, time
from html import escape
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range

from senticli.cells import cell_text, utf8
from senticli.formats.blocks import batches
from senticli.formats.records import Records
from senticli.formats.writer import CodedColumn, OutputBlock, Titles, Writer, interleaved, too_large
from senticli.formats.xlsx import whole_numbers

ROWS, COLUMNS, CELL_LENGTH = 1_048_576, 16_384, 32_767  # Excel's limits
_EXACT = 10**15  # Excel keeps 15 digits, so a longer id has to be text
_PLAIN = 10**11  # from here on, it would show a number as 1.2E+11
_DAY_ZERO = date(1899, 12, 30).toordinal()

#: How a value of each type is shown. A cell names its format by its place here, from 1.
_FORMATS = {int: "0", datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}
_STYLES = {kind: number for number, kind in enumerate(_FORMATS, 1)}

#: What XML can't hold is written as _x000D_, and so is the "_" of a text that looks like that.
_ILLEGAL = "\x00-\x08\x0b-\x1f\ufffe\uffff"
_CODED = re.compile(f"[{_ILLEGAL}]|_(?=x[0-9A-Fa-f]{{4}}[_{_ILLEGAL}])")
_SPECIAL = re.compile(f"[{_ILLEGAL}_&<>]")

#: What follows a cell's address, before and after a plain text or number.
_TEXT, _NUMBER = (' t="inlineStr"><is><t>', "</t></is></c>"), ("><v>", "</v></c>")

#: In a block, these come before each cell and between columns. No cell's XML has them.
_CELL, _COLUMN = "\x00", "\x01"

_SHEET = "xl/worksheets/sheet1.xml"
_MARKUP_BYTES = 48  # the most that a cell's address and its row's tags add to it


class XlsxWriter(Writer):
    """Every text is a string cell, so none is run, linked or turned into a number."""

    most_records = ROWS - 1
    block_version = 2

    def encode(self, records: Records, fields: list[CodedColumn]) -> OutputBlock:
        """Return a block's cells as XML. They get their addresses when the sheet is assembled."""
        table = _xml_columns(records.columns())
        table |= {field.name: _joined(field.spelled(_cell_xml)) for field in fields}
        return _block(table, records.counts)

    def assemble(
        self, parts: Callable[[], Iterable[OutputBlock]], header: Titles, file: IO[bytes]
    ) -> None:
        """Write the workbook, a block at a time."""
        if len(header) > COLUMNS:
            raise too_large(f"{len(header):,} columns, only {COLUMNS:,}")
        titles = _xml_columns({name: [cell_text(title)] for name, title in header.items()})
        top = _block(titles, Counter())
        layout = _Layout({name: place for place, name in enumerate(header)})
        for part in chain([top], parts()):
            layout.measure(part)
        with (
            zipfile.ZipFile(_empty_workbook(layout)) as empty,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as workbook,
        ):
            for member in empty.infolist():
                if member.filename != _SHEET:
                    workbook.writestr(member, empty.read(member))
            start, end = _around_rows(empty.read(_SHEET), layout)
            is_huge = layout.size > zipfile.ZIP64_LIMIT
            with workbook.open(_SHEET, "w", force_zip64=is_huge) as sheet:
                sheet.write(start)
                with ThreadPoolExecutor(1) as packer:  # packs a block while the next is laid out
                    rows = _rows_xml(chain([top], parts()), layout)
                    deque(packer.map(sheet.write, rows, buffersize=2), 0)
                sheet.write(end)

    def reread(self, path: Path, columns: list[str], records: int) -> Iterator[OutputBlock]:
        """Yield the first rows of an output as blocks."""
        with CalamineWorkbook.from_path(path) as workbook:
            sheet = workbook.get_sheet_by_index(0, load_merged_cells=False)
            _, first = sheet.start or (0, 0)  # calamine leaves out the blank columns before it
            for batch in batches(islice(sheet.iter_rows(), 1, records + 1)):
                cells = (whole_numbers(column) for column in zip(*batch, strict=True))
                table = dict(zip(columns[first:], cells, strict=False))
                yield _block(_xml_columns(table), Counter())


def _xml_columns(table: dict[str, Any]) -> dict[str, str]:
    return {name: _column_xml(cells, name) for name, cells in table.items()}


def _column_xml(cells: Sequence[Any], column: str) -> str:
    """Return a column's cells, at once where all are small integers or texts that need no care."""
    kinds = set(map(type, cells))
    if kinds == {int} and min(cells) > -_PLAIN and max(cells) < _PLAIN:
        return _joined(list(map(str, cells)), *_NUMBER)
    if kinds == {str} and _are_plain(cells):
        return _joined(cells, *_TEXT).replace("".join(_TEXT), "/>")
    return _joined([_cell_xml(cell, column) for cell in cells])


def _are_plain(texts: Sequence[str]) -> bool:
    return (
        2 * max(map(len, texts)) <= CELL_LENGTH
        and not _SPECIAL.search(joined := "".join(texts))
        and len(joined) == sum(map(len, map(str.strip, texts)))
    )


def _joined(cells: Sequence[str], before: str = "", after: str = "") -> str:
    start = _CELL + before
    return f"{start}{(after + start).join(cells)}{after}" if cells else ""


def _cell_xml(value: Any, column: str = "label") -> str:
    """Return what follows the address in a cell's XML, as in `<c r="A1"`."""
    if isinstance(value, str):
        return _text_xml(value, column)
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v></c>'
    if isinstance(value, int) and abs(value) < _EXACT:
        style = f' s="{_STYLES[int]}"' if abs(value) >= _PLAIN else ""
        return f"{style}><v>{value:d}</v></c>"
    if isinstance(value, float) and math.isfinite(value):
        return f"><v>{float(value)!r}</v></c>"
    # A cell has no time zone, and Excel miscounts the days of 1900.
    is_moment = isinstance(value, date | time) and not getattr(value, "tzinfo", None)
    if is_moment and getattr(value, "year", 1901) > 1900:
        kind = next(kind for kind in _STYLES if isinstance(value, kind))
        return f' s="{_STYLES[kind]}"><v>{_days(value)!r}</v></c>'
    return _text_xml(cell_text(value), column)


def _text_xml(text: str, column: str) -> str:
    if not text:
        return "/>"
    if 2 * len(text) > CELL_LENGTH:
        length = len(text.encode("utf-16-le", "replace")) // 2
        if length > CELL_LENGTH:
            raise too_large(f"the {length:,} characters of a '{column}', only {CELL_LENGTH:,}")
    if _SPECIAL.search(text):
        text = escape(_CODED.sub(lambda found: f"_x{ord(found[0]):04X}_", text), quote=False)
    space = "" if text == text.strip() else ' xml:space="preserve"'
    return f' t="inlineStr"><is><t{space}>{text}</t></is></c>'


def _days(moment: date | time) -> float:
    """Return a date or a time as Excel counts it."""
    days = moment.toordinal() - _DAY_ZERO if isinstance(moment, date) else 0
    if isinstance(moment, datetime | time):
        seconds = 3600 * moment.hour + 60 * moment.minute + moment.second + moment.microsecond / 1e6
        return days + seconds / 86_400
    return days


def _block(table: dict[str, str], counts: Counter[str]) -> OutputBlock:
    columns = [utf8(cells, counts) for cells in table.values()]
    return OutputBlock(_COLUMN.encode().join(columns), list(table))


def _columns(part: OutputBlock) -> dict[str, bytes]:
    return dict(zip(part.columns, part.data.split(_COLUMN.encode()), strict=True))


@dataclass
class _Layout:
    """What a sheet's XML must say before its first row."""

    places: dict[str, int]  # of the columns
    rows: int = 0
    size: int = 0  # of the rows' XML, at most
    wide: set[int] = field(default_factory=set)  # or Excel shows ##### for dates and long numbers

    def measure(self, part: OutputBlock) -> None:
        columns, styled = _columns(part), f"{_CELL} s=".encode()
        rows = columns[part.columns[0]].count(_CELL.encode())
        self.rows += rows
        self.size += len(part.data) + rows * len(columns) * _MARKUP_BYTES
        self.wide |= {self.places[name] for name, cells in columns.items() if styled in cells}


def _empty_workbook(layout: _Layout) -> io.BytesIO:
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # the same bytes on every run
        sheet = workbook.add_worksheet("labeled")
        sheet.freeze_panes(1, 0)
        for place in layout.wide:
            sheet.set_column(place, place, 19)
        # A workbook keeps the formats that its cells use, and numbers them in that order.
        for place, shown in enumerate(_FORMATS.values()):
            sheet.write_blank(0, place, None, workbook.add_format({"num_format": shown}))
    return content


def _around_rows(empty_sheet: bytes, layout: _Layout) -> tuple[bytes, bytes]:
    """Return the XML that comes before a sheet's rows, and that which comes after them."""
    start, end = re.split(rb"<row .*</row>", empty_sheet)
    extent = xl_range(0, 0, layout.rows - 1, len(layout.places) - 1)
    return re.sub(rb'(?<=<dimension ref=")[^"]+', extent.encode(), start), end


def _rows_xml(parts: Iterable[OutputBlock], layout: _Layout) -> Iterator[bytes]:
    first = 1
    for part in parts:
        columns = {
            layout.places[name]: cells.split(_CELL.encode())[1:]
            for name, cells in _columns(part).items()
        }
        count = len(next(iter(columns.values())))
        numbers = [b'%d"' % number for number in range(first, first + count)]
        pieces: list[Any] = [b'<row r="', numbers, b">"]
        for place in sorted(columns):
            pieces += [f'<c r="{xl_col_to_name(place)}'.encode(), numbers, columns[place]]
        yield b"".join(interleaved(count, [*pieces, b"</row>"]))
        first += count
