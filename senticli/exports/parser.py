"""From a block to records, and from records to posts. This is what runs in workers."""

import re
from bisect import bisect
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from senticli import column_names
from senticli.attributes import (
    COUNTS,
    DayOrder,
    TimeContext,
    ages,
    needs_crawl_time,
    parse_cells,
    region_after_time,
    unparsed,
)
from senticli.cell_kinds import DATE, kind_of
from senticli.cells import are_decimal, cell_value, post_texts
from senticli.exports.alignment import Aligner, Placement, former_rows, misfits
from senticli.exports.columns import KNOWN_FIELDS, Layout, find_column, other_texts, recognize_posts
from senticli.exports.notes import PARTIAL_TIMES, UNPARSED
from senticli.exports.options import AddedColumns
from senticli.exports.texts import whole_texts
from senticli.formats import Block, Decoder, Records, RowRecords
from senticli.posts import Posts

if TYPE_CHECKING:
    from senticli.exports.users import Users

#: Field -> the parts of the layout that it is made from, where there is more than itself.
_PARTS = {
    "text": ("text", "title", "bare title"),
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
    times: TimeContext = field(default_factory=TimeContext)
    file_author: str | None = None  # the author of all posts, where the file is named after one
    joined: frozenset[str] = frozenset()  # the fields that the users table is asked for
    unsettled: frozenset[str] = frozenset()  # the fields whose key a later block may bring
    added: AddedColumns = field(default_factory=AddedColumns)
    is_order_open: bool = False  # whether each block is left to settle the order of day and month
    aligner: Aligner | None = None  # of a table, and of what `label` made from one

    @property
    def objects(self) -> set[str]:
        """The keys whose objects may gain a field: a post's wrapper, and its author."""
        inner = {name[:end] for name in self.columns for end in _dots(name)}
        root = self.layout.root
        return {
            name
            for name in inner
            if f"{name}." == root or column_names.is_known(name.removeprefix(root))
        }

    def parse(self, block: Block, fields: Iterable[str] | None = None) -> ParsedBlock:
        """Parse a block. Naming the fields that will be asked for makes JSON faster."""
        fields = ["text", *(KNOWN_FIELDS if fields is None else fields)]
        if self.joined:
            fields.append("author")
        if "age" in fields:
            fields.append("time")
        parts = [part for name in fields for part in _PARTS.get(name, (name,))]
        columns, spares = self.layout.columns, self.layout.spares
        wanted = {columns[part] for part in parts if part in columns}
        wanted.update(spare for part in parts for spare in spares.get(part, ()))
        for name in (*self.layout.whole_texts, *self.layout.retweeted_texts):
            wanted.add(name if name in self.columns else name.partition(".")[0])
        wanted.update(dict(self.aligner.guards) if self.aligner else ())
        if len(fields) > 1 and self.unsettled:
            wanted |= self.objects
        records = self.decoder(block, wanted.union(set(fields) - set(KNOWN_FIELDS)))
        parsed = ParsedBlock(self, records)
        records.counts["rejects"] = len(records.rejects)
        records.counts["records"] = len(records)
        return parsed


class ParsedBlock:
    """A block's records, from which posts and their fields are taken. Faults are counted there."""

    def __init__(self, parser: Parser, records: Records) -> None:
        self._parser, self.records = parser, records
        self.late_columns: dict[str, str] = {}  # field -> a column that the first block lacked
        self._placed: dict[int, tuple[list[Any], Placement]] = {}  # the rows that don't fit
        self._positions: dict[str, int] = {}
        if aligner := parser.aligner:
            if isinstance(records, RowRecords):
                self._align(aligner, records)
            elif rows := former_rows(records, parser.columns, aligner, parser.added.names):
                self._align(aligner, rows)

    def _align(self, aligner: Aligner, rows: RowRecords) -> None:
        """Place the cells of the rows that don't fit, and reject those without a known text."""
        placements = aligner.align(rows, self._parser.added.names)
        lost = [at for at, placement in placements.items() if not placement.text]
        if lost and not self._parser.added.names:  # a row that has labels stays a post
            width = len(rows.header.columns)
            cause = "the line has {} cells for {} columns, and no cell is sure to be its text"
            rows.take_out({at: cause.format(len(rows.rows[at]), width) for at in lost})
            placements = {
                at - bisect(lost, at): placement
                for at, placement in placements.items()
                if placement.text
            }
        self._placed = {at: (rows.rows[at], placement) for at, placement in placements.items()}
        self._positions = rows.header.positions
        self.records.counts["misfit rows"] = len({*misfits(rows), *placements})

    @property
    def has_moved_cells(self) -> bool:
        """Whether any record has cells that don't stand under their header."""
        return bool(self._placed)

    def posts(self, attributes: Collection[str] = (), users: Users | None = None) -> Posts:
        """Return the texts, and those of `attributes` that the file or `users` has."""
        joined: dict[str, list[Any]] = {}
        if users is not None:
            parts = [part for name in attributes for part in _PARTS.get(name, (name,))]
            wanted = [
                part for part in parts if part in self._parser.joined or part not in KNOWN_FIELDS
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
        """Return each record's whole text, after its title where it has one."""
        layout, records = self._parser.layout, self.records
        texts = post_texts(
            self._field("text", records.column(layout.columns["text"])), records.damaged
        )
        for at, (row, placement) in self._placed.items():
            if placement.text:
                pieces = [row[cell] for cell in placement.text]
                texts[at] = ",".join(post_texts(pieces))
        return whole_texts(texts, layout, self._text_column)

    def _text_column(self, column: str) -> list[str] | None:
        """Return a column as texts, or None if no record has any there."""
        cells = self.cells(column) if self.records.may_have(column) else []
        return post_texts(cells, self.records.damaged) if any(cells) else None

    def keys(self, name: str) -> list[str | None]:
        """Return each record's "id", "thread" or "author", or None."""
        is_author = name == "author"
        if is_author and self._parser.file_author:
            return [self._parser.file_author] * len(self.records)
        cells = self.raw(name)
        if is_author and cells is None:
            cells = self.raw("nickname")
        keys: list[str | None] = [None] * len(self.records) if cells is None else _keys(cells)
        if is_author and self._parser.added.file and None in keys:
            files = map(str, self.records.column(self._parser.added.file))
            return _either(keys, list(map(column_names.author_of_file, files))) or []
        return keys

    def typed(self, name: str) -> list[Any] | None:
        """Return the typed values of an attribute or a column, or None if there is none."""
        if (cells := self.raw(name)) is None:
            return None
        times = self._parser.times
        parsed = parse_cells(name, cells, times)
        if (
            name == "time"
            and None in parsed
            and self._parser.is_order_open
            and (order := DayOrder(cells).order)
        ):
            parsed = parse_cells(name, cells, replace(times, order=order))
        if None in parsed and (failed := unparsed(name, cells, parsed)):
            self.records.counts[UNPARSED + name] += len(failed)
            if name == "time" and any(map(needs_crawl_time, failed[:20])):
                self.records.counts[PARTIAL_TIMES] += 1
        return parsed

    def raw(self, name: str) -> list[Any] | None:
        """Return the cells that `typed` parses."""
        columns = self._parser.layout.columns
        column = (
            columns.get(name) if name in KNOWN_FIELDS else find_column(name, self._parser.columns)
        )
        if column is None and name in self._parser.unsettled:
            column = self._late_layout.columns.get(name)
            self.late_columns |= {name: column} if column else {}
        if column is None:
            return None
        cells = self._field(name, self.cells(column))
        if name == "time":
            if "clock" in columns:
                clocks = self.cells(columns["clock"])
                cells = list(map(_at_clock, cells, clocks))
            for at, (row, placement) in self._placed.items():
                cells[at] = _full_time(cells[at], row, placement)
        elif name == "location" and column == columns.get("time"):
            cells = list(map(region_after_time, cells))
        elif name in COUNTS[3:] and columns.get("text", "").strip() in column_names.SCRAPED_TEXTS:
            cells = [0 if cell == "" else cell for cell in cells]
        return cells

    @cached_property
    def _late_layout(self) -> Layout:
        """The fields under new keys: a crawler that is updated goes on in the same file."""
        parser, records = self._parser, self.records
        known = {name[:end] for name in parser.columns for end in (*_dots(name), len(name))}
        keys = set(records.keys())
        for name in parser.objects:
            objects = (value for value in records.column(name) if isinstance(value, dict))
            keys.update(f"{name}.{key}" for key in set(chain.from_iterable(objects)))
        if keys <= known:
            return Layout()
        sample, text = records.sample(), parser.layout.columns["text"]
        new = {name: cells for name, cells in sample.items() if name not in parser.columns}
        late = recognize_posts("", {text: sample.get(text, [])} | new, {"text": text})
        late.spares["text"] = other_texts(new, parser.layout.root)
        return late

    def cells(self, column: str) -> list[Any]:
        """Return a column's cells. Those of a row that doesn't fit are None where in doubt."""
        cells = self.records.column(column)
        if (position := self._positions.get(column)) is not None:
            for at, (row, placement) in self._placed.items():
                if position < len(placement.cells):
                    place = placement.cells[position]
                    cells[at] = None if place is None else row[place]
        return cells

    def _field(self, name: str, cells: list[Any]) -> list[Any]:
        """Fill the gaps in a field's cells from the other columns that records have it in."""
        # An empty text is a text, except in an output: a table is blank under others' keys.
        absent = (None,) if name == "text" and not self._parser.added.names else (None, "")
        if all(cells):
            return cells
        spares = self._parser.layout.spares.get(name, [])
        if name in self._parser.unsettled and None in cells:
            late = self._late_layout
            spares = [*spares, *late.spares.get(name, ()), *filter(None, [late.columns.get(name)])]
        for spare in spares:
            pairs = zip(cells, self.cells(spare), strict=True)
            cells = [other if cell in absent else cell for cell, other in pairs]
        return cells


def _dots(name: str) -> list[int]:
    return [at for at, mark in enumerate(name) if mark == "."]


def _full_time(day: Any, row: list[Any], placement: Placement) -> Any:
    """Return a day's time from a cell that no column has, as weibo-crawler once wrote it."""
    if not (isinstance(day, str) and kind_of(day) == DATE):
        return day
    spare = (cell for at, cell in enumerate(row) if at not in placement.cells)
    return next(
        (cell for cell in spare if str(cell).startswith(day) and kind_of(cell) == DATE), day
    )


def _either(first: list[Any] | None, second: list[Any] | None) -> list[Any] | None:
    if first is None or second is None:
        return second if first is None else first
    return [other if value is None else value for value, other in zip(first, second, strict=True)]


def _at_clock(day: Any, clock: Any) -> Any:
    """Join a day and its time of day. A sheet's day may be a number, or a moment at midnight."""
    if not (cell_value(day) and cell_value(clock)):
        return day
    moment = parse_cells("time", [day])[0]
    return f"{moment:%Y-%m-%d} {cell_value(clock)}" if moment else f"{day} {cell_value(clock)}"


def _keys(cells: Sequence[Any]) -> list[str | None]:
    """Return ids that compare equal across files: 7, "7", 7.0 and a link to user 7's profile."""
    if are_decimal(cells):
        return list(cells)
    return [cell if type(cell) is str and cell.isdecimal() else _key(cell) for cell in cells]


def _key(cell: Any) -> str | None:
    if type(cell) is int:
        return str(cell)
    key = cell_value(cell.get("$oid", cell) if isinstance(cell, dict) else cell)
    if not key.isalnum() and (match := _WHOLE.match(key) or _PROFILE.search(key)):
        key = match[match.lastindex or 0]
    return key or None
