"""Users' files: bytes -> blocks -> records -> posts. Start at `export` or `tables`."""

from senticli.exports.columns import find_column
from senticli.exports.export import Export
from senticli.exports.inspection import Inspection, inspect_exports
from senticli.exports.notes import Notes, describe_counts
from senticli.exports.opening import open_exports
from senticli.exports.options import AddedColumns, ReadOptions
from senticli.exports.parser import Parser
from senticli.exports.preview import filled_attributes, parsing_notes, reading_notes
from senticli.exports.sources import as_paths, find_inputs, input_paths
from senticli.exports.tables import (
    PostTable,
    file_notes,
    iter_tables,
    read_table,
    table_tasks,
    table_workers,
)
from senticli.exports.users import Users
