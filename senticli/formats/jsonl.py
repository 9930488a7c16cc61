"""JSON: a record or a page of posts a line, an array, or a document. It is written as lines."""

import codecs
import gzip
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress, islice
from typing import IO, Any

import msgspec

from senticli.cells import cell_text, utf8
from senticli.formats import json_pages, limits
from senticli.formats.blocks import Block, Position, first_newline, line_blocks
from senticli.formats.json_documents import REMARK, Outline, Place, Scanner, split_values
from senticli.formats.json_records import NO_OBJECT, UTF8_BOM, JsonRecords, dump_json, load_json
from senticli.formats.records import Hints, Reader, Records, Reject
from senticli.formats.streams import Stream, suffix
from senticli.formats.writer import CodedColumn, OutputBlock, Titles, Writer, interleaved

_START = re.compile(rb'\s*(?:\[\s*)*(?:\{\s*["}]|(?<=[\[\s])\]\s*$)|\s*\[\s*"')
_RECORD_LINE = re.compile(rb'\s*\{\s*".*\}\s*', re.DOTALL)
_ARRAY = re.compile(rb'\s*\[\s*[\[\]{"]')
_REMARKS = re.compile(rb"\A(?:%b\n){1,5}" % REMARK)
_LIST = re.compile(rb':\s*\[\s*\{\s*"')
_LINE_BREAK = re.compile(rb"[\r\n]\s*")
_STRAY = "a text without the fields that the posts have"
_GZIP_LEVEL = 3  # a tenth larger than the default, and twice as fast
_encode = msgspec.json.Encoder(enc_hook=cell_text).encode


#: The index of a line, why it or a part of it is a reject, and that part.
Fault = tuple[int, str, bytes | None]


@dataclass(frozen=True)
class JsonDecoder:
    """Parses blocks of JSON values into records, and opens the pages among them."""

    shape: json_pages.PostShape
    encoding: str = "utf-8"
    newline: bytes | None = None  # None for the values of an array or a document
    joined: bool = False  # whether each record brings side tables, as a streamed tweet does

    def __call__(self, block: Block, wanted: Collection[str] | None) -> JsonRecords:
        pieces, place = self.pieces(block), block.context or Place()
        lines = self.lines(pieces)
        records = self._as_posts(lines, place, wanted)
        if records is None:
            records, faults = self._open_pages(lines, place, wanted)
        else:
            faults = [(at, why, None) for at, why in records.faults.items()]
            records.inherit(place.around)
        if self.joined:
            tweets = records.values()
            records.see_as(
                [
                    json_pages.with_surroundings(tweet, json_pages.surroundings(tweet))
                    for tweet in tweets
                ]
            )
        if faults := [fault for fault in faults if lines[fault[0]]]:
            numbers = self._line_numbers(block, pieces)
            records.rejects = [
                Reject(numbers[at], why, data or pieces[at]) for at, why, data in faults
            ]
        return records

    def _as_posts(
        self, lines: list[bytes], place: Place, wanted: Collection[str] | None
    ) -> JsonRecords | None:
        """Return the lines as records, unless some are pages. Most blocks take this quick way."""
        shape = self.shape
        if (shape.paged and not place.in_list) or place.is_part or "includes" in place.around:
            return None
        keys = [*filter(None, [shape.text]), *shape.marks]
        records = JsonRecords(lines.copy(), [*(wanted or ()), *keys])
        if shape.paged:
            return None if any(None in records.column(key) for key in keys) else records
        others = [lines[at] for at, why in records.faults.items() if why == NO_OBJECT]
        if shape.text and None in (texts := records.column(shape.text)):
            others += compress(records.lines, (text is None for text in texts))
        values = (load_json(line.removeprefix(UTF8_BOM).removesuffix(b",")) for line in others)
        return None if any(json_pages.is_page(value, shape.chosen) for value in values) else records

    def _open_pages(
        self, lines: list[bytes], place: Place, wanted: Collection[str] | None
    ) -> tuple[JsonRecords, list[Fault]]:
        shape, found, empty = self.shape, [], 0
        faults: list[Fault] = []
        for at, line in enumerate(lines):
            line = line.removeprefix(UTF8_BOM).removesuffix(b",").strip()
            try:
                value = load_json(line)
            except ValueError as error:
                faults.append((at, str(error), None))
                continue
            is_record = isinstance(value, dict) and not (shape.paged or place.is_part)
            if is_record and not json_pages.is_page(value, shape.chosen):
                page = json_pages.Page([json_pages.with_surroundings(value, place.around)])
            else:
                listed = place.in_list or json_pages.is_own_post(value, shape.chosen)
                page = json_pages.open_page(value, shape, place.around, listed)
            found += [line if post == value else dump_json(post) for post in page.posts]
            faults += [(at, _STRAY, dump_json(stray)) for stray in page.strays]
            if not (page.posts or page.strays or place.is_part or place.in_list):
                if page.has_empty_list:
                    empty += 1
                else:
                    faults.append((at, "a value that holds no post", None))
        records = JsonRecords(found, wanted)
        records.counts["empty pages"] = empty
        return records, faults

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
    except ValueError, RecursionError:
        return _LINE_BREAK.sub(b"", value)


def _as_utf8(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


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
        decoder = _fitted(
            JsonDecoder(json_pages.PostShape(), stream.text_encoding, newline), lines, text_column
        )
        return Reader("jsonl", decoder, lines, newline, encoding=stream.encoding, open_keys=True)

    def scanner(peek: bool, outline: Callable[[], Outline]) -> Scanner:
        chunks = stream.text(peek)
        if stream.text_encoding != "utf-8":  # half a GBK character can look like a bracket
            chunks = map(_as_utf8, codecs.iterdecode(chunks, stream.encoding, "surrogateescape"))
        return Scanner(stream.name, chunks, text_column, outline)

    @cache
    def outline() -> Outline:
        return {} if stream.size is None else scanner(True, dict).outline()  # a pipe is read once

    def values(start: Position | None, peek: bool) -> Iterator[Block]:
        return scanner(peek, outline).blocks()

    decoder = _fitted(JsonDecoder(json_pages.PostShape()), values, text_column)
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
    values: list[Any] = []
    for block in islice(blocks(None, True), 8):
        first = []
        for line in decoder.lines(decoder.pieces(block)[:200]):
            with suppress(ValueError):
                first.append(load_json(line.removeprefix(UTF8_BOM)))
        place = block.context or Place()
        values += [first] if place.in_list else first
        if not place.is_part:  # a large document's first members may be no posts
            break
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
