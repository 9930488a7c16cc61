"""From a block to records, and from records to posts. This is what runs in workers."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from senticli import column_names
from senticli.attributes import COUNTS, TimeContext, ages, parse_cells, unparsed
from senticli.cells import cell_value, post_texts
from senticli.exports.alignment import Alignment, align, former_rows, misfits
from senticli.exports.columns import Layout, find_column, recognize_posts
from senticli.exports.notes import UNPARSED
from senticli.exports.options import AddedColumns
from senticli.formats import Block, Decoder, Records, RowRecords
from senticli.posts import ATTRIBUTES, Posts

if TYPE_CHECKING:
    from senticli.exports.users import Users

#: Field -> the parts of the layout that it is made from, where there is more than itself.
_PARTS = {
    "text": ("text", "title"),
    "author": ("author", "nickname"),
    "time": ("time", "clock"),
    "age": ("age", "birthday"),
}
_PROFILE = re.compile(r"weibo\.(?:com|cn)/+(?:u/|profile/)?(\w+)")
_WHOLE = re.compile(r"""^(?:="(.*)"|'(\d+)|(\d+)\.0)$""")  # as spreadsheets and pandas keep ids


@dataclass(frozen=True)
class Parser:
    """Parses the blocks of one export. It is sent to workers with each block, so it is small."""

    decoder: Decoder
    layout: Layout
    columns: list[str]
    times: TimeContext
    file_author: str | None = None  # the author of all posts, where the file is named after one
    joined: frozenset[str] = frozenset()  # the fields that the users table is asked for
    unsettled: frozenset[str] = frozenset()  # the attributes whose key a later block may bring
    added: AddedColumns = field(default_factory=AddedColumns)

    def parse(self, block: Block, fields: Iterable[str] | None = None) -> "ParsedBlock":
        """Parse a block. Naming the fields that will be asked for makes JSON faster."""
        fields = ["text", *(("id", "author", *ATTRIBUTES) if fields is None else fields)]
        if self.joined:
            fields.append("author")
        if len(fields) > 1:
            fields.append("time")  # for ages, and to tell whether cells are in place
        parts = [part for name in fields for part in _PARTS.get(name, (name,))]
        columns, spares = self.layout.columns, self.layout.spares
        wanted = {columns[part] for part in parts if part in columns}
        wanted.update(spare for part in parts for spare in spares.get(part, ()))
        records = self.decoder(block, wanted.union(set(fields) - set(column_names.NAMES)))
        if isinstance(records, RowRecords):
            records.counts["misfit rows"] = len(misfits(records))
        records.counts["rejects"] = len(records.rejects)
        records.counts["records"] = len(records)
        return ParsedBlock(self, records)


class ParsedBlock:
    """A block's records, from which posts and their fields are taken. Faults are counted there."""

    def __init__(self, parser: Parser, records: Records) -> None:
        self._parser, self.records = parser, records
        self.late_columns: dict[str, str] = {}  # field -> a column that the first block lacked

    def posts(self, attributes: Collection[str] = (), users: "Users | None" = None) -> Posts:
        """Return the texts, and those of `attributes` that the file or `users` has."""
        joined: dict[str, list[Any]] = {}
        if users is not None:
            parts = [part for name in attributes for part in _PARTS.get(name, (name,))]
            wanted = [
                part
                for part in parts
                if part in self._parser.joined or part not in column_names.NAMES
            ]
            joined, matched = users.join(self.keys("author"), wanted)
            self.records.counts["posts joined"] += len(self.records)
            self.records.counts["posts matched"] += matched

        def typed(name: str) -> list[Any] | None:
            return _either(self.typed(name), joined.get(name))

        found = {name: typed(name) for name in attributes}
        if "age" in found and (birthdays := typed("birthday")) is not None:
            times = found["time"] if "time" in found else typed("time")
            from_birthdays = ages(birthdays, times or [None] * len(self.records))
            found["age"] = _either(found["age"], from_birthdays)
        present = {name: column for name, column in found.items() if column is not None}
        return Posts(self.texts(), present)

    def texts(self) -> list[str]:
        """Return each record's text, after its title where it has one."""
        columns = self._parser.layout.columns
        cells = self._with_spare("text", self.records.column(columns["text"]))
        texts = post_texts(cells, self.records.damaged)
        if "title" in columns:
            titles = post_texts(self.records.column(columns["title"]), self.records.damaged)
            texts = [
                text if text.startswith(title) else f"{title}\n{text}".strip()
                for title, text in zip(titles, texts, strict=True)
            ]
        if isinstance(self.records, RowRecords):
            own = self.records.header.columns
            if columns["text"] == own[-1]:  # what follows a delimiter in it is text too
                for at in self.records.ragged:
                    rest = post_texts(self.records.rows[at][len(own) :], self.records.damaged)
                    texts[at] = ",".join([texts[at], *filter(None, rest)])
            if (
                "public_metrics.like_count" in self._parser.columns
            ):  # twarc-csv spells out line ends
                texts = [text.replace("\\n", "\n") for text in texts]
        return texts

    def keys(self, name: str) -> list[str | None]:
        """Return each record's "id" or "author", or None."""
        is_author = name == "author"
        if is_author and name not in self._parser.layout.columns:
            if self._parser.file_author:
                return [self._parser.file_author] * len(self.records)
            name = "nickname"
        cells = self.raw(name)
        keys: list[str | None] = [None] * len(self.records) if cells is None else _keys(cells)
        if is_author and self._parser.added.file and None in keys:
            files = map(str, self.records.column(self._parser.added.file))
            return _either(keys, list(map(column_names.author_of_file, files))) or []
        return keys

    def typed(self, name: str) -> list[Any] | None:
        """Return the typed values of an attribute or a column, or None if there is none."""
        if (cells := self.raw(name)) is None:
            return None
        parsed = parse_cells(name, cells, self._parser.times)
        if None in parsed:
            self.records.counts[UNPARSED + name] += len(unparsed(name, cells, parsed))
        return parsed

    def raw(self, name: str) -> list[Any] | None:
        """Return the cells that `typed` parses."""
        columns = self._parser.layout.columns
        column = (
            columns.get(name)
            if name in column_names.NAMES
            else find_column(name, self._parser.columns)
        )
        if name in self._parser.unsettled:
            column = self._late_layout.get(name)
            self.late_columns |= self._late_layout
        if column is None:
            return None
        cells = self._with_spare(name, self.cells(column))
        if name == "time":
            if "clock" in columns:
                cells = list(map(_at_clock, cells, self.cells(columns["clock"])))
            for at, moment in self._alignment.times.items():
                cells[at] = moment
        elif (
            name in COUNTS[3:]
            and column_names.fold_name(columns.get("text", "")) in column_names.SCRAPED_TEXTS
        ):
            cells = [0 if cell == "" else cell for cell in cells]
        return cells

    @cached_property
    def _late_layout(self) -> dict[str, str]:
        """The fields under new keys: a crawler that is updated goes on in the same file."""
        parser = self._parser
        objects = (column.partition(".")[0] for column in parser.columns)
        if not set(self.records.keys()).difference(parser.columns, objects):
            return {}
        text, taken = parser.layout.columns["text"], parser.layout.columns.values()
        found = recognize_posts("", {text: []} | self.records.sample(), {"text": text}).columns
        return {
            name: column
            for name, column in found.items()
            if name in parser.unsettled and column not in taken
        }

    def cells(self, column: str) -> list[Any]:
        """Return a column's cells, with None for those that belong under another header."""
        cells = self.records.column(column)
        if (rows := self._rows) is not None and column in rows.header.positions:
            position = rows.header.positions[column]
            for at, row in self._alignment.moved.items():
                cells[at] = row[position] if position < len(row) else None
            # A key that comes before the text is as sure as the text itself.
            is_key = column in map(self._parser.layout.columns.get, ("id", "author", "nickname"))
            text = rows.header.positions.get(self._parser.layout.columns.get("text", ""), 0)
            for at, sure in self._alignment.sure.items():
                if position >= sure and not (is_key and position <= text):
                    cells[at] = None
        return cells

    @cached_property
    def _rows(self) -> RowRecords | None:
        if isinstance(self.records, RowRecords):
            return self.records
        parser = self._parser
        return former_rows(self.records, parser.columns, parser.layout.columns, parser.added.names)

    @cached_property
    def _alignment(self) -> Alignment:
        if (rows := self._rows) is None:
            return Alignment()
        found = align(rows, self._parser.layout.columns, self._parser.added.names)
        rows.counts["misfit rows"] = len({*misfits(rows), *found.moved, *found.sure})
        return found

    def _with_spare(self, name: str, cells: list[Any]) -> list[Any]:
        # An empty text is a text, except in a merged table, which is blank under others' columns.
        absent = (None,) if name == "text" and not self._parser.added.file else (None, "")
        for spare in self._parser.layout.spares.get(name, ()):
            if not all(cells):
                pairs = zip(cells, self.cells(spare), strict=True)
                cells = [other if cell in absent else cell for cell, other in pairs]
        return cells


def _either(first: list[Any] | None, second: list[Any] | None) -> list[Any] | None:
    if first is None or second is None:
        return second if first is None else first
    return [other if value is None else value for value, other in zip(first, second, strict=True)]


def _at_clock(day: Any, clock: Any) -> Any:
    moment = parse_cells("time", [day])[0]
    return f"{moment:%Y-%m-%d} {cell_value(clock)}" if moment and cell_value(clock) else day


def _keys(cells: Sequence[Any]) -> list[str | None]:
    """Return ids that compare equal across files: 7, "7", 7.0 and a link to user 7's profile."""
    return [cell if type(cell) is str and cell.isdecimal() else _key(cell) for cell in cells]


def _key(cell: Any) -> str | None:
    if type(cell) is int:
        return str(cell)
    key = cell_value(cell.get("$oid", cell) if isinstance(cell, dict) else cell)
    if not key.isalnum() and (match := _WHOLE.match(key) or _PROFILE.search(key)):
        key = match[match.lastindex or 0]
    return key or None
