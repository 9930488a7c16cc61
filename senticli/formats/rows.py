"""Records that are rows of cells under a header, from delimited text or a sheet."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, islice, takewhile, zip_longest
from operator import itemgetter
from typing import Any

from senticli import column_names
from senticli.cells import cell_text
from senticli.errors import SenticliError
from senticli.formats.headers import filled
from senticli.formats.records import SAMPLED, Records, Reject, flatten, nested_column

#: A row's index -> the number of its line, and its bytes.
type Origin = Callable[[int], tuple[int, bytes]]

#: After so many columns, it is quicker to transpose all rows than to go on picking cells.
_FEW_COLUMNS = 3


@dataclass(frozen=True)
class Header:
    """The columns of a table."""

    columns: list[str]  # a name for each, and no two alike
    cells: list[Any] | None  # as the file has them; None if it has no header
    line: int = 0  # its number in the file

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each column's position, by its name."""
        return {name: position for position, name in enumerate(self.columns)}


class RowRecords(Records):
    """`rows` are the records' own cells: there may be fewer or more of them than columns.

    For delimited text, `texts` are the same rows as written, without line ends, and well-formed
    under the file's delimiter: more cells can be appended to them as they are.
    """

    def __init__(
        self,
        header: Header,
        rows: list[list[Any]],
        texts: list[str],
        origin: Origin = lambda row: (row + 1, b""),
    ) -> None:
        super().__init__()
        self.header, self.rows, self.texts = header, rows, texts
        self._origin = origin
        self._places: Sequence[int] = range(len(rows))  # of each row, among those that were given
        self._picked: set[int] = set()  # the columns that were asked for

    def __len__(self) -> int:
        return len(self.rows)

    def take_out(self, causes: Mapping[int, str | None]) -> None:
        """Remove rows. One with a cause becomes a reject, and the others are only structure."""
        if not causes:
            return
        for at, cause in causes.items():
            if cause:
                line, data = self._origin(self._places[at])
                self.rejects.append(Reject(line, cause, data))
        self.rejects.sort()
        kept = [at not in causes for at in range(len(self))]
        self.rows, self.texts = list(compress(self.rows, kept)), list(compress(self.texts, kept))
        self._places = list(compress(self._places, kept))
        for stale in ("ragged", "_transposed"):
            vars(self).pop(stale, None)

    def sift(self, name: str, causes: dict[int, str | None]) -> None:
        """Take out blank rows, headers, what is no record above the header, and `causes`."""
        header, rows = self.header, self.rows
        marks = {"", str(header.cells[0]).strip() if header.cells else ""}
        suspects = set()
        if not all(rows) or not marks.isdisjoint(
            map(str.strip, map(str, map(itemgetter(0), rows)))
        ):
            suspects = {
                at for at, row in enumerate(rows) if not row or str(row[0]).strip() in marks
            }
        above = takewhile(lambda at: self._origin(at)[0] <= header.line, range(len(rows)))
        for at in sorted(suspects.union(above) - causes.keys()):
            line, row = self._origin(at)[0], rows[at]
            # In a single column, "" or a space is an empty post.
            if not row or (len(header.columns) > 1 and not filled(row)):
                self.counts["blank rows"] += 1
                causes[at] = None
            elif _is_header(header, row, f"{name}, line {line:,}"):
                self.counts["repeated headers"] += line != header.line
                causes[at] = None
            elif line < header.line and 2 * len(filled(row)) <= len(filled(header.cells or [])):
                causes[at] = "it stands above the header"
        self.take_out(causes)

    @cached_property
    def ragged(self) -> list[int]:
        """The rows that have fewer or more cells than the header."""
        width = len(self.header.columns)
        if set(map(len, self.rows)) == {width}:
            return []
        return [at for at, row in enumerate(self.rows) if len(row) != width]

    def column(self, name: str) -> list[Any]:
        """Return a column's cells, with None where a row is too short."""
        if name in self.header.positions:
            return self._cells(name)
        return nested_column(self._cells, name)

    def _cells(self, name: str) -> list[Any]:
        if (at := self.header.positions.get(name)) is None:
            return [None] * len(self)
        self._picked.add(at)
        if len(self._picked) <= _FEW_COLUMNS:
            with suppress(IndexError):
                return list(map(itemgetter(at), self.rows))
        return list(self._transposed[at]) if at < len(self._transposed) else [None] * len(self)

    @cached_property
    def _transposed(self) -> list[tuple[Any, ...]]:
        return list(islice(zip_longest(*self.rows), len(self.header.columns)))

    def keys(self) -> list[str]:
        """Return the columns, and then a name for each cell beyond them."""
        keys = list(self.header.columns)
        for position in range(len(keys), max(map(len, self.rows), default=0)):
            name = column_names.unnamed(position)
            keys.append(f"{name}_{position}" if name in self.header.positions else name)
        return keys

    def columns(self) -> dict[str, list[Any]]:
        """Return every column, with None where a row is too short."""
        keys, cells = self.keys(), list(map(list, zip_longest(*self.rows)))
        cells += [[None] * len(self)] * (len(keys) - len(cells))
        return dict(zip(keys, cells, strict=True))

    def values(self) -> list[dict[str, Any]]:
        """Return each row as a dict."""
        keys = self.keys()
        return [dict(zip(keys, row, strict=False)) for row in self.rows]

    def sample(self) -> dict[str, list[Any]]:
        """Return some cells of every column, from rows that fit the header if any do."""
        fitting = [row for row in self.rows if len(row) == len(self.header.columns)]
        columns = self.header.columns
        records = [
            dict(zip(columns, row, strict=False)) for row in (fitting or self.rows)[:SAMPLED]
        ]
        # The file's own columns come first, as a position counts them.
        return {name: [] for name in columns} | flatten(records)


def rows_of_cells(header: Header, rows: list[list[Any]], line: int) -> RowRecords:
    """Return the rows of a sheet or a database, of which the first has the number `line`."""

    def origin(at: int) -> tuple[int, bytes]:
        return line + at, "\t".join(map(cell_text, rows[at])).encode(errors="replace")

    return RowRecords(header, rows, [], origin)


def _is_header(header: Header, row: list[Any], where: str) -> bool:
    """Return whether a row is the header again, as crawlers write it on each run."""
    if not header.cells:
        return False
    cells, own = _trimmed(row), _trimmed(header.cells)
    if cells == own:
        return True
    if len(cells) < 3 or cells[0] != own[0] or 2 * len(set(cells) & set(own)) <= len(own):
        return False
    if not any(map(column_names.is_text, cells)):
        return False
    moved = any(cell in own and own.index(cell) != at for at, cell in enumerate(cells) if cell)
    renamed = any(column_names.is_known(cell) and cell not in own for cell in cells)
    if _texts(cells)[:1] != _texts(own)[:1] or (len(cells) == len(own) and (moved or renamed)):
        raise SenticliError(
            f"{where} is the header of another table, with its columns in other places.\n"
            "Split the file there, and give both parts."
        )
    return True


def _trimmed(row: list[Any]) -> list[str]:
    cells = [str(cell).strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _texts(cells: Collection[str]) -> list[int]:
    return [position for position, cell in enumerate(cells) if column_names.is_text(cell)]
