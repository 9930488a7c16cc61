"""Cutting JSON arrays and documents into blocks without holding them in memory."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

import msgspec

from senticli import column_names
from senticli.errors import SenticliError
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
_MEMBER = re.compile(rb"(%b)\s*:\s*(?=\S)" % STRING)
#: A comma before a key that may be an id, or that holds an object.
_NEXT_MEMBER = re.compile(rb',(?=\s*"(?:[0-9]+"|\w+"\s*:\s*\{))')
_MEMBERS = msgspec.json.Decoder(dict[str, msgspec.Raw])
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


def _long_value_end(data: bytes, at: int) -> int | None:
    """Return `_value_end`, and quickly for a valid value that goes on beyond the data."""
    try:
        msgspec.json.decode(memoryview(data)[at:], type=msgspec.Raw)
    except (ValueError, RecursionError) as error:
        if "truncated" in str(error):
            return None
    return _value_end(data, at)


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


@dataclass(frozen=True)
class Place:
    """Where in a large document the values of a block come from."""

    around: json_pages.Object = field(default_factory=dict)  # what it says outside its posts
    in_list: bool = False  # they are elements of one of its lists
    is_part: bool = False  # they are some of an object's members, in braces of their own


#: The number of a large object -> what its members say of the posts in it.
type Outline = dict[int, json_pages.Object]


class Scanner:
    """Walks UTF-8 JSON, and cuts large arrays and objects into small ones that read the same."""

    def __init__(
        self,
        name: str,
        chunks: Iterator[bytes],
        text_column: str | None,
        outline: Callable[[], Outline],
    ) -> None:
        """`outline` comes from an earlier pass, since an author may follow the posts."""
        self._name, self._chunks, self._text_column = name, chunks, text_column
        self._earlier = outline
        self._outline: Outline = {}
        self._data, self._at, self._line = b"", 0, 1

    def blocks(self) -> Iterator[Block]:
        """Yield the blocks of the whole input."""
        while byte := self._next():
            if byte == b"[":
                self._take(1)
                yield from self._run(Place())
            elif byte in b"]}":
                self._take(1)
            elif self._is_document():
                yield from self._object({}, 0)
            else:
                yield from self._run(Place(), top=True)

    def outline(self) -> Outline:
        """Go through the whole input for what its large objects say of their posts."""
        deque(self.blocks(), 0)
        return self._outline

    def _is_large(self) -> bool:
        return (
            self._next() in (b"{", b"[") and self._length(_WHOLE) is None and self._ahead() > _WHOLE
        )

    def _is_document(self) -> bool:
        """Return whether an object follows that is too large to parse whole, and is no post."""
        if self._next() != b"{" or not self._is_large():
            return False
        data, at = self._data[self._at : self._at + _WHOLE], 1
        for _ in range(200):
            if not (member := _MEMBER.match(data, _skip_gap(data, at))):
                break
            is_text = column_names.is_sure_text(member[1].decode(errors="replace")[1:-1])
            end = _long_value_end(data, member.end())
            if data[member.end()] == ord('"') and (is_text or end is None):
                return False
            at = end or len(data)
        return True

    def _object(self, around: json_pages.Object, depth: int) -> Iterator[Block]:
        """Yield an object's small members in groups, and go down into its large ones."""
        if depth > limits.NESTING // 2:
            raise SenticliError(f"{self._name}, line {self._line:,}: JSON is nested too deeply.")
        number = len(self._outline)
        own = self._outline[number] = {}
        around = around | self._earlier().get(number, {})
        self._take(1)
        while self._next() not in b"]}":
            line, members = self._line, self._guessed_members()
            if members is None:
                key = self._take(self._whole_length())
                if self._is_document() or (self._next() == b"[" and self._is_large()):
                    is_aside = key.strip(b'"').decode(errors="replace") in json_pages.ASIDES
                    inner = self._container(around | own, depth + 1)
                    yield from (block for block in inner if not is_aside)
                    continue
                value = self._take(self._whole_length()) if self._next() else b""
                members = b"%b: %b%b" % (key, value, self._take(self._small_members()))
            part = b"{%b}" % members
            with suppress(ValueError, RecursionError):
                found = _MEMBERS.decode(part)
                names = found.keys() & {*json_pages.SHARED_AUTHORS, "includes"}
                own |= json_pages.surroundings({key: load_json(bytes(found[key])) for key in names})
            yield Block(part, line, context=Place(around | own, is_part=True))
        self._take(1)

    def _guessed_members(self) -> bytes | None:
        """Take a block of an object's members, if one of the first few places cuts cleanly."""
        self._fill(2 * _BLOCK)
        size = min(_BLOCK, self._ahead() // 2)
        for cut in islice(
            _NEXT_MEMBER.finditer(self._data, self._at + size, self._at + 2 * _BLOCK), 8
        ):
            with suppress(ValueError, RecursionError):
                _MEMBERS.decode(b"{%b}" % self._data[self._at : cut.start()])
                return self._take(cut.start() - self._at)
        return None

    def _small_members(self) -> int:
        """Return the length of the members that follow and end within a block."""
        self._fill(_BLOCK)
        data, length = self._data[self._at : self._at + _BLOCK], 0
        while member := _MEMBER.match(data, _skip_gap(data, length)):
            end = _value_end(data, member.end())
            if end is None or end == len(data):
                break
            length = end
        return length

    def _container(self, around: json_pages.Object, depth: int) -> Iterator[Block]:
        if self._next() == b"{":
            return self._object(around, depth)
        self._take(1)
        return self._run(Place(around, in_list=True), depth=depth)

    def _run(self, place: Place, top: bool = False, depth: int = 0) -> Iterator[Block]:
        """Yield the values up to the end of the list or, outside any list, one block of them."""
        while self._next() not in b"]}":
            if not top and self._is_document():
                yield from self._object(place.around, depth + 1)
                continue
            line, length = self._line, self._guessed_length() or self._counted_length(top)
            yield Block(self._take(length), line, context=place)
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
            data = self._data[self._at : self._at + size + 1]
            end = _long_value_end(data, 0)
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
