"""From a block to records, and from records to posts. This is what runs in workers."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import tzinfo
from typing import TYPE_CHECKING, Any

from senticli.attributes import values
from senticli.attributes.cells import written
from senticli.exports import names
from senticli.exports.alignment import align, former_rows, misfits
from senticli.exports.blocks import Block
from senticli.exports.columns import Layout, find_column, recognize_posts
from senticli.exports.fields import as_keys, as_texts
from senticli.exports.names import SOURCE_FILE
from senticli.exports.quirks import UNPARSED
from senticli.exports.records import Decoder, Records
from senticli.exports.rows import Alignment, RowRecords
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


@dataclass(frozen=True)
class Parser:
    """Small and picklable. The users table is large, so it travels on its own."""

    decoder: Decoder
    layout: Layout
    columns: list[str]
    zone: tzinfo
    file_author: str | None = None  # the author of all posts, where the file is named after one
    joined: frozenset[str] = frozenset()  # the fields that the users table is asked for
    unsettled: frozenset[str] = frozenset()  # the attributes whose key a later block may bring

    def parse(self, block: Block, fields: Iterable[str] | None = None) -> Records:
        """The block's records. Naming the attributes that will be asked for makes JSON faster."""
        fields = ["text", *(("id", "author", *ATTRIBUTES) if fields is None else fields)]
        fields += ["author"] * bool(self.joined)
        fields += ["time"] * (len(fields) > 1)  # for ages, and to tell whether cells are in place
        parts = [part for name in fields for part in _PARTS.get(name, (name,))]
        columns, spares = self.layout.columns, self.layout.spares
        wanted = {columns[part] for part in parts if part in columns}
        wanted.update(spare for part in parts for spare in spares.get(part, ()))
        records = self.decoder(block, wanted.union(set(fields) - set(names.NAMES)))
        if isinstance(records, RowRecords):
            records.counts["misfit rows"] = len(misfits(records))
        records.counts["rejects"] = len(records.rejects)
        records.counts["records"] = len(records)
        return records

    def posts(
        self, records: Records, attributes: Collection[str] = (), users: "Users | None" = None
    ) -> Posts:
        """Texts, and those of `attributes` that the file or `users` has. It adds to the counts."""
        joined: dict[str, list[Any]] = {}
        if users is not None:
            parts = [part for name in attributes for part in _PARTS.get(name, (name,))]
            wanted = [part for part in parts if part in self.joined or part not in names.NAMES]
            joined, matched = users.join(self.field(records, "author"), wanted)
            records.counts["posts joined"] += len(records)
            records.counts["posts matched"] += matched

        def typed(name: str) -> list[Any] | None:
            return _either(self.typed(records, name), joined.get(name))

        found = {name: typed(name) for name in attributes}
        if "age" in found and (birthdays := typed("birthday")) is not None:
            times = found["time"] if "time" in found else typed("time")
            ages = values.ages(birthdays, times or [None] * len(records))
            found["age"] = _either(found["age"], ages)
        present = {name: column for name, column in found.items() if column is not None}
        return Posts(self.texts(records), present)

    def texts(self, records: Records) -> list[str]:
        columns = self.layout.columns
        cells = self._with_spare(records, "text", records.column(columns["text"]))
        texts = as_texts(cells, records.damaged)
        if "title" in columns:
            titles = as_texts(records.column(columns["title"]), records.damaged)
            texts = [
                text if text.startswith(title) else f"{title}\n{text}".strip()
                for title, text in zip(titles, texts, strict=True)
            ]
        if isinstance(records, RowRecords):
            own = records.header.columns
            if columns["text"] == own[-1]:  # what follows a delimiter in it is text too
                for at in records.ragged:
                    rest = as_texts(records.rows[at][len(own) :], records.damaged)
                    texts[at] = ",".join([texts[at], *filter(None, rest)])
            if "public_metrics.like_count" in self.columns:  # twarc-csv spells out line ends
                texts = [text.replace("\\n", "\n") for text in texts]
        return texts

    def field(self, records: Records, name: str) -> list[str | None]:
        """Each record's "id" or "author", or None."""
        is_author = name == "author"
        if is_author and name not in self.layout.columns:
            if self.file_author:
                return [self.file_author] * len(records)
            name = "nickname"
        cells = self.raw(records, name)
        keys: list[str | None] = [None] * len(records) if cells is None else as_keys(cells)
        if is_author and SOURCE_FILE in self.columns and None in keys:
            files = map(str, records.column(SOURCE_FILE))
            return _either(keys, list(map(names.author_of_file, files))) or []
        return keys

    def typed(self, records: Records, name: str) -> list[Any] | None:
        """An attribute, "birthday" or any other column as typed values; None if there is none."""
        if (cells := self.raw(records, name)) is None:
            return None
        parsed = values.parse(name, cells, self.zone)
        if None in parsed:
            records.counts[UNPARSED + name] += len(values.unparsed(name, cells, parsed))
        return parsed

    def raw(self, records: Records, name: str) -> list[Any] | None:
        """The cells that `typed` parses."""
        columns = self.layout.columns
        column = columns.get(name) if name in names.NAMES else find_column(name, self.columns)
        if name in self.unsettled:
            column = self._late(records).get(name)
        if column is None:
            return None
        cells = self._with_spare(records, name, self.cells(records, column))
        if name == "time":
            if "clock" in columns:
                cells = list(map(_at_clock, cells, self.cells(records, columns["clock"])))
            if (rows := self._rows(records)) is not None:
                for at, moment in self._aligned(rows).times.items():
                    cells[at] = moment
        elif (
            name in values.COUNTS[3:] and names.fold(columns.get("text", "")) in names.SCRAPED_TEXTS
        ):
            cells = [0 if cell == "" else cell for cell in cells]
        return cells

    def _late(self, records: Records) -> dict[str, str]:
        """A crawler that is updated goes on in the same file, with more keys."""
        if records.late is None:
            records.late = {}
            objects = (column.partition(".")[0] for column in self.columns)
            if set(records.keys()).difference(self.columns, objects):
                text = self.layout.columns["text"]
                found = recognize_posts("", {text: []} | records.sample(), {"text": text}).columns
                taken = self.layout.columns.values()
                records.late = {
                    name: column
                    for name, column in found.items()
                    if name in self.unsettled and column not in taken
                }
        return records.late

    def cells(self, records: Records, column: str) -> list[Any]:
        """`records.column`, but never a cell that belongs under another header."""
        cells = records.column(column)
        if (rows := self._rows(records)) is not None and column in rows.header.positions:
            position = rows.header.positions[column]
            for at, row in self._aligned(rows).moved.items():
                cells[at] = row[position] if position < len(row) else None
            # A key that comes before the text is as sure as the text itself.
            is_key = column in map(self.layout.columns.get, ("id", "author", "nickname"))
            text = rows.header.positions.get(self.layout.columns.get("text", ""), 0)
            for at, sure in self._aligned(rows).sure.items():
                if position >= sure and not (is_key and position <= text):
                    cells[at] = None
        return cells

    def _rows(self, records: Records) -> RowRecords | None:
        if isinstance(records, RowRecords):
            return records
        if "as_rows" not in vars(records):
            records.as_rows = former_rows(records, self.columns, self.layout.columns)
        return records.as_rows

    def _aligned(self, records: RowRecords) -> Alignment:
        if records.alignment is None:
            found = records.alignment = align(records, self.layout.columns)
            records.counts["misfit rows"] = len({*misfits(records), *found.moved, *found.sure})
        return records.alignment

    def _with_spare(self, records: Records, name: str, cells: list[Any]) -> list[Any]:
        # An empty text is a text, except in a merged table, which is blank under others' columns.
        absent = (None,) if name == "text" and SOURCE_FILE not in self.columns else (None, "")
        for spare in self.layout.spares.get(name, ()):
            if not all(cells):
                pairs = zip(cells, self.cells(records, spare), strict=True)
                cells = [other if cell in absent else cell for cell, other in pairs]
        return cells


def _either(first: list[Any] | None, second: list[Any] | None) -> list[Any] | None:
    if first is None or second is None:
        return second if first is None else first
    return [other if value is None else value for value, other in zip(first, second, strict=True)]


def _at_clock(day: Any, clock: Any) -> Any:
    moment = values.parse("time", [day])[0]
    return f"{moment:%Y-%m-%d} {written(clock)}" if moment and written(clock) else day
