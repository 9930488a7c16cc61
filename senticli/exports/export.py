"""An export, opened: its format and columns are known, and its blocks are ready to be cut.

export = open_export(path, options)
users = export.users(attributes)  # None without --users; send it to each worker once
for block in export.blocks():  # cheap, so this can stay in the parent process
    records = export.parser.parse(block, attributes)
    posts = export.parser.posts(records, attributes, users)
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zlib import crc32

from senticli.attributes.times import zone_named
from senticli.errors import SenticliError, unknown
from senticli.exports import names
from senticli.exports.blocks import Block, Position, position_at
from senticli.exports.columns import Layout, NoPostsError, find_column, listing, recognize_posts
from senticli.exports.delimited import DelimitedDecoder
from senticli.exports.dialect import Dialect
from senticli.exports.formats import first_records, open_objects, open_stream
from senticli.exports.joining import UsersFile
from senticli.exports.options import ReadOptions
from senticli.exports.parser import Parser
from senticli.exports.rows import Header
from senticli.exports.sources import STANDARD_INPUT, as_paths, find_inputs
from senticli.exports.streams import Stream
from senticli.posts import ATTRIBUTES

if TYPE_CHECKING:
    from senticli.exports.users import Users


class Export:
    """It reads what the file held when it was opened, however much a crawler appends meanwhile."""

    #: jsonl, json, csv, tsv, text (one post a line), xlsx, parquet, dataframe or objects
    format: str
    path: Path | None  # None for posts in memory
    encoding: str | None  # None unless the file is text
    columns: list[str]  # nested ones as a.b; in JSON, those of the first block
    all_columns: list[str]  # with those of the users table
    header: Header | None  # of delimited text and sheets
    dialect: Dialect | None  # of delimited text
    size: int | None  # what `Block.done` counts up to; None for a pipe
    empty: bool  # whether it holds neither a record nor a reject
    notes: list[str]  # for the user: title rows, other sheets

    def __init__(self, source: Any, options: ReadOptions, users: UsersFile | None = None) -> None:
        chosen = options.chosen
        paths = as_paths(source) if not isinstance(source, list | tuple) else None
        self.path = paths[0] if paths else None
        self._stream = stream = Stream(self.path, options.encoding) if self.path else None
        self.name = stream.name if stream else "The table"
        self._reading = reading = (
            open_stream(stream, chosen.get("text"), options.sheet)
            if stream
            else open_objects(source)
        )
        self.format, self.notes = reading.format, reading.notes
        is_text = stream and self.format not in ("xlsx", "parquet")
        self.encoding = stream.encoding if stream and is_text else None
        self.size = stream.size if stream and is_text else reading.size
        self.header = getattr(reading.decoder, "header", None)
        self.dialect: Dialect | None = getattr(reading.decoder, "dialect", None)

        first = first_records(reading)
        sample = first.sample()
        self.columns = list(sample)
        self.empty = not len(first) and not first.rejects
        if not sample and first.rejects:
            line, cause, _ = first.rejects[0]
            raise NoPostsError(f"{self.name} holds no records. Line {line} is {cause}.")
        layout = recognize_posts(self.name, sample, chosen) if sample else Layout({"text": "text"})
        self._users = users or (UsersFile(options) if options.users is not None else None)
        self._joined = self._users.joined_to(layout, chosen) if self._users else {}
        theirs = self._users.columns if self._users else []
        self.all_columns = self.columns + theirs
        for column in filter(None, chosen.values()):
            if sample and not (find_column(column, self.columns) or find_column(column, theirs)):
                raise unknown("column", column, self.all_columns)

        decoder = reading.decoder
        if isinstance(decoder, DelimitedDecoder):
            text = decoder.header.positions.get(layout.columns["text"], 0)
            decoder = replace(decoder, least=text + 1)
        self.parser = Parser(
            decoder,
            layout,
            self.columns,
            zone_named(options.timezone),
            self._file_author(layout, options.author),
            frozenset(["author", *self._joined] if self._users else ()),
            self._unsettled(layout, chosen),
        )
        if self._users and not self.empty and "author" not in self.mapping:
            raise SenticliError(
                f"{self.name} has no column of authors to join --users on. "
                f"Name it with --map author=COLUMN.\nColumns: {listing(self.columns)}."
            )

    def _unsettled(self, layout: Layout, chosen: dict[str, str]) -> frozenset[str]:
        if self.format not in ("jsonl", "json", "objects"):
            return frozenset()
        settled = {*layout.columns, *self._joined, *chosen}
        if settled & {"age", "birthday"}:
            settled |= {"age", "birthday"}
        return frozenset([*ATTRIBUTES, "birthday"]) - settled

    def _file_author(self, layout: Layout, given: str | None) -> str | None:
        folded = set(map(names.fold, self.columns))
        per_author = any(map(folded.issuperset, names.FILE_PER_AUTHOR))
        if layout.columns.keys() & {"author", "nickname"} or names.SOURCE_FILE in self.columns:
            return None
        if self.path and not given and (per_author or self._users):
            return names.author_of_file(self.path.name)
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
        if names.SOURCE_FILE in self.columns:
            columns.setdefault("author", names.SOURCE_FILE)
        order = ("text", "id", "author", *ATTRIBUTES)
        return {name: columns[name] for name in order if name in columns}

    def users(self, attributes: Iterable[str] = ()) -> "Users | None":
        """The table of `--users`. The files of one `open_exports` share one object."""
        if self._users is None:
            return None
        columns = self.parser.layout.columns
        by_name = "nickname" in columns and "author" not in columns
        return self._users.table(by_name, [name for name in attributes if name not in names.NAMES])

    @property
    def appendable(self) -> bool:
        """Whether a position stays valid when the file grows."""
        return self._reading.newline is not None

    def blocks(self, start: Sequence[int] | None = None) -> Iterator[Block]:
        """All blocks, or those after the one whose `end` was `start`."""
        position = Position(*start) if start else None
        blocks = self._reading.blocks(position, False)
        if not self.appendable:
            blocks = islice(self._numbered(blocks), position.offset if position else 0, None)
        for block in blocks:
            if self._stream and self._reading.size is None:
                is_plain = self.appendable and not self._stream.packed
                block.done = min(self._stream.done, block.end.offset if is_plain else 1 << 62)
            yield block

    def _numbered(self, blocks: Iterator[Block]) -> Iterator[Block]:
        for number, block in enumerate(blocks, 1):
            block.end = Position(number, 0, self._checksum)
            yield block

    @cached_property
    def _checksum(self) -> int:
        checksum = 0
        if self._stream and self._stream.size is not None:
            with self._stream.path.open("rb") as file:
                while chunk := file.read(1 << 20):
                    checksum = crc32(chunk, checksum)
        return checksum

    def unchanged(self, position: Sequence[int]) -> bool:
        """Whether all that was read up to a block's `end` is still the same. It reads that part."""
        position = Position(*position)
        if self._stream is None or self._stream.size is None:
            return False
        if self._reading.newline is None:
            return position.checksum == self._checksum
        return position == position_at(self._stream.text(), position.offset, self._reading.newline)


def open_export(source: Any, options: ReadOptions | None = None) -> Export:
    """One source: a path, "-", a DataFrame, or an iterable of dicts or texts."""
    if not isinstance(source, list | tuple) and (paths := as_paths(source)):
        if paths[0] != STANDARD_INPUT and paths[0].is_dir():
            raise SenticliError(f"{source} is a folder. Name one file in it.")
        source = find_inputs(paths)[0]
    return Export(source, options or ReadOptions())


def open_exports(
    sources: Any, options: ReadOptions, on_skip: Callable[[str], None] = lambda note: None
) -> Iterator[Export]:
    """Each file of some paths and folders, or the one table in memory.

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
