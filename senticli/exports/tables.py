"""Exports as tables of posts, a block at a time: in this process, or in workers."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from senticli.exports.columns import SHOWN_AS, find_column
from senticli.exports.export import Export
from senticli.exports.notes import Notes
from senticli.exports.opening import open_exports
from senticli.exports.options import ReadOptions
from senticli.exports.parser import ParsedBlock, Parser
from senticli.exports.preview import reading_notes
from senticli.exports.users import Users
from senticli.formats import Block
from senticli.posts import ATTRIBUTES, Posts, extend_columns
from senticli.workers import Shared, Task, Workers, rare_collections

_WORTH_WORKERS = 32  # blocks, which take as long to read here as with workers that must start
_MOST_WORKERS = 3  # the process that takes in their results keeps up with no more
_LIGHT_BYTES = 100_000  # a block of a small file, which costs more to open than to parse

#: Names of columns, or a function that picks them from a file's columns.
type Columns = Collection[str] | Callable[[list[str]], Iterable[str]]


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
        notes = Notes(messages.copy())
        notes.add(file_notes(export))
        messages.clear()
        yield PostTable(Posts([]), {}, export.columns, export.mapping, notes)
        read, users = _TableReader.of(export, attributes, columns), export.users(attributes)
        yield from (read(block, users) for block in export.blocks())
    if messages:
        yield PostTable(Posts([]), notes=Notes(messages))


def file_notes(export: Export) -> Notes:
    """Return what the user should know of a whole file."""
    messages = list(reading_notes(export))
    if export.empty:
        messages.append(f"{export.name} holds no data.")
    return Notes(messages)


def table_workers(shared: Shared, count: int | None) -> Workers:
    """Return the workers for `table_tasks`."""
    return Workers(shared, count, _WORTH_WORKERS, most=_MOST_WORKERS)


def table_tasks(
    export: Export,
    attributes: Collection[str],
    columns: Columns,
    work: Callable[[PostTable, Any], Any],
) -> Iterator[Task]:
    """Yield a task for each block, tagged with the export. It calls `work(table, shared)`."""
    read, users = _TableReader.of(export, attributes, columns), export.users(attributes)
    for block in export.blocks():
        is_light = isinstance(block.data, bytes) and len(block.data) < _LIGHT_BYTES
        yield Task(partial(_work_on, read, block, work), users, export, is_light)


def _work_on(
    read: _TableReader, block: Block, work: Callable[[PostTable, Any], Any], shared: Shared
) -> Any:
    with rare_collections():
        return work(read(block, shared.users), shared)


@dataclass(frozen=True)
class _TableReader:
    """Makes tables of one export's blocks. It is small, so it travels with each of them."""

    parser: Parser
    attributes: list[str]
    columns: dict[str, str | None]  # as asked for -> as the first block has it
    mapping: dict[str, str]
    mixes_ids: bool  # whether it may hold both posts and comments

    @classmethod
    def of(cls, export: Export, attributes: Collection[str], columns: Columns) -> _TableReader:
        asked = columns(export.columns) if callable(columns) else columns
        found = {name: find_column(name, export.columns) for name in asked}
        mixes_ids = export.is_merged and "id" in export.mapping
        return cls(export.parser_for(attributes), [*attributes], found, export.mapping, mixes_ids)

    def __call__(self, block: Block, users: Users | None) -> PostTable:
        found = self.columns
        asked = {name: column or name for name, column in found.items()}
        wanted = ["id", "thread", "author", *self.attributes, *asked.values()]
        parsed = self.parser.parse(block, wanted)
        cells = {name: parsed.cells(column) for name, column in asked.items()}
        present = {k: v for k, v in cells.items() if found[k] or v.count(None) < len(v)}
        posts = parsed.posts(self.attributes, users)
        posts.ids, posts.authors = parsed.keys("id"), parsed.keys("author")
        posts.threads = parsed.keys("thread")
        if self.mixes_ids:
            _own_ids(posts)
        late = {SHOWN_AS.get(name, name): key for name, key in parsed.late_columns.items()}
        notes = Notes([], parsed.records.counts, parsed.records.rejects)
        return PostTable(posts, present, self.parser.columns, self.mapping | late, notes, parsed)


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
