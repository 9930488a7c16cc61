"""Writing xlsx, in which no text may become a formula, a link or a number."""

import io
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from senticli.pages.elements import Bullets, Element, Grid, Quotes, Section, Table, Text
from senticli.reporting.wording import Wording

_NUMBER_FORMATS = {",": "#,##0", ".1%": "0.0%", "+.1f": "+0.0;-0.0", ".1f": "0.0"}
_NOT_IN_NAMES = str.maketrans(dict.fromkeys("[]:*?/\\'", " "))


@contextmanager
def new_workbook() -> Iterator[tuple[Workbook, io.BytesIO]]:
    """Open a workbook in memory. Its content is whole after the `with` block."""
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as workbook:
        yield workbook, content


def write_row(
    sheet: Worksheet, row: int, cells: Sequence[Any], style: Format | None = None
) -> None:
    """Write texts as strings and numbers as numbers, and leave any other cell blank."""
    for column, cell in enumerate(cells):
        if isinstance(cell, str) and cell:
            _write_text(sheet, row, column, cell.encode(errors="replace").decode(), style)
        elif isinstance(cell, Real) and math.isfinite(cell):
            sheet.write_number(row, column, cell, style)


def _write_text(sheet: Worksheet, row: int, column: int, text: str, style: Format | None) -> None:
    """Write a string cell, whatever the string holds."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and copy it in unescaped.
        styles = [style] if style else []
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *styles)
    else:
        sheet.write_string(row, column, text, style)


def tables_bytes(sections: Sequence[Section], say: Wording) -> bytes:
    """Return a workbook with a sheet for each table, after one with contents and caveats."""
    with new_workbook() as (workbook, content):
        bold = workbook.add_format({"bold": True})
        styles = {k: workbook.add_format({"num_format": v}) for k, v in _NUMBER_FORMATS.items()}
        contents = workbook.add_worksheet(say("contents"))
        contents.set_column(0, 0, 34)
        contents.set_column(1, 1, 100, workbook.add_format({"text_wrap": True}))
        number = 0
        for line, (heading, element) in enumerate(_flattened(sections, "", say)):
            if isinstance(element, Text):
                write_row(contents, line, [heading, element.text])
                continue
            number += 1
            name = "".join(filter(str.isprintable, f"{number} {element.title or heading}"))
            sheet = workbook.add_worksheet(" ".join(name.translate(_NOT_IN_NAMES)[:31].split()))
            write_row(contents, line, [sheet.name, element.title or heading], bold)
            specs = [*element.formats, *[""] * len(element.header)]
            for column in range(len(element.header)):
                sheet.set_column(
                    column, column, 24 if column < element.left else 14, styles.get(specs[column])
                )
            sheet.freeze_panes(1, 0)
            write_row(sheet, 0, element.header, bold)
            for row, cells in enumerate(element.rows, 1):
                write_row(sheet, row, cells)
    return content.getvalue()


def _flattened(
    elements: Sequence[Element], heading: str, say: Wording
) -> Iterator[tuple[str, Table | Text]]:
    for element in elements:
        if isinstance(element, Section | Grid):
            yield from _flattened(element.elements, getattr(element, "title", heading), say)
        elif isinstance(element, Bullets):
            yield from ((heading, Text(item)) for item in element.items)
        elif isinstance(element, Quotes):
            header = [say("text"), say("remark")]
            yield f"{heading} {element.title}", Table(header, element.quotes, left=2)
        elif isinstance(element, Table) or (isinstance(element, Text) and element.style != "note"):
            yield heading, element
