"""CSV and TSV, in UTF-8 with the byte order mark that Excel needs to recognize it."""

import codecs
import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import IO, Any

from senticli.exports.blocks import batches
from senticli.exports.dialect import Dialect
from senticli.exports.records import Records
from senticli.exports.rows import RowRecords
from senticli.labeling.writers.cells import NEUTRALIZED, as_text, columns_of, utf8, whole
from senticli.labeling.writers.writer import Field, Header, Part, Writer, interleaved

_FORMULA_STARTS = frozenset("=+-@\t\r")
_NUMBER = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_PLAIN_TYPES = frozenset({int, float, type(None)})  # the csv module spells these as JSON does

csv.field_size_limit(2**31 - 1)


class DelimitedWriter(Writer):
    @property
    def _converting(self) -> bool:
        return self.source_format not in ("csv", "tsv")

    def encode(self, records: Records, fields: list[Field]) -> Part:
        counts, copied = records.counts, self.source_delimiter == self.delimiter
        if copied and not self._converting and isinstance(records, RowRecords):
            columns, text = records.keys(), self._appended(records, fields)
        else:
            table = columns_of(records)
            columns, cells = list(table), list(table.values())
            if self._converting:
                cells = [_neutralized(column, counts) for column in cells]
            added = [field.spelled(_spell) for field in fields]
            text = self._rows(zip(*cells, *added, strict=True))
        # A damaged byte of a UTF-8 table can stay what it was. No other has a place in UTF-8.
        stays = not self._converting and self.source_encoding == "utf-8"
        data = _bytes(text) if stays else utf8(text, counts)
        return Part(data, [*columns, *(field.name for field in fields)])

    def _appended(self, records: RowRecords, fields: list[Field]) -> str:
        """Each row as the user's file has it, padded to the widest, and then the new cells."""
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
        self, parts: Callable[[], Iterable[Part]], header: Header, file: IO[bytes]
    ) -> None:
        titles = [as_text(title) for title in header.values()]
        if self._converting:
            titles = _neutralized(titles, Counter())
        packer = gzip.GzipFile("", "wb", 3, file, mtime=0) if self.packed else nullcontext(file)
        with packer as output:
            output.write(codecs.BOM_UTF8 + whole(self._rows([titles]), Counter()).encode())
            columns = list(header)
            for part in parts():
                output.write(part.data if part.columns == columns else self._moved(part, columns))

    def _moved(self, part: Part, columns: list[str]) -> bytes:
        """The part under the output's columns. In a pipe, those that came too late go last."""
        places = {name: position for position, name in enumerate(part.columns)}
        order = [places.pop(name, -1) for name in columns]
        order += places.values()
        text = io.StringIO(part.data.decode(errors="surrogateescape"), newline="")
        rows = ([*row, ""] for row in csv.reader(text, delimiter=self.delimiter))
        return _bytes(self._rows(map(row.__getitem__, order) for row in rows))

    def reread(self, path: Path, columns: list[str], records: int) -> Iterator[Part]:
        opener: Any = gzip.open if self.packed else open
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            rows = islice(csv.reader(file, delimiter=self.delimiter), 1, records + 1)
            yield from (Part(_bytes(self._rows(batch)), columns) for batch in batches(rows))


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _spell(value: str | float | None) -> str:
    if isinstance(value, float):
        return f"{value:.4f}"
    return _neutralized([value or ""], Counter())[0]


def _neutralized(column: list[Any], counts: Counter[str]) -> list[Any]:
    """The cells, with an apostrophe before each that a spreadsheet would run as a formula."""
    if _PLAIN_TYPES.issuperset(map(type, column)):
        return column
    cells = [cell if type(cell) is str else as_text(cell) for cell in column]
    for row in [row for row, cell in enumerate(cells) if cell[:1] in _FORMULA_STARTS]:
        if not _NUMBER.fullmatch(cells[row]):
            cells[row] = f"'{cells[row]}"
            counts[NEUTRALIZED] += 1
    return cells
