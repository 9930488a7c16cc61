"""Exports as tables of posts, for everything that reads them in one process."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from senticli.exports.columns import find_column
from senticli.exports.export import Export, open_exports
from senticli.exports.options import ReadOptions
from senticli.exports.quirks import describe
from senticli.exports.records import Records, Reject
from senticli.exports.rows import RowRecords
from senticli.posts import ATTRIBUTES, Posts

#: Names of columns, or a function that picks them from a file's columns.
Columns = Collection[str] | Callable[[list[str]], Iterable[str]]


@dataclass
class Table:
    """Posts with what else was asked for. Every list has an item for each post."""

    posts: Posts
    ids: list[str | None] = field(default_factory=list)
    authors: list[str | None] = field(default_factory=list)
    columns: dict[str, list[Any]] = field(default_factory=dict)  # those that any record has
    header: list[str] = field(default_factory=list)  # the names of all columns
    mapping: dict[str, str] = field(default_factory=dict)  # field -> column
    counts: Counter[str] = field(default_factory=Counter)  # see `quirks`; also "rejects"
    rejects: list[Reject] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # about whole files
    records: Records | None = None  # of one block, with their own fields; not in `read_table`

    def __len__(self) -> int:
        return len(self.posts)

    @property
    def notes(self) -> list[str]:
        """Lines for the user about what was odd."""
        return notes(self.remarks, self.counts, self.rejects)


def notes(remarks: list[str], counts: Counter[str], rejects: list[Reject]) -> list[str]:
    """The same for sums over the tables of `iter_tables`. One reject is enough."""
    lines = [*dict.fromkeys(remarks), *describe(counts)]
    if rejects:
        line, cause, _ = rejects[0]
        more = f" and {counts['rejects'] - 1:,} more" if counts["rejects"] > 1 else ""
        lines.append(f"Skipped line {line:,} ({cause}){more}.")
    return lines


def iter_tables(
    sources: Any,
    options: ReadOptions | None = None,
    attributes: Collection[str] = ATTRIBUTES,
    columns: Columns = (),
) -> Iterator[Table]:
    """A table for each block, and at least one for each file, in flat memory.

    `sources` are paths, folders, an open Export, a DataFrame, or an iterable of dicts or texts.
    """
    remarks: list[str] = []
    exports = (
        [sources]
        if isinstance(sources, Export)
        else open_exports(sources, options or ReadOptions(), remarks.append)
    )
    for export in exports:
        remarks += export.notes + [f"{export.name} holds no data."] * export.empty
        yield Table(
            Posts([]), header=export.columns, mapping=export.mapping, remarks=remarks.copy()
        )
        remarks.clear()
        yield from _tables(export, attributes, columns)
    if remarks:
        yield Table(Posts([]), remarks=remarks)


def _tables(export: Export, attributes: Collection[str], columns: Columns) -> Iterator[Table]:
    parser, users = export.parser, export.users(attributes)
    asked = list(columns(export.columns) if callable(columns) else columns)
    found = {name: find_column(name, export.columns) for name in asked}
    wanted = ["id", "author", *attributes, *(found[name] or name for name in asked)]
    for block in export.blocks():
        records = parser.parse(block, wanted)
        cells = {name: _column(export, records, found[name] or name) for name in asked}
        posts = parser.posts(records, attributes, users)
        late = {name.replace("birthday", "age"): key for name, key in (records.late or {}).items()}
        yield Table(
            posts,
            parser.field(records, "id"),
            parser.field(records, "author"),
            {
                name: values
                for name, values in cells.items()
                if found[name] or values.count(None) < len(values)
            },
            export.columns,
            export.mapping | late,
            records.counts,
            records.rejects,
            records=records,
        )


def _column(export: Export, records: Records, name: str) -> list[Any]:
    cells = records.column(name)
    # A cell too many may have shifted the others. A short row's labels are simply missing.
    if isinstance(records, RowRecords) and records.ragged:
        width, checked = len(records.header.columns), export.parser.cells(records, name)
        for at in records.ragged:
            if any(records.rows[at][width:]):
                cells[at] = checked[at]
    return cells


def read_table(
    sources: Any,
    options: ReadOptions | None = None,
    attributes: Collection[str] = ATTRIBUTES,
    columns: Columns = (),
) -> Table:
    """All of `iter_tables` as one. What only some files have is None for the others."""
    whole = Table(Posts([]))
    for table in iter_tables(sources, options, attributes, columns):
        _extend(whole.posts.attributes, table.posts.attributes, len(whole), len(table))
        _extend(whole.columns, table.columns, len(whole), len(table))
        whole.posts.texts += table.posts.texts
        whole.ids += table.ids
        whole.authors += table.authors
        whole.header = list(dict.fromkeys(whole.header + table.header))
        whole.mapping = table.mapping | whole.mapping
        whole.counts += table.counts
        whole.rejects += table.rejects[: 100 - len(whole.rejects)]
        whole.remarks += table.remarks
    return whole


def _extend(whole: dict[str, list[Any]], part: dict[str, list[Any]], had: int, more: int) -> None:
    for name in list(whole | part):
        if name not in whole:
            whole[name] = [None] * had
        whole[name] += part.get(name) or [None] * more
