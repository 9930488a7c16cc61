"""An export, opened: its format and columns are known, and its blocks are ready to be cut.

users = export.users(attributes)  # None without --users; send it to each worker once
for block in export.blocks():  # cheap, so this can stay in the parent process
    posts = export.parser.parse(block, attributes).posts(attributes, users)
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from senticli import column_names
from senticli.attributes import DayOrder
from senticli.errors import NoPostsError, SenticliError, listing, unknown
from senticli.exports.alignment import Aligner
from senticli.exports.columns import (
    KNOWN_FIELDS,
    SHOWN_AS,
    ColumnSample,
    Layout,
    find_column,
    recognize_posts,
)
from senticli.exports.options import ReadOptions
from senticli.exports.parser import ParsedBlock, Parser
from senticli.exports.sources import as_paths
from senticli.exports.users import Users, UsersFile
from senticli.formats import (
    SAMPLED,
    Block,
    Hints,
    Member,
    Position,
    Records,
    Stream,
    first_records,
    open_objects,
    open_stream,
    position_at,
)
from senticli.posts import ATTRIBUTES

#: A column of twarc-csv, which spells out line ends.
_TWARC_CSV = "public_metrics.like_count"


class Export:
    """A file or a table of posts, opened.

    It reads what the file held when it was opened, however much a crawler appends meanwhile.
    """

    path: Path | None  # None for posts in memory
    archive: Path | None  # the ZIP file that it lies in
    columns: list[str]  # nested ones as a.b; in JSON, those of the first block
    sample: ColumnSample  # the first cells of each column
    all_columns: list[str]  # with those of the users table
    size: int | None  # what `Block.done` counts up to; None for a pipe
    empty: bool  # whether it holds neither a record nor a reject

    def __init__(
        self,
        source: Any,
        options: ReadOptions,
        users: UsersFile | None = None,
        member: Member | None = None,
        is_named: bool = True,
    ) -> None:
        """In a source that the user has named, a lone column of prose is taken for the text."""
        chosen = options.chosen
        paths = as_paths(source) if not isinstance(source, list | tuple) else None
        self.path = paths[0] if paths else None
        self._stream = stream = Stream(self.path, options.encoding, member) if self.path else None
        self.archive = Path(member.archive.filename or "") if member else None
        self.name = stream.name if stream else "The table"
        hints = Hints(chosen.get("text"), options.sheet, may_guess=is_named)
        self.reader = reader = open_stream(stream, hints) if stream else open_objects(source)
        self.size = stream.size if stream and reader.encoding else reader.size

        first = first_records(reader)
        self.sample = sample = first.sample()
        self.columns = list(sample)
        self.empty = not len(first) and not first.rejects
        if not sample and first.rejects:
            line, cause, _ = first.rejects[0]
            raise NoPostsError(f"{self.name} holds no records. Line {line} is {cause}.")
        self._added = options.find_added(self.columns)
        self.is_merged = bool(self._added.file)
        layout, aligner = self._recognize(first, chosen, is_named)
        if "text" not in chosen:
            layout.whole_texts += self._whole_text_keys(layout)
        layout.escaped_lines = reader.header is not None and _TWARC_CSV in self.columns
        self._users = users or (UsersFile(options) if options.users is not None else None)
        self._joined = self._users.joined_to(layout, chosen) if self._users else {}
        theirs = self._users.columns if self._users else []
        self.all_columns = self.columns + theirs
        for column in filter(None, chosen.values()):
            if sample and not (find_column(column, self.columns) or find_column(column, theirs)):
                raise unknown("column", column, self.all_columns)

        self.parser = Parser(
            reader.decoder,
            layout,
            self.columns,
            options.times,
            self._file_author(layout, options.author),
            frozenset(["author", *self._joined] if self._users else ()),
            self._unsettled(layout, chosen),
            self._added,
            is_order_open=not DayOrder(sample.get(layout.columns.get("time", ""), [])),
            aligner=aligner,
        )
        if self._users and not self.empty and "author" not in self.mapping:
            raise SenticliError(
                f"{self.name} has no column of authors to join --users on. "
                f"Name it with --map author=COLUMN.\nColumns: {listing(self.columns)}."
            )

    def _recognize(
        self, first: Records, chosen: dict[str, str], may_guess: bool
    ) -> tuple[Layout, Aligner | None]:
        """Return which column is which, and the aligner of a table."""
        if not (sample := self.sample):
            return Layout({"text": "text"}), None
        layout = recognize_posts(self.name, sample, chosen, self.is_merged, may_guess)
        aligner = self._aligner(first, layout.columns["text"])
        draft = Parser(
            self.reader.decoder, layout, self.columns, added=self._added, aligner=aligner
        )
        # Where rows don't fit the header, the values say more once they are in place.
        if (parsed := ParsedBlock(draft, first)).has_moved_cells:
            sample |= {name: parsed.cells(name)[:SAMPLED] for name in sample if "." not in name}
            layout = recognize_posts(self.name, sample, chosen, self.is_merged, may_guess)
        return layout, aligner

    def _whole_text_keys(self, layout: Layout) -> list[str]:
        """Return where a record may have its whole text, though none of the first ones has."""
        keys = (layout.root + key for key in column_names.WHOLE_TEXT_KEYS)
        return [
            key
            for key in keys
            if key not in (layout.columns["text"], *layout.whole_texts)
            and (self.reader.open_keys or key.partition(".")[0] in self.columns)
        ]

    def _unsettled(self, layout: Layout, chosen: dict[str, str]) -> frozenset[str]:
        """Return the fields for which a later record may bring a column."""
        if not self.reader.open_keys:
            return frozenset()
        settled = {*self._joined, *chosen, *({"thread"} - layout.columns.keys())}
        for pair in map(set, SHOWN_AS.items()):  # one of an age and a birthday is enough
            if pair & settled:
                settled |= pair
            elif pair & layout.columns.keys():
                settled |= pair - layout.columns.keys()
        return frozenset(KNOWN_FIELDS) - settled

    def _aligner(self, first: Records, text: str) -> Aligner | None:
        """Return the aligner of a table, or of what `label` may have made of one."""
        header, added = self.reader.header, self._added.names
        columns = header.columns if header else [name for name in self.columns if name not in added]
        is_flat = bool(added) and not any("." in name for name in self.columns)
        if text not in columns or not (header or is_flat):
            return None
        return replace(Aligner.of(columns, first, text, added), is_merged=self.is_merged)

    def parser_for(self, attributes: Collection[str]) -> Parser:
        """Return the parser for these attributes. For times, it may first go through the file."""
        return self._timed_parser if {"time", "age"} & set(attributes) else self.parser

    @cached_property
    def _timed_parser(self) -> Parser:
        """The parser with the order of day and month that the whole column shows."""
        if self.parser.is_order_open:
            return self.parser
        order, can_look_ahead = DayOrder(), self.size is not None
        for block in islice(
            self.reader.blocks(None, not can_look_ahead), None if can_look_ahead else 1
        ):
            order.add(self.parser.parse(block, ["time"]).raw("time") or [])
        return replace(self.parser, times=replace(self.parser.times, order=order.order))

    @property
    def joined_sample(self) -> ColumnSample:
        """The first cells of each field that the users table gives."""
        theirs = self._users.sample if self._users else {}
        return {name: theirs[column] for name, column in self._joined.items()}

    def _file_author(self, layout: Layout, given: str | None) -> str | None:
        """Return the author of all posts, in a file that has no column for authors."""
        folded = set(map(column_names.fold_name, self.columns))
        per_author = any(map(folded.issuperset, column_names.FILE_PER_AUTHOR))
        if layout.columns.keys() & {"author", "nickname"} or self._added.file:
            return None
        if self.path and not given and (per_author or self._users):
            return column_names.author_of_file(self.path.name)
        return given

    @cached_property
    def mapping(self) -> dict[str, str]:
        """Field -> column, for text, id, thread, author and the attributes that can be read."""
        columns = {name: f"{column} (users)" for name, column in self._joined.items()}
        columns |= self.parser.layout.columns
        if self.parser.file_author:
            columns["author"] = "(file name)"
        for other, name in SHOWN_AS.items():
            if other in columns:
                columns.setdefault(name, columns[other])
        if self._added.file:
            columns.setdefault("author", self._added.file)
        order = ("text", "id", "thread", "author", *ATTRIBUTES)
        return {name: columns[name] for name in order if name in columns}

    def users(self, attributes: Iterable[str] = ()) -> Users | None:
        """Return the table of `--users`. The files of one `open_exports` share one object."""
        if self._users is None:
            return None
        columns = self.parser.layout.columns
        by_name = "nickname" in columns and "author" not in columns
        return self._users.table(by_name, [name for name in attributes if name not in KNOWN_FIELDS])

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
        # A database's newest rows may lie in a second file, so their number counts too.
        rows = self.reader.size if self.reader.format == "sqlite" else 0
        return self._stream.checksum + (rows or 0) if self._stream else 0

    def unchanged(self, position: Sequence[int]) -> bool:
        """Return whether all up to a block's `end` is still the same. It reads that part."""
        position = Position(*position)
        if self._stream is None or self._stream.size is None:
            return False
        if self.reader.newline is None:
            return position.checksum == self._checksum
        return position == position_at(self._stream.text(), position.offset, self.reader.newline)
