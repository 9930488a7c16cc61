"""An export, opened: its format and columns are known, and its blocks are ready to be cut.

users = export.users(attributes)  # None without --users; send it to each worker once
for block in export.blocks():  # cheap, so this can stay in the parent process
    posts = export.parser.parse(block, attributes).posts(attributes, users)
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from senticli import column_names
from senticli.errors import NoPostsError, SenticliError, listing, unknown
from senticli.exports.columns import Layout, find_column, recognize_posts
from senticli.exports.options import ReadOptions
from senticli.exports.parser import Parser
from senticli.exports.sources import as_paths, find_inputs
from senticli.exports.users import Users, UsersFile
from senticli.files import file_checksum
from senticli.formats import (
    Block,
    DelimitedDecoder,
    Hints,
    Position,
    Stream,
    first_records,
    open_objects,
    open_stream,
    position_at,
)
from senticli.posts import ATTRIBUTES


class Export:
    """A file or a table of posts, opened.

    It reads what the file held when it was opened, however much a crawler appends meanwhile.
    """

    path: Path | None  # None for posts in memory
    columns: list[str]  # nested ones as a.b; in JSON, those of the first block
    all_columns: list[str]  # with those of the users table
    size: int | None  # what `Block.done` counts up to; None for a pipe
    empty: bool  # whether it holds neither a record nor a reject

    def __init__(self, source: Any, options: ReadOptions, users: UsersFile | None = None) -> None:
        chosen = options.chosen
        paths = as_paths(source) if not isinstance(source, list | tuple) else None
        self.path = paths[0] if paths else None
        self._stream = stream = Stream(self.path, options.encoding) if self.path else None
        self.name = stream.name if stream else "The table"
        hints = Hints(chosen.get("text"), options.sheet)
        self.reader = reader = open_stream(stream, hints) if stream else open_objects(source)
        self.size = stream.size if stream and reader.encoding else reader.size

        first = first_records(reader)
        sample = first.sample()
        self.columns = list(sample)
        self.empty = not len(first) and not first.rejects
        if not sample and first.rejects:
            line, cause, _ = first.rejects[0]
            raise NoPostsError(f"{self.name} holds no records. Line {line} is {cause}.")
        self._added = options.find_added(self.columns)
        layout = Layout({"text": "text"})
        if sample:
            layout = recognize_posts(self.name, sample, chosen, merged=bool(self._added.file))
        self._users = users or (UsersFile(options) if options.users is not None else None)
        self._joined = self._users.joined_to(layout, chosen) if self._users else {}
        theirs = self._users.columns if self._users else []
        self.all_columns = self.columns + theirs
        for column in filter(None, chosen.values()):
            if sample and not (find_column(column, self.columns) or find_column(column, theirs)):
                raise unknown("column", column, self.all_columns)

        decoder = reader.decoder
        if isinstance(decoder, DelimitedDecoder):
            text = decoder.header.positions.get(layout.columns["text"], 0)
            decoder = replace(decoder, least=text + 1)
        self.parser = Parser(
            decoder,
            layout,
            self.columns,
            options.times,
            self._file_author(layout, options.author),
            frozenset(["author", *self._joined] if self._users else ()),
            self._unsettled(layout, chosen),
            self._added,
        )
        if self._users and not self.empty and "author" not in self.mapping:
            raise SenticliError(
                f"{self.name} has no column of authors to join --users on. "
                f"Name it with --map author=COLUMN.\nColumns: {listing(self.columns)}."
            )

    def _unsettled(self, layout: Layout, chosen: dict[str, str]) -> frozenset[str]:
        if not self.reader.open_keys:
            return frozenset()
        settled = {*layout.columns, *self._joined, *chosen}
        if settled & {"age", "birthday"}:
            settled |= {"age", "birthday"}
        return frozenset([*ATTRIBUTES, "birthday"]) - settled

    def _file_author(self, layout: Layout, given: str | None) -> str | None:
        folded = set(map(column_names.fold_name, self.columns))
        per_author = any(map(folded.issuperset, column_names.FILE_PER_AUTHOR))
        if layout.columns.keys() & {"author", "nickname"} or self._added.file:
            return None
        if self.path and not given and (per_author or self._users):
            return column_names.author_of_file(self.path.name)
        return given

    @cached_property
    def mapping(self) -> dict[str, str]:
        """Field -> column, for text, id, author and the attributes that can be read."""
        columns = {name: f"{column} (users)" for name, column in self._joined.items()}
        columns |= self.parser.layout.columns
        if self.parser.file_author:
            columns["author"] = "(file name)"
        for name, other in (("age", "birthday"), ("author", "nickname")):
            if other in columns:
                columns.setdefault(name, columns[other])
        if self._added.file:
            columns.setdefault("author", self._added.file)
        order = ("text", "id", "author", *ATTRIBUTES)
        return {name: columns[name] for name in order if name in columns}

    def users(self, attributes: Iterable[str] = ()) -> Users | None:
        """Return the table of `--users`. The files of one `open_exports` share one object."""
        if self._users is None:
            return None
        columns = self.parser.layout.columns
        by_name = "nickname" in columns and "author" not in columns
        return self._users.table(
            by_name, [name for name in attributes if name not in column_names.NAMES]
        )

    @property
    def appendable(self) -> bool:
        """Whether a position stays valid when the file grows."""
        return self.reader.newline is not None

    def blocks(self, start: Sequence[int] | None = None) -> Iterator[Block]:
        """Yield all blocks, or those after the one whose `end` was `start`."""
        position = Position(*start) if start else None
        blocks = self.reader.blocks(position, False)
        if not self.appendable:
            blocks = islice(self._numbered(blocks), position.offset if position else 0, None)
        for block in blocks:
            if self._stream and self.reader.size is None:
                is_plain = self.appendable and not self._stream.packed
                block.done = min(self._stream.done, block.end.offset if is_plain else 1 << 62)
            yield block

    def _numbered(self, blocks: Iterator[Block]) -> Iterator[Block]:
        for number, block in enumerate(blocks, 1):
            block.end = Position(number, 0, self._checksum)
            yield block

    @cached_property
    def _checksum(self) -> int:
        stream = self._stream
        return (file_checksum(stream.path, stream.size) or 0) if stream and stream.size else 0

    def unchanged(self, position: Sequence[int]) -> bool:
        """Return whether all up to a block's `end` is still the same. It reads that part."""
        position = Position(*position)
        if self._stream is None or self._stream.size is None:
            return False
        if self.reader.newline is None:
            return position.checksum == self._checksum
        return position == position_at(self._stream.text(), position.offset, self.reader.newline)


def open_exports(
    sources: Any, options: ReadOptions, on_skip: Callable[[str], None] = lambda note: None
) -> Iterator[Export]:
    """Open each file of some paths and folders, or the one table in memory.

    A file that was found in a folder and holds no posts is left out, and `on_skip` is told why.
    """
    users = UsersFile(options) if options.users is not None else None
    if (paths := as_paths(sources)) is None:
        yield Export(sources, options, users)
        return
    tables = [path.resolve() for path in as_paths(options.users) or ()]
    opened, refusal = False, None
    for path in find_inputs(paths):
        if path not in paths and path.resolve() in tables:
            continue
        try:
            export = Export(path, options, users)
        except NoPostsError as error:
            if path in paths:
                raise
            refusal = refusal or error
            on_skip(f"Left out {path}: it has no known text column.")
            continue
        opened = True
        yield export
    if not opened:
        raise refusal or SenticliError("The folder holds no export but the users table.")
