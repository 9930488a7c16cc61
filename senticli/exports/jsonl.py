"""JSON exports: a record a line, a page of posts a line, an array, or a document."""

import codecs
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import msgspec

from senticli.exports import limits, pages
from senticli.exports.blocks import Block, Position, block_bytes, cut_lines, first_newline, line_end
from senticli.exports.documents import REMARK, Scanner, split_values
from senticli.exports.objects import BOM, JsonRecords, dump, load
from senticli.exports.records import Reading, Reject
from senticli.exports.sources import suffix
from senticli.exports.streams import Stream

_START = re.compile(rb'\s*(?:\[\s*)*(?:\{\s*["}]|(?<=[\[\s])\]\s*$)|\s*\[\s*"')
_RECORD_LINE = re.compile(rb'\s*\{\s*".*\}\s*', re.DOTALL)
_ARRAY = re.compile(rb'\s*\[\s*[\[\]{"]')
_REMARKS = re.compile(rb"\A(?:%b\n){1,5}" % REMARK)
_LIST = re.compile(rb':\s*\[\s*\{\s*"')
_LINE_BREAK = re.compile(rb"[\r\n]\s*")


@dataclass(frozen=True)
class JsonDecoder:
    encoding: str = "utf-8"
    newline: bytes | None = None  # None for the values of an array or a document
    shape: pages.Shape | None = None  # of the posts inside each value, if it isn't a post itself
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
                records.see_as([pages.view(tweet, pages.surroundings(tweet)) for tweet in tweets])
        if broken := {at: cause for at, cause in faults.items() if lines[at]}:
            numbers = self._line_numbers(block, pieces)
            records.rejects = [Reject(numbers[at], why, pieces[at]) for at, why in broken.items()]
        return records

    def pieces(self, block: Block) -> list[bytes]:
        if self.newline is None:
            return split_values(block.data)
        return block.data.removesuffix(self.newline).split(self.newline)

    def lines(self, pieces: list[bytes]) -> list[bytes]:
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
    lines: list[bytes], shape: pages.Shape, around: dict[str, Any], wanted: Collection[str] | None
) -> tuple[JsonRecords, dict[int, str]]:
    found: list[dict[str, Any]] = []
    faults, counts = {}, Counter[str]()
    for at, line in enumerate(lines):
        try:
            page = load(line.removeprefix(BOM))
        except ValueError as error:
            faults[at] = str(error)
        else:
            found += pages.posts_in([page], shape, around, counts)
    records = JsonRecords(list(map(dump, found)), wanted)
    records.counts += counts
    return records, faults


def is_json(stream: Stream, head: bytes) -> bool:
    head = _REMARKS.sub(b"", head) or head
    lines = [line for line in head[:65536].splitlines()[:20] if line.strip()]
    records = sum(bool(_RECORD_LINE.fullmatch(line)) for line in lines)
    named_so = suffix(stream.path) in (".jsonl", ".ndjson", ".json")
    return named_so or bool(_START.match(head)) or 2 * records > len(lines)


def open_json(stream: Stream, head: bytes, text_column: str | None) -> Reading:
    newline = first_newline(head)
    if _is_lines(stream, _REMARKS.sub(b"", head), newline):
        size = block_bytes(head, newline)

        def lines(start: Position | None, peek: bool) -> Iterator[Block]:
            return cut_lines(
                stream.name,
                stream.text(peek),
                start or Position(),
                size=size,
                newline=newline,
                record_end=line_end(newline),
            )

        decoder = _fitted(JsonDecoder(stream.text_encoding, newline), lines, text_column)
        return Reading("jsonl", decoder, lines, newline)

    def values(start: Position | None, peek: bool) -> Iterator[Block]:
        chunks = stream.text(peek)
        if stream.text_encoding != "utf-8":  # half a GBK character can look like a bracket
            chunks = map(_as_utf8, codecs.iterdecode(chunks, stream.encoding, "surrogateescape"))
        return Scanner(stream.name, chunks, text_column).blocks()

    return Reading("json", _fitted(JsonDecoder(), values, text_column), values)


def _is_lines(stream: Stream, head: bytes, newline: bytes) -> bool:
    if _ARRAY.match(head):
        return False
    lines = [line for line in head.split(newline, 50)[:50] if line.strip()]
    named_so = suffix(stream.path) in (".jsonl", ".ndjson")
    if len(lines) > 1:
        records = [bool(_RECORD_LINE.fullmatch(line)) for line in lines]
        is_indented = lines[0].strip() == b"{"
        return not is_indented and (named_so or records[0] or 2 * sum(records) >= len(lines))
    if len(head) >= limits.MEGABYTE - len(BOM) and newline not in head:
        # A very long first line is a record only if another follows.
        chunks = islice(stream.text(peek=True), 1, limits.RECORD_BYTES // limits.MEGABYTE + 1)
        is_flat = named_so and not _LIST.search(head)
        return is_flat or any(newline + b"{" in chunk for chunk in chunks)
    return named_so or (suffix(stream.path) != ".json" and not _LIST.search(head))


def _fitted(decoder: JsonDecoder, blocks: Any, text_column: str | None) -> JsonDecoder:
    """The decoder, told from the first values where their posts are."""
    values = []
    if block := next(blocks(None, True), None):
        for line in decoder.lines(decoder.pieces(block)[:200]):
            with suppress(ValueError):
                values.append(load(line.removeprefix(BOM)))
    joined = any(isinstance(value, dict) and "includes" in value for value in values)
    return replace(decoder, shape=pages.find_shape(values, text_column), joined=joined)
