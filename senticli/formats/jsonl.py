"""JSON: a record or a page of posts a line, an array, or a document. It is written as lines."""

import codecs
import gzip
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO, Any

import msgspec

from senticli.cells import cell_text, utf8
from senticli.formats import json_pages, limits
from senticli.formats.blocks import Block, Position, first_newline, line_blocks
from senticli.formats.json_documents import REMARK, Scanner, split_values
from senticli.formats.json_records import UTF8_BOM, JsonRecords, dump_json, load_json
from senticli.formats.records import Hints, Reader, Records, Reject
from senticli.formats.streams import Stream, suffix
from senticli.formats.writer import CodedColumn, OutputBlock, Titles, Writer, interleaved

_START = re.compile(rb'\s*(?:\[\s*)*(?:\{\s*["}]|(?<=[\[\s])\]\s*$)|\s*\[\s*"')
_RECORD_LINE = re.compile(rb'\s*\{\s*".*\}\s*', re.DOTALL)
_ARRAY = re.compile(rb'\s*\[\s*[\[\]{"]')
_REMARKS = re.compile(rb"\A(?:%b\n){1,5}" % REMARK)
_LIST = re.compile(rb':\s*\[\s*\{\s*"')
_LINE_BREAK = re.compile(rb"[\r\n]\s*")
_GZIP_LEVEL = 3  # a tenth larger than the default, and twice as fast
_encode = msgspec.json.Encoder(enc_hook=cell_text).encode


@dataclass(frozen=True)
class JsonDecoder:
    """Parses blocks of JSON values into records, and opens the pages among them."""

    encoding: str = "utf-8"
    newline: bytes | None = None  # None for the values of an array or a document
    shape: json_pages.PostShape | None = (
        None  # of the posts inside each value, if it isn't a post itself
    )
    joined: bool = False  # whether each record brings side tables, as a streamed tweet does

    def __call__(self, block: Block, wanted: Collection[str] | None) -> JsonRecords:
        pieces = self.pieces(block)
        lines = self.lines(pieces)
        if self.shape:
            records, faults = _open_pages(lines, self.shape, block.context or {}, wanted)
        else:
            records = JsonRecords(lines, wanted)
            faults = records.faults
            if block.context:
                records.inherit(block.context)
            if self.joined:
                tweets = records.values()
                records.see_as(
                    [
                        json_pages.with_surroundings(tweet, json_pages.surroundings(tweet))
                        for tweet in tweets
                    ]
                )
        if broken := {at: cause for at, cause in faults.items() if lines[at]}:
            numbers = self._line_numbers(block, pieces)
            records.rejects = [Reject(numbers[at], why, pieces[at]) for at, why in broken.items()]
        return records

    def pieces(self, block: Block) -> list[bytes]:
        """Split a block into its lines or values, with their bytes as they are."""
        if self.newline is None:
            return split_values(block.data)
        return block.data.removesuffix(self.newline).split(self.newline)

    def lines(self, pieces: list[bytes]) -> list[bytes]:
        """Return each piece as one line of JSON in UTF-8."""
        lines = list(map(bytes.strip, pieces))
        if self.encoding != "utf-8":
            lines = [_as_utf8(line.decode(self.encoding, "surrogateescape")) for line in lines]
        if self.newline is None and lines:
            if b"\n" in (joined := b"\0".join(lines)) or b"\r" in joined:
                lines = list(map(_on_one_line, lines))
            if lines[0].startswith(b'"'):
                lines = [b'{"text": %b}' % line if line[:1] == b'"' else line for line in lines]
        return lines

    def _line_numbers(self, block: Block, pieces: list[bytes]) -> list[int]:
        if self.newline:
            return list(range(block.line, block.line + len(pieces)))
        numbers, line, at = [], block.line, 0
        for piece in pieces:
            start = block.data.find(piece, at)
            numbers.append(line + block.data.count(b"\n", at, start))
            line, at = numbers[-1] + piece.count(b"\n"), start + len(piece)
        return numbers


def _on_one_line(value: bytes) -> bytes:
    try:
        return msgspec.json.format(value, indent=0)
    except (ValueError, RecursionError):
        return _LINE_BREAK.sub(b"", value)


