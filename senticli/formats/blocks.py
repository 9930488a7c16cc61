"""Blocks: pieces of an export that are cheap to cut and to send, and that parse on their own."""

from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from zlib_ng.zlib_ng import crc32  # eight times as fast as the standard one

from senticli.formats import limits
from senticli.formats.streams import Stream

#: Enough posts for batches of equal length, and few enough to keep workers evenly busy.
BLOCK_RECORDS = 4096


class Position(NamedTuple):
    """A place between two blocks. It survives JSON as a list of three numbers."""

    offset: int = 0  # bytes in the formats made of lines; blocks in the others
    lines: int = 0
    checksum: int = 0  # of all that decides the records before this place


@dataclass
class Block:
    """Some thousand records, not parsed yet. Where a block ends depends only on the input."""

    data: Any  # bytes, unless the format is a sheet, Parquet or a table in memory
    line: int  # the number of its first line or row
    end: Position = Position()  # noqa: RUF009 (immutable)
    context: Any = None  # where in a JSON document it lies
    complete: bool = True  # not if the file stops mid-record: to read what it gains, start before
    done: int = 0  # about how much of `Export.size` has been read with this block


#: (buffer, at, no more bytes will come) -> the first end of a record after `at`, if it has one.
RecordEnd = Callable[[bytes, int, bool], int | None]


def first_newline(head: bytes) -> bytes:
    """Return what to split lines at: a line feed, unless the file is from an old Mac."""
    first = head.partition(b"\n")[0]
    is_mac = b"\r" in (first.rstrip(b"\r") if b"\n" in head else first)
    return b"\r" if is_mac and first.count(b'"', 0, first.find(b"\r")) % 2 == 0 else b"\n"


def position_at(chunks: Iterable[bytes], offset: int, newline: bytes) -> Position:
    """Return the position after `offset` bytes, or at the end if there are fewer."""
    position = Position()
    for chunk in chunks:
        position = _after(position, chunk[: offset - position.offset], newline)
        if position.offset == offset:
            break
    return position


def _after(position: Position, data: bytes, newline: bytes) -> Position:
    offset, lines, checksum = position
    # numpy counts four times as fast as bytes.count does.
    lines += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(newline)))
    return Position(offset + len(data), lines, crc32(data, checksum))


def line_blocks(
    stream: Stream, newline: bytes, record_end: RecordEnd | None = None, header_bytes: int = 0
) -> Callable[[Position | None, bool], Iterator[Block]]:
    """Return `Reader.blocks` for a text file. Without `record_end`, each line is a record."""
    line = len(stream.head) // (stream.head.count(newline) + 1)
    size = min(max(line, 8) * BLOCK_RECORDS, 2 * limits.MEGABYTE)
    first = position_at(stream.text(peek=True), header_bytes, newline)
    find_end = record_end or (lambda buffer, at, final: buffer.find(newline, at) + 1 or None)

    def blocks(start: Position | None, peek: bool) -> Iterator[Block]:
        position = start if start and start.offset else first
        chunks = _skip(stream.text(peek), position.offset)
        for data, complete in _pieces(chunks, size, newline, find_end):
            if len(data) > size + limits.RECORD_BYTES and not complete:
                raise limits.record_too_large(stream.name, position.lines + data.count(newline) + 1)
            number, position = position.lines + 1, _after(position, data, newline)
            yield Block(data, number, position, complete=complete)

    return blocks


def _skip(chunks: Iterable[bytes], count: int) -> Iterator[bytes]:
    for chunk in chunks:
        if count < len(chunk):
            yield chunk[count:]
        count = max(0, count - len(chunk))


def _pieces(
    chunks: Iterator[bytes], size: int, newline: bytes, record_end: RecordEnd
) -> Iterator[tuple[bytes, bool]]:
    buffer, ended, most = b"", False, size + limits.RECORD_BYTES
    while buffer or not ended:
        end = None
        if len(buffer) > size:
            end = record_end(buffer[:most], size, ended or len(buffer) > most)
        if end:
            yield buffer[:end], True
            buffer = buffer[end:]
        elif len(buffer) > most:
            yield buffer[: most + 1], False
            return
        elif not ended:
            chunk = next(chunks, None)
            buffer, ended = buffer + (chunk or b""), chunk is None
        else:
            # A crawler may be halfway through the last record, so that gets a block of its own.
            end = record_end(buffer, max(buffer.rfind(newline), 0), False) or 0
            if end:
                yield buffer[:end], True
            if end < len(buffer):
                yield buffer[end:], False
            return


def row_blocks(parts: Iterable[Sized], done: int = 0) -> Iterator[Block]:
    """Yield a block for each batch of rows. The first comes after `done` other rows."""
    for part in parts:
        yield Block(part, done + 1, done=done + len(part))
        done += len(part)


def batches(rows: Iterable[Any]) -> Iterator[list[Any]]:
    """Yield lists of `BLOCK_RECORDS` rows."""
    rows = iter(rows)
    while batch := list(islice(rows, BLOCK_RECORDS)):
        yield batch
