"""Exports as tables of posts, for everything that reads them in one process."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from senticli.exports.columns import SHOWN_AS, find_column
from senticli.exports.export import Export
from senticli.exports.notes import Notes
from senticli.exports.opening import open_exports
from senticli.exports.options import ReadOptions
from senticli.exports.parser import ParsedBlock
from senticli.exports.preview import reading_notes
from senticli.posts import ATTRIBUTES, Posts, extend_columns

#: Names of columns, or a function that picks them from a file's columns.
Columns = Collection[str] | Callable[[list[str]], Iterable[str]]


@dataclass
class PostTable:
    """Posts with what else was asked for. Every list has an item for each post."""

    posts: Posts
    columns: dict[str, list[Any]] = field(default_factory=dict)  # those that any record has
    header: list[str] = field(default_factory=list)  # the names of all columns
    mapping: dict[str, str] = field(default_factory=dict)  # field -> column
    notes: Notes = field(default_factory=Notes)
    block: ParsedBlock | None = None  # where it came from; not in `read_table`

    def __len__(self) -> int:
        return len(self.posts)


def iter_tables(
    sources: Any,
    options: ReadOptions | None = None,
    attributes: Collection[str] = ATTRIBUTES,
    columns: Columns = (),
) -> Iterator[PostTable]:
    """Yield a table for each block, and at least one for each file, in flat memory.

    `sources` are paths, folders, an open Export, a DataFrame, or an iterable of dicts or texts.
    """
    messages: list[str] = []
    exports = (
        [sources]
        if isinstance(sources, Export)
        else open_exports(sources, options or ReadOptions(), messages.append)
    )
    for export in exports:
        messages += reading_notes(export)
        if export.empty:
            messages.append(f"{export.name} holds no data.")
        yield PostTable(Posts([]), {}, export.columns, export.mapping, Notes(messages.copy()))
        messages.clear()
        yield from _tables(export, attributes, columns)
    if messages:
        yield PostTable(Posts([]), notes=Notes(messages))


def _tables(export: Export, attributes: Collection[str], columns: Columns) -> Iterator[PostTable]:
    parser, users = export.parser_for(attributes), export.users(attributes)
    asked = list(columns(export.columns) if callable(columns) else columns)
    found = {name: find_column(name, export.columns) for name in asked}
    wanted = ["id", "thread", "author", *attributes, *(found[name] or name for name in asked)]
    for block in export.blocks():
        parsed = parser.parse(block, wanted)
        cells = {name: parsed.cells(found[name] or name) for name in asked}
        present = {k: v for k, v in cells.items() if found[k] or v.count(None) < len(v)}
        posts = parsed.posts(attributes, users)
        posts.ids, posts.authors = parsed.keys("id"), parsed.keys("author")
        posts.threads = parsed.keys("thread")
        if export.is_merged and "id" in export.mapping:
            _own_ids(posts)
        late = {SHOWN_AS.get(name, name): key for name, key in parsed.late_columns.items()}
        notes = Notes([], parsed.records.counts, parsed.records.rejects)
        yield PostTable(posts, present, export.columns, export.mapping | late, notes, parsed)


def _own_ids(posts: Posts) -> None:
    """In a file of both posts and comments, a post's id lies in the comments' thread column."""
    for row, (own, thread) in enumerate(zip(posts.ids, posts.threads, strict=True)):
        if own is None:
            posts.ids[row], posts.threads[row] = thread, None


def read_table(
    sources: Any,
    options: ReadOptions | None = None,
    attributes: Collection[str] = ATTRIBUTES,
    columns: Columns = (),
) -> PostTable:
    """Read all posts into one table. What only some files have is None for the others."""
    whole = PostTable(Posts([]))
    for table in iter_tables(sources, options, attributes, columns):
        extend_columns(whole.columns, table.columns, len(whole), len(table))
        whole.posts.extend(table.posts)
        whole.header = list(dict.fromkeys(whole.header + table.header))
        whole.mapping = table.mapping | whole.mapping
        whole.notes.add(table.notes)
    return whole
