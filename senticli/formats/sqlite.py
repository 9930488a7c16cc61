"""SQLite databases, as weibo-crawler and MediaCrawler write them. They are only ever read."""

import shutil
import sqlite3
import weakref
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from senticli import column_names
from senticli.errors import NoPostsError, SenticliError, listing, unknown
from senticli.formats import limits
from senticli.formats.blocks import BLOCK_RECORDS, Block, Position, row_blocks
from senticli.formats.records import Hints, Reader
from senticli.formats.rows import Header, RowRecords, rows_of_cells
from senticli.formats.streams import Stream

#: Views and virtual tables are left out: they would run code that comes with the file.
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 ORDER BY rowid"
_LOGS_AHEAD = 18  # the byte of the header that is 2 where changes go to a -wal file first


@dataclass(frozen=True)
class TableDecoder:
    """Turns blocks of a table's rows into records."""

    header: Header

    def __call__(self, block: Block, wanted: Collection[str] | None) -> RowRecords:
        records = rows_of_cells(self.header, list(map(list, block.data)), block.line)
        records.damaged = True
        return records


class _Database:
    def __init__(self, stream: Stream) -> None:
        self.name, path = stream.name, stream.path
        if not stream.is_plain_file:
            path = Path(mkdtemp(prefix="senticli-")) / "copy.db"
            weakref.finalize(self, shutil.rmtree, path.parent, ignore_errors=True)
            with stream.whole() as source, path.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        # Even a reader would leave a -wal file beside a database that has none.
        is_closed = stream.start[_LOGS_AHEAD] == 2 and not Path(f"{path}-wal").exists()
        self._uri = f"{path.resolve().as_uri()}?{'immutable=1' if is_closed else 'mode=ro'}"

    @contextmanager
    def query(self, sql: str, *values: int) -> Iterator[sqlite3.Cursor]:
        """Run a query on a connection of its own, so that a crawler is soon free to write."""
        try:
            with closing(sqlite3.connect(self._uri, uri=True)) as connection:
                connection.text_factory = lambda data: data.decode(errors="surrogateescape")
                connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.RECORD_BYTES)
                connection.execute("PRAGMA trusted_schema = OFF")
                yield connection.execute(sql, values)
        except sqlite3.Error as error:
            raise SenticliError(f"{self.name} can't be read as a database ({error}).") from None

    def tables(self) -> dict[str, tuple[list[str], bool]]:
        """Return each table's columns, and whether it has any row."""
        with self.query(_TABLES) as found:
            names = [name for (name,) in found if not name.startswith("sqlite_")]
        tables = {}
        for name in names:
            with self.query(f"SELECT * FROM {_quoted(name)} LIMIT 1") as found:
                tables[name] = [column[0] for column in found.description], bool(found.fetchone())
        return tables


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def open_database(stream: Stream, hints: Hints) -> Reader:
    """Open the table that was asked for, or else the only one that has posts."""
    database = _Database(stream)
    tables = database.tables()
    name = _choose(stream.name, tables, hints)
    table, header = _quoted(name), Header(tables[name][0], list(tables[name][0]))
    with database.query(f"SELECT count(*) FROM {table}") as found:
        (size,) = found.fetchone()

    def blocks(start: Position | None, peek: bool) -> Iterator[Block]:
        return row_blocks(_rows(database, table, size))

    return Reader("sqlite", TableDecoder(header), blocks, size=size, header=header)


def _rows(database: _Database, table: str, count: int) -> Iterator[list[tuple[object, ...]]]:
    """Yield a table's first `count` rows in batches."""
    try:
        with database.query(f"SELECT min(_rowid_) FROM {table}") as found:
            (first,) = found.fetchone()
    except SenticliError:  # a table WITHOUT ROWID can only be read in one go
        with database.query(f"SELECT * FROM {table}") as found:
            yield from iter(lambda: found.fetchmany(BLOCK_RECORDS), [])
        return
    page = f"SELECT _rowid_, * FROM {table} WHERE _rowid_ >= ? ORDER BY _rowid_ LIMIT ?"
    for left in range(count, 0, -BLOCK_RECORDS):
        with database.query(page, first, min(left, BLOCK_RECORDS)) as found:
            if not (rows := found.fetchall()):
                return
        first = rows[-1][0] + 1
        yield [row[1:] for row in rows]


def _choose(name: str, tables: dict[str, tuple[list[str], bool]], hints: Hints) -> str:
    if hints.sheet is not None:
        wanted = str(hints.sheet).strip().lower()
        if match := next((table for table in tables if table.lower() == wanted), None):
            return match
        raise unknown("table", str(hints.sheet), tables)

    def fits(columns: list[str]) -> bool:
        if hints.text_column:
            return hints.text_column in columns
        has_text = any(map(column_names.is_sure_text, columns)) or column_names.is_note(columns)
        if hints.of_users:
            return not has_text and any("followers" in column_names.fields_of(c) for c in columns)
        return has_text

    fitting = [table for table, (columns, _) in tables.items() if fits(columns)]
    filled = [table for table in fitting if tables[table][1]] or fitting[:1]
    if len(filled) > 1:
        raise SenticliError(
            f"{name} has posts in several tables. Choose one with --sheet: {listing(filled, None)}."
        )
    if not filled and len(tables) != 1:
        raise NoPostsError(
            f"{name} has no table with a known text column. "
            f"Choose one with --sheet: {listing(tables, None)}."
        )
    return filled[0] if filled else next(iter(tables))
