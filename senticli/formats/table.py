"""The table of file formats, through which every file is opened and every output written."""

from dataclasses import dataclass
from itertools import islice
from pkgutil import resolve_name

from senticli.formats.limits import MEGABYTE
from senticli.formats.memory import ObjectRecords
from senticli.formats.records import Hints, Reader, Records
from senticli.formats.rows import RowRecords
from senticli.formats.streams import Stream
from senticli.formats.writer import Writer


@dataclass(frozen=True)
class Format:
    """A file format. Its code is named as "module:object", and imported only when it is used."""

    suffixes: tuple[str, ...]  # of the files that are read from a folder
    reader: str | None = None  # (stream, hints) -> a Reader, or None for a file of another format
    signatures: tuple[bytes, ...] = (b"",)  # how its files may start
    writer: str | None = None  # a subclass of Writer
    output_suffixes: tuple[str, ...] = ()
    labeled_as: str | None = None  # the format of its default output, if it has no writer
    is_text: bool = True  # and so can be gzipped, and piped


#: Files are recognized by content, because suffixes lie: readers are tried in this order. A format
#: without one is told apart by the reader above it. The last reader takes any text.
FORMATS = {
    "xlsx": Format(
        (".xlsx", ".xlsm", ".xls", ".ods"),
        reader="xlsx:open_workbook",
        signatures=(b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
        writer="xlsx_writer:XlsxWriter",
        output_suffixes=(".xlsx",),
        is_text=False,
    ),
    "parquet": Format(
        (".parquet",),
        reader="parquet:open_parquet",
        signatures=(b"PAR1\x15",),
        writer="parquet:ParquetWriter",
        output_suffixes=(".parquet",),
        is_text=False,
    ),
    "sqlite": Format(
        (".db", ".sqlite", ".sqlite3"),
        reader="sqlite:open_database",
        signatures=(b"SQLite format 3\0",),
        labeled_as="csv",
        is_text=False,
    ),
    "jsonl": Format(
        (".jsonl", ".ndjson", ".jl"),
        reader="jsonl:open_json",
        writer="jsonl:JsonlWriter",
        output_suffixes=(".jsonl", ".ndjson", ".json"),
    ),
    "json": Format((".json",), labeled_as="jsonl"),
    "csv": Format(
        (".csv",),
        reader="delimited:open_delimited",
        writer="delimited_writer:DelimitedWriter",
        output_suffixes=(".csv",),
    ),
    "tsv": Format((".tsv",), writer="delimited_writer:DelimitedWriter", output_suffixes=(".tsv",)),
    "text": Format((".txt",), labeled_as="csv"),
}

SUFFIXES = sorted(suffix for format in FORMATS.values() for suffix in format.suffixes)
OUTPUT_FORMATS = {suffix: name for name, one in FORMATS.items() for suffix in one.output_suffixes}


def open_stream(stream: Stream, hints: Hints) -> Reader:
    """Open a file or a pipe with the first reader that takes it."""
    readers = (
        resolve_name(f"{__package__}.{format.reader}")(stream, hints)
        for format in FORMATS.values()
        if format.reader and stream.start.startswith(format.signatures)
    )
    return next(filter(None, readers))


def writer_for(format: str, delimiter: str = ",", packed: bool = False) -> Writer:
    """Return the writer of a format. With `packed`, it compresses with gzip."""
    return resolve_name(f"{__package__}.{FORMATS[format].writer}")(delimiter, packed)


def first_records(reader: Reader) -> Records:
    """Return the first block that has any record, to recognize the columns by."""
    records: Records = ObjectRecords([])
    blocks = reader.blocks(None, True)
    for block in islice(blocks, 8):
        # A short file shows the same columns with or without its last line end.
        if reader.newline and len(block.data) < MEGABYTE and (more := next(blocks, None)):
            block.data += more.data
        if len(records := reader.decoder(block, None)):
            break
    if not len(records) and reader.header:
        empty = RowRecords(reader.header, [], [])
        empty.rejects = records.rejects
        return empty
    return records
