"""File formats: bytes to records and back. Each has a module, and a row in `table`."""

from senticli.formats.archives import Member, is_archive, members_of
from senticli.formats.blocks import Block, Position, position_at
from senticli.formats.memory import by_row, open_objects
from senticli.formats.records import SAMPLED, Decoder, Hints, Records, Reject
from senticli.formats.rows import Header, RowRecords
from senticli.formats.streams import STANDARD_INPUT, Stream, read_text, suffix
from senticli.formats.table import (
    FORMATS,
    OUTPUT_FORMATS,
    SUFFIXES,
    first_records,
    open_stream,
    writer_for,
)
from senticli.formats.writer import (
    DECIMALS,
    CodedColumn,
    OutputBlock,
    Titles,
    UnfitError,
    Writer,
    too_large,
)
