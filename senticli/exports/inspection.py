"""What an export holds, as the reader understands it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from senticli.attributes.cells import written
from senticli.attributes.values import parse, unparsed
from senticli.errors import unknown
from senticli.exports import names
from senticli.exports.columns import find_column
from senticli.exports.export import Export
from senticli.exports.quirks import UNPARSED
from senticli.exports.records import Reject
from senticli.exports.tables import Table, iter_tables, notes
from senticli.posts import ATTRIBUTES, Posts

_EXAMPLES = 3
_MOST_CLASSES = 30  # a column with more values than this holds no classes


@dataclass
class Field:
    column: str
    filled: int = 0
    unparsed: int = 0
    unparsed_examples: list[str] = field(default_factory=list)


@dataclass
class Inspection:
    file: str
    format: str
    encoding: str | None
    delimiter: str | None
    columns: list[str]
    fields: dict[str, Field]
    records: int = 0
    rejects: int = 0
    repeated_ids: int = 0  # records whose id an earlier one has
    repeated_texts: int = 0
    classes: dict[str, dict[str, int]] = field(default_factory=dict)  # column -> class -> records
    notes: list[str] = field(default_factory=list)
    first: Posts = field(default_factory=lambda: Posts([]))


def inspect(export: Export, labels: Sequence[str] = (), shown: int = 5) -> Inspection:
    """Read the whole export. `labels` are columns of classes, if not those with the usual names."""
    is_table = export.dialect and len(export.columns) > 1
    found = Inspection(
        export.name,
        export.format,
        export.encoding,
        export.dialect.delimiter if export.dialect and is_table else None,
        export.columns,
        {name: Field(column) for name, column in export.mapping.items()},
    )
    for label in labels:
        if export.columns and not find_column(label, export.columns):
            raise unknown("column", label, export.columns)
    labels = list(labels) or list(filter(names.is_label, export.columns))
    classes = {name: Counter[str]() for name in labels}
    counts, remarks, rejects = Counter[str](), list[str](), list[Reject]()
    ids, texts = [], []
    for table in iter_tables(export, columns=labels):
        counts += table.counts
        remarks += table.remarks
        rejects = rejects or table.rejects
        _count_fields(export, table, found.fields)
        ids.append(_hashes(table.ids))
        texts.append(_hashes(map(str.strip, table.posts.texts)))
        for name, cells in table.columns.items():
            if len(classes[name]) <= _MOST_CLASSES:
                classes[name].update(filter(None, map(_class, cells)))
        if not found.first:
            found.first = table.posts.take(range(min(shown, len(table))))
    found.records, found.rejects = counts["records"], counts["rejects"]
    found.repeated_ids, found.repeated_texts = _repeats(ids), _repeats(texts)
    found.classes = {
        name: dict(seen.most_common())
        for name, seen in classes.items()
        if 0 < len(seen) <= _MOST_CLASSES
    }
    told = Counter({key: count for key, count in counts.items() if not key.startswith(UNPARSED)})
    found.notes = notes(remarks, told, rejects)
    return found


def _count_fields(export: Export, table: Table, fields: dict[str, Field]) -> None:
    texts = [text.strip() or None for text in table.posts.texts]
    columns = {"text": texts, "id": table.ids, "author": table.authors} | table.posts.attributes
    for name, column in table.mapping.items():
        fields.setdefault(name, Field(column))
    for name in fields.keys() & columns.keys():
        fields[name].filled += len(table) - columns[name].count(None)
    for name in (*ATTRIBUTES, "birthday"):
        if not (failed := table.counts[UNPARSED + name]) or table.records is None:
            continue
        entry = fields["age" if name == "birthday" else name]
        entry.unparsed += failed
        if len(entry.unparsed_examples) < _EXAMPLES:
            cells = export.parser.raw(table.records, name) or []
            examples = map(written, unparsed(name, cells, parse(name, cells)))
            distinct = dict.fromkeys([*entry.unparsed_examples, *examples])
            entry.unparsed_examples = list(distinct)[:_EXAMPLES]


def _class(cell: Any) -> str:
    # Unlike in an attribute, "none" and 其他 are values here.
    if cell is None or cell != cell:
        return ""
    return str(cell).strip().removesuffix(".0")


def _hashes(values: Iterable[str | None]) -> np.ndarray:
    return np.fromiter(map(hash, filter(None, values)), np.int64)


def _repeats(hashes: list[np.ndarray]) -> int:
    ordered = np.sort(np.concatenate(hashes))
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))
