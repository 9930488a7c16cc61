"""Cutting JSON arrays and documents into blocks without holding them in memory."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from senticli.errors import NoPostsError
from senticli.formats import json_pages, limits
from senticli.formats.blocks import Block
from senticli.formats.json_records import BRACKET, STRING, UTF8_BOM, load_json

_BLOCK = limits.MEGABYTE

#: A smaller document is parsed whole. A larger one is walked key by key, down to its lists.
_WHOLE = 2 * limits.MEGABYTE

#: A line that people put around JSON. It becomes a reject.
REMARK = rb"(?://|#|```)[^\n]*+"

_GAP = re.compile(rb"(?:[\s,:]++|" + UTF8_BOM + rb")*+")
_SCALAR = re.compile(STRING + b"|" + REMARK + rb'|[^\s,:"\[\]{}]++', re.DOTALL)
_OPENING = re.compile(rb"\{\s*" + STRING)
_ELEMENTS = msgspec.json.Decoder(list[msgspec.Raw])


def _skip_gap(data: bytes, at: int) -> int:
    match = _GAP.match(data, at)
    return match.end() if match else at


def _value_end(data: bytes, at: int) -> int | None:
    """Return where the value at `at` ends, by brackets alone: one bad value spoils no other."""
    if data[at] not in b"[{":
        match = _SCALAR.match(data, at)
        return match.end() if match else None
    depth = 0
    while match := BRACKET.match(data, at):
        depth, at = depth + (1 if match[1] in b"[{" else -1), match.end()
        if not depth:
            return at
    return None


def split_values(data: bytes) -> list[bytes]:
    """Return the values in a block, each with its own bytes. The last may be broken."""
    with suppress(ValueError, RecursionError):
        return list(map(bytes, _ELEMENTS.decode(b"[%b]" % data)))
    values, at = [], 0
    while (at := _skip_gap(data, at)) < len(data):
        end = _value_end(data, at) or len(data)
        values.append(data[at:end])
        at = end
    return values


class Scanner:
    """Walks UTF-8 JSON, and yields runs of the values that are posts or hold posts."""

    def __init__(self, name: str, chunks: Iterator[bytes], text_column: str | None) -> None:
        self._name, self._chunks, self._text_column = name, chunks, text_column
        self._data, self._at, self._line = b"", 0, 1

    def blocks(self) -> Iterator[Block]:
        """Yield the blocks of the whole input."""
        while byte := self._next():
            if byte == b"[":
                self._take(1)
                yield from self._run({})
            elif byte in b"]}":
                self._take(1)
            elif byte == b"{" and self._length(_WHOLE) is None and self._ahead() > _WHOLE:
                yield from self._document()
            else:
                yield from self._run({}, top=True)

    def _document(self) -> Iterator[Block]:
        line, blocks = self._line, self._object({}, 0)
        if (first := next(blocks, None)) is None:
            raise NoPostsError(
                f"{self._name}, line {line:,}: this JSON object holds no list of posts.\n"
                "Name the key of their text with --text-column, or save them one a line."
            )
        yield first
        yield from blocks

    def _object(self, around: dict[str, Any], depth: int) -> Iterator[Block]:
        self._take(1)
        while self._next() not in b"]}":
            key = self._take(self._whole_length()).strip(b'"').decode(errors="replace")
            byte = self._next()
            if key in json_pages.SHARED_AUTHORS and byte == b"{":
                with suppress(ValueError):
                    around = around | {key: load_json(self._take(self._whole_length()))}
            elif byte == b"{" and key not in json_pages.ASIDES and depth < 5:
                yield from self._object(around, depth + 1)
            elif byte == b"[":
                self._take(1)
                blocks = self._run(around)
                first = next(blocks, None)
                if first and key not in json_pages.ASIDES and self._holds_posts(first):
                    yield first
                    yield from blocks
                for _ in blocks:
                    pass
            elif byte:
                self._take(self._whole_length())
        self._take(1)

    def _holds_posts(self, block: Block) -> bool:
        values = []
        for data in split_values(block.data)[:200]:
            with suppress(ValueError):
                values.append(load_json(data))
        return json_pages.find_shape([values], self._text_column) is not None

    def _run(self, around: dict[str, Any], top: bool = False) -> Iterator[Block]:
        """Yield the values up to the end of the list or, outside any list, one block of them."""
        while self._next() not in b"]}":
            line, length = self._line, self._guessed_length() or self._counted_length(top)
            yield Block(self._take(length), line, context=around)
            if top:
                return
        self._take(1)

    def _guessed_length(self) -> int | None:
        """Return a block's length by the start that records share, if that cuts cleanly."""
        self._fill(2 * _BLOCK)
        if not (opening := _OPENING.match(self._data, self._at)):
            return None
        cut = self._at + _BLOCK
        for _ in range(4):
            if (cut := self._data.find(opening[0], cut + 1, self._at + 2 * _BLOCK)) < 0:
                break
            run = self._data[self._at : cut].rstrip()
            with suppress(ValueError, RecursionError):
                if run.endswith(b","):
                    _ELEMENTS.decode(b"[%b]" % run[:-1])
                    return len(run) - 1
        return None

    def _counted_length(self, top: bool) -> int:
        length = self._whole_length()
        while length < _BLOCK:
            start = _skip_gap(self._data, self._at + length)
            if self._data[start : start + 1] in (b"[]}" if top else b"]}"):
                break
            end = _value_end(self._data, start)
            if end is None or end >= self._at + 2 * _BLOCK:
                break
            length = end - self._at
        return length

    def _whole_length(self) -> int:
        """Return the bytes in the next value or, if it never ends, in all the rest."""
        length = self._length(limits.RECORD_BYTES)
        if length is None and self._ahead() > limits.RECORD_BYTES:
            raise limits.record_too_large(self._name, self._line)
        return length or self._ahead()

    def _length(self, most: int) -> int | None:
        for size in (4096, _WHOLE, most):
            self._fill(size + 1)
            end = _value_end(self._data[self._at : self._at + size + 1], 0)
            if end and end <= size:
                return end
        return None

    def _ahead(self) -> int:
        return len(self._data) - self._at

    def _fill(self, size: int) -> None:
        while self._ahead() < size and (chunk := next(self._chunks, None)) is not None:
            self._data, self._at = self._data[self._at :] + chunk, 0

    def _take(self, length: int) -> bytes:
        data = self._data[self._at : self._at + length]
        self._at, self._line = self._at + len(data), self._line + data.count(b"\n")
        return data

    def _next(self) -> bytes:
        """Return the first byte of the next key or value, or b"" at the end."""
        while True:
            self._fill(4)
            if not self._take(_skip_gap(self._data, self._at) - self._at):
                return self._data[self._at : self._at + 1]
