"""Writing CSV and TSV."""

import codecs
import csv
import gzip
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import IO, Any

from senticli.cells import (
    FORMULA_STARTS,
    NEUTRALIZED,
    cell_text,
    guard_formula,
    replace_surrogates,
    utf8,
)
from senticli.formats.blocks import batches
from senticli.formats.csv_dialect import Dialect
from senticli.formats.records import Records
from senticli.formats.rows import RowRecords
from senticli.formats.writer import CodedColumn, OutputBlock, Titles, Writer, interleaved

_PLAIN_TYPES = frozenset({int, float, type(None)})  # the csv module spells these as JSON does


class DelimitedWriter(Writer):
    """Writes UTF-8 with the byte order mark that Excel needs to recognize it."""

    @property
    def _converting(self) -> bool:
        return self.source_format not in ("csv", "tsv")

    def encode(self, records: Records, fields: list[CodedColumn]) -> OutputBlock:
        """Return a block's rows. Those of a like file stay as they were written."""
        counts, copied = records.counts, self.source_delimiter == self.delimiter
        if copied and not self._converting and isinstance(records, RowRecords):
            columns, text = records.keys(), self._appended(records, fields)
        else:
            table = records.columns()
            columns, cells = list(table), list(table.values())
            if self._converting:
                cells = [_neutralized(column, counts) for column in cells]
            added = [field.spelled(_spell) for field in fields]
            text = self._rows(zip(*cells, *added, strict=True))
        # A damaged byte of a UTF-8 table can stay what it was. No other has a place in UTF-8.
        stays = not self._converting and self.source_encoding == "utf-8"
        data = _bytes(text) if stays else utf8(text, counts)
        return OutputBlock(data, [*columns, *(field.name for field in fields)])

    def _appended(self, records: RowRecords, fields: list[CodedColumn]) -> str:
        """Return each row as it was written, padded to the widest, and the new cells."""
        texts, width = list(records.texts), len(records.keys())
        for row in range(len(texts)) if width > len(records.header.columns) else records.ragged:
            texts[row] += self.delimiter * (width - len(records.rows[row]))
        pieces: list[Any] = [texts]
        for field in fields:
            spell = _spell if field.is_probability else self._quoted
            pieces += [self.delimiter, field.spelled(spell)]
        return "".join(interleaved(len(texts), [*pieces, "\r\n"]))

    def _quoted(self, value: str | None) -> str:
        return Dialect(self.delimiter).write([_spell(value)]) if value else ""

    def _rows(self, rows: Iterable[Iterable[Any]]) -> str:
        text = io.StringIO(newline="")
        csv.writer(text, delimiter=self.delimiter).writerows(rows)
        return text.getvalue()

    def assemble(
        self, parts: Callable[[], Iterable[OutputBlock]], header: Titles, file: IO[bytes]
    ) -> None:
        """Write the header, and all blocks under its columns."""
        titles = [cell_text(title) for title in header.values()]
        if self._converting:
            titles = _neutralized(titles, Counter())
        packer = gzip.GzipFile("", "wb", 3, file, mtime=0) if self.packed else nullcontext(file)
        with packer as output:
            output.write(
                codecs.BOM_UTF8 + replace_surrogates(self._rows([titles]), Counter()).encode()
            )
            columns = list(header)
            for part in parts():
                output.write(part.data if part.columns == columns else self._moved(part, columns))

    def _moved(self, part: OutputBlock, columns: list[str]) -> bytes:
        """Return a block under the output's columns. In a pipe, late ones go last."""
        places = {name: position for position, name in enumerate(part.columns)}
        order = [places.pop(name, -1) for name in columns]
        order += places.values()
        text = io.StringIO(part.data.decode(errors="surrogateescape"), newline="")
        rows = ([*row, ""] for row in csv.reader(text, delimiter=self.delimiter))
        return _bytes(self._rows(map(row.__getitem__, order) for row in rows))

    def reread(self, path: Path, columns: list[str], records: int) -> Iterator[OutputBlock]:
        """Yield the first rows of an output as blocks."""
        opener: Any = gzip.open if self.packed else open
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            rows = islice(csv.reader(file, delimiter=self.delimiter), 1, records + 1)
            yield from (OutputBlock(_bytes(self._rows(batch)), columns) for batch in batches(rows))


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _spell(value: str | float | None) -> str:
    if isinstance(value, float):
        return f"{value:.4f}"
    return guard_formula(value or "")


def _neutralized(column: list[Any], counts: Counter[str]) -> list[Any]:
    """Return the cells with an apostrophe before each that would run as a formula."""
    if _PLAIN_TYPES.issuperset(map(type, column)):
        return column
    cells = [cell if type(cell) is str else cell_text(cell) for cell in column]
    for row in [row for row, cell in enumerate(cells) if cell[:1] in FORMULA_STARTS]:
        if (guarded := guard_formula(cells[row])) != cells[row]:
            cells[row] = guarded
            counts[NEUTRALIZED] += 1
    return cells
