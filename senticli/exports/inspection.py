"""What an export holds, as the reader understands it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from senticli import column_names
from senticli.attributes import parse_cells, unparsed
from senticli.cells import cell_value, label_text
from senticli.errors import unknown
from senticli.exports.columns import find_column
from senticli.exports.export import Export
from senticli.exports.notes import UNPARSED, Notes
from senticli.exports.tables import PostTable, iter_tables
from senticli.posts import ATTRIBUTES, Posts

_EXAMPLES = 3
_MOST_CLASSES = 30  # a column with more values than this holds no classes


@dataclass
class FieldStats:
    """How often a field is filled, and how often it doesn't parse."""

    column: str
    filled: int = 0
    unparsed: int = 0
    unparsed_examples: list[str] = field(default_factory=list)


@dataclass
class Inspection:
    """What `senticli inspect` shows of one export."""

    file: str
    format: str
    encoding: str | None
    delimiter: str | None
    columns: list[str]
    fields: dict[str, FieldStats]
    records: int = 0
    rejects: int = 0
    repeated_ids: int = 0  # records whose id an earlier one has
    repeated_texts: int = 0
    classes: dict[str, dict[str, int]] = field(default_factory=dict)  # column -> class -> records
    notes: list[str] = field(default_factory=list)
    first: Posts = field(default_factory=lambda: Posts([]))


def inspect_export(export: Export, labels: Sequence[str] = (), shown: int = 5) -> Inspection:
    """Read the whole export. `labels` are columns of classes, if not those with the usual names."""
    reader = export.reader
    found = Inspection(
        export.name,
        reader.format,
        reader.encoding,
        reader.dialect.delimiter if reader.dialect and len(export.columns) > 1 else None,
        export.columns,
        {name: FieldStats(column) for name, column in export.mapping.items()},
    )
    for label in labels:
        if export.columns and not find_column(label, export.columns):
            raise unknown("column", label, export.columns)
    labels = list(labels) or list(filter(column_names.is_label, export.columns))
    classes = {name: Counter[str]() for name in labels}
    notes = Notes()
    ids, texts = [], []
    for table in iter_tables(export, columns=labels):
        notes.add(table.notes)
        _count_fields(table, found.fields)
        ids.append(_hashes(table.posts.ids))
        texts.append(_hashes(map(str.strip, table.posts.texts)))
        for name, cells in table.columns.items():
            if len(classes[name]) <= _MOST_CLASSES:
                classes[name].update(filter(None, map(label_text, cells)))
        if not found.first:
            found.first = table.posts.take(range(min(shown, len(table))))
    found.records, found.rejects = notes.counts["records"], notes.counts["rejects"]
    found.repeated_ids, found.repeated_texts = _repeats(ids), _repeats(texts)
    found.classes = {
        name: dict(seen.most_common())
        for name, seen in classes.items()
        if 0 < len(seen) <= _MOST_CLASSES
    }
    for key in [key for key in notes.counts if key.startswith(UNPARSED)]:
        del notes.counts[key]  # the fields show these
    found.notes = notes.lines()
    return found


def _count_fields(table: PostTable, fields: dict[str, FieldStats]) -> None:
    texts = [text.strip() or None for text in table.posts.texts]
    columns = {
        "text": texts,
        "id": table.posts.ids,
        "thread": table.posts.threads,
        "author": table.posts.authors,
    } | table.posts.attributes
    for name, column in table.mapping.items():
        fields.setdefault(name, FieldStats(column))
    for name in fields.keys() & columns.keys():
        fields[name].filled += len(table) - columns[name].count(None)
    for name in (*ATTRIBUTES, "birthday"):
        if not (failed := table.notes.counts[UNPARSED + name]) or table.block is None:
            continue
        entry = fields["age" if name == "birthday" else name]
        entry.unparsed += failed
        if len(entry.unparsed_examples) < _EXAMPLES:
            cells = table.block.raw(name) or []
            examples = map(cell_value, unparsed(name, cells, parse_cells(name, cells)))
            distinct = dict.fromkeys([*entry.unparsed_examples, *examples])
            entry.unparsed_examples = list(distinct)[:_EXAMPLES]


def _hashes(values: Iterable[str | None]) -> np.ndarray:
    return np.fromiter(map(hash, filter(None, values)), np.int64)


def _repeats(hashes: list[np.ndarray]) -> int:
    ordered = np.sort(np.concatenate(hashes))
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))