def _as_utf8(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _open_pages(
    lines: list[bytes],
    shape: json_pages.PostShape,
    around: dict[str, Any],
    wanted: Collection[str] | None,
) -> tuple[JsonRecords, dict[int, str]]:
    found: list[dict[str, Any]] = []
    faults, counts = {}, Counter[str]()
    for at, line in enumerate(lines):
        try:
            page = load_json(line.removeprefix(UTF8_BOM))
        except ValueError as error:
            faults[at] = str(error)
        else:
            found += json_pages.posts_in([page], shape, around, counts)
    records = JsonRecords(list(map(dump_json, found)), wanted)
    records.counts += counts
    return records, faults


def _is_json(stream: Stream, head: bytes) -> bool:
    head = _REMARKS.sub(b"", head) or head
    lines = [line for line in head[:65536].splitlines()[:20] if line.strip()]
    records = sum(bool(_RECORD_LINE.fullmatch(line)) for line in lines)
    named_so = suffix(stream.path) in (".jsonl", ".ndjson", ".json")
    return named_so or bool(_START.match(head)) or 2 * records > len(lines)


def open_json(stream: Stream, hints: Hints) -> Reader | None:
    """Open a text file if it holds JSON."""
    head, text_column = stream.head, hints.text_column
    if not _is_json(stream, head):
        return None
    newline = first_newline(head)
    if _is_lines(stream, _REMARKS.sub(b"", head), newline):
        lines = line_blocks(stream, newline)
        decoder = _fitted(JsonDecoder(stream.text_encoding, newline), lines, text_column)
        return Reader("jsonl", decoder, lines, newline, encoding=stream.encoding, open_keys=True)

    def values(start: Position | None, peek: bool) -> Iterator[Block]:
        chunks = stream.text(peek)
        if stream.text_encoding != "utf-8":  # half a GBK character can look like a bracket
            chunks = map(_as_utf8, codecs.iterdecode(chunks, stream.encoding, "surrogateescape"))
        return Scanner(stream.name, chunks, text_column).blocks()

    decoder = _fitted(JsonDecoder(), values, text_column)
    return Reader("json", decoder, values, encoding=stream.encoding, open_keys=True)


def _is_lines(stream: Stream, head: bytes, newline: bytes) -> bool:
    if _ARRAY.match(head):
        return False
    lines = [line for line in head.split(newline, 50)[:50] if line.strip()]
    named_so = suffix(stream.path) in (".jsonl", ".ndjson")
    if len(lines) > 1:
        records = [bool(_RECORD_LINE.fullmatch(line)) for line in lines]
        is_indented = lines[0].strip() == b"{"
        return not is_indented and (named_so or records[0] or 2 * sum(records) >= len(lines))
    if len(head) >= limits.MEGABYTE - len(UTF8_BOM) and newline not in head:
        # A very long first line is a record only if another follows.
        chunks = islice(stream.text(peek=True), 1, limits.RECORD_BYTES // limits.MEGABYTE + 1)
        is_flat = named_so and not _LIST.search(head)
        return is_flat or any(newline + b"{" in chunk for chunk in chunks)
    return named_so or (suffix(stream.path) != ".json" and not _LIST.search(head))


def _fitted(decoder: JsonDecoder, blocks: Any, text_column: str | None) -> JsonDecoder:
    """Return the decoder with the shape of the posts in the first values."""
    values = []
    if block := next(blocks(None, True), None):
        for line in decoder.lines(decoder.pieces(block)[:200]):
            with suppress(ValueError):
                values.append(load_json(line.removeprefix(UTF8_BOM)))
    joined = any(isinstance(value, dict) and "includes" in value for value in values)
    return replace(decoder, shape=json_pages.find_shape(values, text_column), joined=joined)


class JsonlWriter(Writer):
    """A JSON record keeps its own bytes, with the new fields before its last brace."""

    direct = True

    def encode(self, records: Records, fields: list[CodedColumn]) -> OutputBlock:
        """Return a block's records as lines, with the new fields."""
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
        return OutputBlock(gzip.compress(data, _GZIP_LEVEL, mtime=0) if self.packed else data)

    def assemble(
        self, parts: Callable[[], Iterable[OutputBlock]], header: Titles, file: IO[bytes]
    ) -> None:
        """Write the blocks end to end."""
        for part in parts():
            file.write(part.data)


def _spell(value: str | float | None) -> bytes:
    return b"%.4f" % value if isinstance(value, float) else _dumped(value, Counter())


def _dumped(value: Any, counts: Counter[str]) -> bytes:
    try:
        return _encode(value)
    except UnicodeEncodeError:  # half a character
        return utf8(json.dumps(value, ensure_ascii=False, default=cell_text), counts)
