"""What an export holds, as the reader understands it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from senticli import column_names
from senticli.attributes import parse_cells, unparsed
from senticli.cells import cell_value, label_text
from senticli.errors import unknown
from senticli.exports.columns import find_column
from senticli.exports.export import Export
from senticli.exports.notes import UNPARSED, Notes
from senticli.exports.tables import PostTable, file_notes, table_tasks, table_workers
from senticli.keys import keys_of
from senticli.posts import ATTRIBUTES, Posts
from senticli.workers import Shared, Workers

_EXAMPLES = 3
_FIRST_POSTS = 5
_MOST_CLASSES = 30  # a column with more values than this holds no classes


@dataclass
class FieldStats:
    """How often a field is filled, and how often it doesn't parse."""

    column: str
    filled: int = 0
    unparsed: int = 0
    unparsed_examples: list[str] = field(default_factory=list)

    def add(self, later: FieldStats) -> None:
        """Add the figures of later records."""
        self.filled += later.filled
        self.unparsed += later.unparsed
        distinct = dict.fromkeys([*self.unparsed_examples, *later.unparsed_examples])
        self.unparsed_examples = list(distinct)[:_EXAMPLES]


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


@dataclass
class _BlockFacts:
    """What one block adds to an inspection."""

    fields: dict[str, FieldStats]
    ids: np.ndarray  # hashes
    texts: np.ndarray
    classes: dict[str, Counter[str]]
    first: Posts
    notes: Notes


def inspect_exports(
    exports: Iterable[Export], labels: Sequence[str] = (), workers: int | None = None
) -> Iterator[Inspection]:
    """Read each export whole. `labels` are columns of classes, if not those of the usual names."""
    with table_workers(Shared(), workers) as pool:
        for export in exports:
            yield _inspect(export, labels, pool)


def _inspect(export: Export, labels: Sequence[str], workers: Workers) -> Inspection:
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
    notes = file_notes(export)
    ids, texts = [keys_of([])], [keys_of([])]
    for _, facts in workers.map(table_tasks(export, ATTRIBUTES, labels, _block_facts)):
        notes.add(facts.notes)
        for name, stats in facts.fields.items():
            found.fields.setdefault(name, FieldStats(stats.column)).add(stats)
        ids.append(facts.ids)
        texts.append(facts.texts)
        for name, counts in facts.classes.items():
            if len(classes[name]) <= _MOST_CLASSES:
                classes[name].update(counts)
        found.first = found.first or facts.first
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


def _block_facts(table: PostTable, shared: Shared) -> _BlockFacts:
    posts = table.posts
    texts = [text.strip() or None for text in posts.texts]
    own = {"text": texts, "id": posts.ids, "thread": posts.threads, "author": posts.authors}
    columns = own | posts.attributes
    fields = {name: FieldStats(column) for name, column in table.mapping.items()}
    for name in fields.keys() & columns.keys():
        fields[name].filled = len(table) - columns[name].count(None)
    for name in (*ATTRIBUTES, "birthday"):
        if (failed := table.notes.counts[UNPARSED + name]) and table.block is not None:
            cells = table.block.raw(name) or []
            examples = list(map(cell_value, unparsed(name, cells, parse_cells(name, cells))))
            fields["age" if name == "birthday" else name].add(FieldStats("", 0, failed, examples))
    classes = {
        name: Counter(filter(None, map(label_text, cells))) for name, cells in table.columns.items()
    }
    hashes = keys_of(filter(None, posts.ids)), keys_of(filter(None, texts))
    return _BlockFacts(fields, *hashes, classes, posts[:_FIRST_POSTS], table.notes)


def _repeats(hashes: list[np.ndarray]) -> int:
    ordered = np.sort(np.concatenate(hashes))
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))
