"""Reading CSV, TSV and their kin, and plain text with one post a line."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache

from senticli.column_names import is_known, is_sure_text, is_text
from senticli.errors import NoPostsError, SenticliError, listing
from senticli.formats import headers
from senticli.formats.blocks import Block, first_newline, line_blocks
from senticli.formats.csv_dialect import BOM, Dialect, SplitRows
from senticli.formats.records import Hints, Reader
from senticli.formats.rows import Header, RowRecords
from senticli.formats.streams import Stream, suffix, undecodable

_DELIMITERS = (",", "\t", ";", "|", "，")
_CAPTION = re.compile(r"\s*(\w{1,12}) ?[:：]")
_UNCLOSED = "a quote opens a cell and is never closed"
_START = 262_144  # bytes in which the header and the delimiter are looked for


@dataclass(frozen=True)
class DelimitedDecoder:
    """Parses blocks of delimited text into rows, and sets aside those that are no records."""

    name: str
    dialect: Dialect
    header: Header
    plain: bool = False  # one post a line: quotes and commas mean nothing

    def __call__(self, block: Block, wanted: Collection[str] | None) -> RowRecords:
        try:
            text, damage = block.data.decode(self.dialect.encoding), 0
        except UnicodeDecodeError:
            text = block.data.decode(self.dialect.encoding, "surrogateescape")
            damage = undecodable(text)
            self._refuse_two_encodings(block)
        split = self._lines(text) if self.plain else self.dialect.split(text)
        newline = self.dialect.newline.encode()
        lines = cache(lambda: block.data.split(newline))

        def origin(row: int) -> tuple[int, bytes]:
            first, end = split.starts[row : row + 2]
            return block.line + first, newline.join(lines()[first:end])

        records = RowRecords(self.header, split.rows, split.texts, origin)
        records.damaged = damage > 0
        records.counts["undecodable bytes"] = damage
        self._join_last_cell(split)
        if len(split.rows) < split.starts[-1] and len(self.header.columns) > 1:
            records.counts["rows inside a cell"] = sum(map(self._holds_rows, split.texts))
        records.sift(self.name, dict.fromkeys(split.unclosed, _UNCLOSED))
        return records

    def _refuse_two_encodings(self, block: Block) -> None:
        """Refuse a file that Excel saved as GBK, and a crawler went on with in UTF-8."""
        own = self.dialect.encoding
        other, least = ("gb18030", 8) if own == "utf-8" else ("utf-8", 1)
        strange = [
            number
            for number, line in enumerate(block.data.split(self.dialect.newline.encode()))
            if undecodable(line.decode(own, "surrogateescape")) >= least
            and not undecodable(line.decode(other, "surrogateescape"))
        ]
        if len(strange) >= 5:
            raise SenticliError(
                f"{self.name} starts in {own}, but is {other} by line {block.line + strange[0]:,}."
                "\nSplit the file where the encoding changes, and give both parts."
            )

    def _lines(self, text: str) -> SplitRows:
        newline = self.dialect.newline
        lines = text.removesuffix(newline).split(newline)
        rows = [[post] if (post := line.rstrip("\r").lstrip(BOM)) else [] for line in lines]
        texts = [self.dialect.write(row) for row in rows]
        return SplitRows(rows, texts, list(range(len(rows) + 1)), [])

    def _join_last_cell(self, split: SplitRows) -> None:
        """Join the cells of a text in the last column, where a delimiter needs no quotes."""
        width = len(self.header.columns)
        if width == 1 or (self.header.cells is None and self.header.columns[-1] == "text"):
            for at in [at for at, row in enumerate(split.rows) if len(row) > width]:
                row = split.rows[at]
                row[width - 1 :] = [self.dialect.delimiter.join(row[width - 1 :])]
                split.texts[at] = self.dialect.write(row)

    def _holds_rows(self, text: str) -> bool:
        """Return whether two stray quotes may have made one cell of several rows."""
        if self.dialect.newline not in text:
            return False
        needed, lines = len(self.header.columns) - 1, text.split(self.dialect.newline)
        return all(line.count(self.dialect.delimiter) >= needed for line in lines)


def open_delimited(stream: Stream, hints: Hints) -> Reader:
    """Open any text file that no other format has taken."""
    head = stream.head
    newline = first_newline(head).decode()
    text = head[:_START].decode(stream.text_encoding, "surrogateescape")
    if len(head) > _START and newline in text:
        text = text[: text.rindex(newline) + 1]
    base = Dialect(",", newline, stream.text_encoding)
    decoder, above, titles = _recognize(stream, base, text, hints)
    dialect, header, end = decoder.dialect, decoder.header, newline.encode()

    offset = sum(len(line) + 1 for line in next(stream.text(True), b"").split(end, above)[:above])
    blocks = line_blocks(stream, end, None if decoder.plain else dialect.record_end, offset)
    kind = "text" if decoder.plain else "tsv" if dialect.delimiter == "\t" else "csv"
    notes = headers.header_notes(header.columns, titles, header.cells is not None)
    return Reader(kind, decoder, blocks, end, None, notes, header, dialect, stream.encoding)


def _recognize(
    stream: Stream, base: Dialect, text: str, hints: Hints
) -> tuple[DelimitedDecoder, int, list[str] | None]:
    """Return the decoder, how many lines come before the records, and the titles among them."""
    chosen = hints.text_column
    splits = {
        dialect: _first_rows(dialect, text)
        for delimiter in _DELIMITERS
        if delimiter == "," or delimiter in text
        for dialect in [replace(base, delimiter=delimiter)]
    }
    named = [
        (headers.known_names(split.rows[at], chosen), len(split.rows[at]), dialect, at)
        for dialect, split in splits.items()
        if (at := headers.find_header(split.rows, chosen)) is not None
        and _is_header(dialect, split.rows, at, chosen)
    ]
    if named:
        *_, dialect, at = max(named, key=lambda found: found[:2])
        return _with_header(stream, dialect, splits[dialect], at)

    is_table = suffix(stream.path) in (".csv", ".tsv")
    dialect, width = _agreed_width(splits, is_table or bool(chosen) or hints.of_users)
    split = splits[dialect]
    rows = headers.table_rows(split.rows, width)
    width, at = (width, split.rows.index(rows[0])) if rows else (1, 0)
    if width > 1 and (headers.has_header(rows) or (hints.of_users and headers.is_wordy(rows[0]))):
        return _with_header(stream, dialect, split, at)
    columns = headers.headless_names(stream.name, rows, width, hints)
    plain = width == 1 and not is_table
    if plain and not chosen:
        _refuse_forms(stream.name, text.split(base.newline, 200)[:200])
    titles = headers.titles_above(split.rows, at) if width > 1 else None
    decoder = DelimitedDecoder(stream.name, dialect, Header(columns, None), plain)
    return decoder, split.starts[at] if titles else 0, titles


def _refuse_forms(name: str, lines: list[str]) -> None:
    """Refuse a text file in which each post is several lines of `name: value`."""
    captions = Counter(match[1] for line in lines if (match := _CAPTION.match(line)))
    known = [caption for caption, count in captions.items() if count > 1 and is_known(caption)]
    if len(known) > 1 and 3 * sum(captions[one] for one in known) > sum(map(bool, lines)):
        raise NoPostsError(
            f"{name} has a line for each field of a post: {listing(known)}.\n"
            "Save it as a table, or pass --text-column 0 to label every line."
        )


def _first_rows(dialect: Dialect, text: str) -> SplitRows:
    """Split the start of a file. It is cut between records, as a cell may have many lines."""
    start = dialect.newline.join(text.split(dialect.newline, 400)[:400])
    data = text.encode(dialect.encoding, "surrogateescape")
    at = len(start.encode(dialect.encoding, "surrogateescape"))
    end = dialect.record_end(data, at, False) or at
    split = dialect.split(data[:end].decode(dialect.encoding, "surrogateescape"))
    if len(data) > _START // 2 and end == at and split.unclosed:  # it may close further on
        del split.rows[split.unclosed[-1] :]
    return split


def _is_header(dialect: Dialect, rows: list[list[str]], at: int, chosen: str | None) -> bool:
    """Return whether a row is a header, and no post like "赞，评论"."""
    first, *below = filter(None, rows[at:])
    known, is_sure = headers.known_names(first, chosen), any(map(is_sure_text, first))
    if len(first) == 1:
        return dialect.delimiter != "，" and (known > 1 or any(map(is_text, first)))
    if at == 0 and is_sure and (known > 1 or dialect.delimiter != "，"):
        return True
    if dialect.delimiter == "，" and not (known > 1 and is_sure):
        return False
    if not below:  # a header without records, or the last post of a text file
        return is_sure or not any(rows[:at])
    fitting = (len(row) == len(first) or (known > 1 and len(row) > 1) for row in below)
    return 2 * sum(fitting) >= len(below)


def _with_header(
    stream: Stream, dialect: Dialect, split: SplitRows, at: int
) -> tuple[DelimitedDecoder, int, list[str] | None]:
    """Return what `_recognize` does, for a table whose header is the row `at`."""
    cells, last_line = split.rows[at], split.starts[at + 1]
    if len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:]) and cells[0][:1] != " ":
        dialect = replace(dialect, padded=True)
        cells = dialect.split(dialect.delimiter.join(cells)).rows[0]
    titles = headers.titles_above(split.rows, at)
    header = Header(headers.name_columns(cells), cells, split.starts[at] + 1)
    return (
        DelimitedDecoder(stream.name, dialect, header),
        0 if titles is None else last_line,
        titles,
    )


def _agreed_width(splits: dict[Dialect, SplitRows], expected: bool) -> tuple[Dialect, int]:
    """Return the delimiter and width that rows without a header agree on, else one column."""
    for dialect in sorted(splits, key=lambda dialect: dialect.delimiter != "\t"):
        rows = [row for row in splits[dialect].rows if row]
        wide = [row for row in rows if len(row) > 1 and row[0] != "sep="]
        stray = len(rows) - len(wide)  # such as a title, above what has columns by its looks
        if (
            dialect.delimiter == "，"
            or not wide
            or stray > max(0.1 * len(rows), min(4, len(wide) / 3))
        ):
            continue
        width, agreeing = Counter(map(len, wide)).most_common(1)[0]
        numbered = any(
            sum(headers.is_number(row[at]) for row in wide) >= max(1, 0.9 * len(wide) - 1)
            for at in (0, -1)
        )
        even = agreeing >= 0.9 * len(wide) - (stray > 0) and (expected or dialect.delimiter == "\t")
        if numbered or even:
            return dialect, width if even else min(map(len, wide))
    return next(iter(splits)), 1
