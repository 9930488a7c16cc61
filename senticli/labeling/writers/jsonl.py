"""JSON Lines. A JSON record keeps its own bytes, with the new fields before its last brace."""

import gzip
import json
from collections import Counter
from collections.abc import Callable, Iterable
from typing import IO, Any

import msgspec

from senticli.exports.objects import JsonRecords
from senticli.exports.records import Records
from senticli.labeling.writers.cells import as_text, utf8
from senticli.labeling.writers.writer import Field, Header, Part, Writer, interleaved

_GZIP_LEVEL = 3  # a tenth larger than the default, and twice as fast

_encode = msgspec.json.Encoder(enc_hook=as_text).encode


class JsonlWriter(Writer):
    direct = True

    def encode(self, records: Records, fields: list[Field]) -> Part:
        if isinstance(records, JsonRecords):
            lines = records.lines
        else:
            lines = [_dumped(record, records.counts) for record in records.values()]
        pieces: list[Any] = [[line[:-1] for line in lines]]
        for field in fields:
            pieces += [b", %b: " % _spell(field.name), field.spelled(_spell)]
        cells = interleaved(len(lines), [*pieces, b"}\n"])
        # A record without keys takes no comma. It has no text, so it is among the skipped.
        for row in fields[-1].codes.nonzero()[0].tolist():
            if b'"' not in lines[row]:
                cells[row * (len(pieces) + 1) + 1] = pieces[1].removeprefix(b", ")
        data = b"".join(cells)
        # Members of gzip, laid end to end, are one gzip file.
        return Part(gzip.compress(data, _GZIP_LEVEL, mtime=0) if self.packed else data)

    def assemble(
        self, parts: Callable[[], Iterable[Part]], header: Header, file: IO[bytes]
    ) -> None:
        for part in parts():
            file.write(part.data)


def _spell(value: str | float | None) -> bytes:
    return b"%.4f" % value if isinstance(value, float) else _dumped(value, Counter())


def _dumped(value: Any, counts: Counter[str]) -> bytes:
    try:
        return _encode(value)
    except UnicodeEncodeError:  # half a character
        return utf8(json.dumps(value, ensure_ascii=False, default=as_text), counts)
