"""Telling a source's format, by its content where it can: suffixes lie."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sized
from itertools import chain, islice
from typing import Any

from senticli.exports.blocks import Block, Position, batches
from senticli.exports.columnar import open_frame, open_parquet
from senticli.exports.delimited import open_delimited
from senticli.exports.jsonl import is_json, open_json
from senticli.exports.limits import MEGABYTE
from senticli.exports.records import ObjectRecords, Reading, Records
from senticli.exports.rows import RowRecords
from senticli.exports.streams import Stream

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_stream(
    stream: Stream, text_column: str | None, sheet: str | None = None, of_users: bool = False
) -> Reading:
    if stream.start.startswith(_WORKBOOKS):
        from senticli.exports.sheets import open_workbook

        return open_workbook(stream, sheet, text_column)
    if stream.start.startswith(b"PAR1\x15"):
        return open_parquet(stream)
    head = next(stream.text(peek=True), b"")
    head = head.removeprefix("\ufeff".encode(stream.text_encoding, "ignore"))
    if is_json(stream, head):
        return open_json(stream, head, text_column)
    return open_delimited(stream, head, text_column, of_users)


def open_objects(source: Any) -> Reading:
    """A DataFrame, a Series, a dict of columns, or any iterable of dicts or texts."""
    if hasattr(source, "iloc"):
        return open_frame(source)
    if isinstance(source, Mapping):
        source = by_row(source)
    size = len(source) if isinstance(source, Sized) else None
    rest = batches(source)
    first = list(islice(rest, 1))

    def blocks(start: Position | None, peek: bool) -> Iterator[Block]:
        done = 0
        for batch in first if peek else chain(first, rest) if size is None else batches(source):
            yield Block(batch, done + 1, done=(done := done + len(batch)))

    return Reading("objects", _decode_objects, blocks, size=size)


def by_row(columns: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _decode_objects(block: Block, wanted: Collection[str] | None) -> ObjectRecords:
    return ObjectRecords(
        [dict(item) if isinstance(item, Mapping) else {"text": item} for item in block.data]
    )


def first_records(reading: Reading) -> Records:
    """The first block that has any record, to recognize the columns by."""
    records: Records = ObjectRecords([])
    blocks = reading.blocks(None, True)
    for block in islice(blocks, 8):
        # A short file shows the same columns with or without its last line end.
        if reading.newline and len(block.data) < MEGABYTE and (more := next(blocks, None)):
            block.data += more.data
        if len(records := reading.decoder(block, None)):
            break
    if not len(records) and (header := getattr(reading.decoder, "header", None)):
        empty = RowRecords(header, [], [])
        empty.rejects = records.rejects
        return empty
    return records
