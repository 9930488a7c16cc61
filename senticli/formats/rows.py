"""Records that are rows of cells under a header, from delimited text or a sheet."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from operator import itemgetter
from typing import Any

from senticli import column_names
from senticli.errors import SenticliError
from senticli.formats.records import Records, flatten, nested_column


@dataclass(frozen=True)
class Header:
    """The columns of a table."""

    columns: list[str]  # a name for each, and no two alike
    cells: list[Any] | None  # as the file has them; None if it has no header

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each column's position, by its name."""
        return {name: position for position, name in enumerate(self.columns)}


class RowRecords(Records):
    """`rows` are the records' own cells: there may be fewer or more of them than columns.

    For delimited text, `texts` are the same rows as written, without line ends, and well-formed
    under the file's delimiter: more cells can be appended to them as they are.
    """

    def __init__(self, header: Header, rows: list[list[Any]], texts: list[str]) -> None:
        super().__init__()
        self.header, self.rows, self.texts = header, rows, texts

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def ragged(self) -> list[int]:
        """The rows that have fewer or more cells than the header."""
        width = len(self.header.columns)
        return [at for at, row in enumerate(self.rows) if len(row) != width]

    def column(self, name: str) -> list[Any]:
        """Return a column's cells, with None where a row is too short."""
        if name in self.header.positions:
            return self._cells(name)
        return nested_column(self._cells, name)

    def _cells(self, name: str) -> list[Any]:
        if (at := self.header.positions.get(name)) is None:
            return [None] * len(self)
        try:
            return list(map(itemgetter(at), self.rows))
        except IndexError:
            return [row[at] if at < len(row) else None for row in self.rows]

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
        records = [dict(zip(columns, row, strict=False)) for row in (fitting or self.rows)[:500]]
        # The file's own columns come first, as a position counts them.
        return {name: [] for name in columns} | flatten(records)


def suspects(header: Header, rows: list[list[Any]]) -> set[int]:
    """Return the few rows that need a closer look, as they may be blank or a header."""
    marks = {"", str(header.cells[0]).strip() if header.cells else ""}
    return {at for at, row in enumerate(rows) if not row or str(row[0]).strip() in marks}


def is_header(header: Header, row: list[Any], where: str) -> bool:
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
    if len(cells) == len(own) or _texts(cells)[:1] != _texts(own)[:1]:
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
