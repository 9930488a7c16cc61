"""Posts in memory: DataFrames and other tables of columns, dicts and texts."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sized
from itertools import chain, islice
from typing import Any

from senticli.formats.blocks import BLOCK_RECORDS, Block, Position, batches, row_blocks
from senticli.formats.headers import name_columns
from senticli.formats.records import SAMPLED, Reader, Records, dig, flatten, nested_column


class ColumnRecords(Records):
    """Records in a slice of a DataFrame or in a pyarrow RecordBatch, which is `table`."""

    def __init__(self, block: Block, wanted: Collection[str] | None = None) -> None:
        super().__init__()
        self.table = block.data
        self.damaged = self._is_frame = hasattr(self.table, "iloc")
        self._names = name_columns(
            self.table.columns if self._is_frame else self.table.schema.names
        )

    def __len__(self) -> int:
        return len(self.table)

    def column(self, name: str) -> list[Any]:
        """Return a column's values, with None for a missing one."""
        return nested_column(self._top, name)

    def _top(self, name: str) -> list[Any]:
        if name not in self._names:
            return [None] * len(self)
        if not self._is_frame:
            return self.table.column(self._names.index(name)).to_pylist()
        column = self.table.iloc[:, self._names.index(name)]
        if column.hasnans:
            column = column.astype(object).where(column.notna(), None)
        return column.tolist()

    def keys(self) -> list[str]:
        """Return the names of the columns."""
        return self._names

    def columns(self) -> dict[str, list[Any]]:
        """Return every column, with None for a missing value."""
        return {name: self._top(name) for name in self._names}

    def values(self) -> list[dict[str, Any]]:
        """Return each row as a dict."""
        return by_row(self.columns())

    def sample(self) -> dict[str, list[Any]]:
        """Return some values of every column, nested ones too."""
        return {name: [] for name in self._names} if not len(self) else flatten(self.values())


def open_frame(frame: Any) -> Reader:
    """Open a DataFrame or a Series."""
    if frame.ndim == 1:
        frame = frame.to_frame("text")

    def blocks(start: Position | None, peek: bool) -> Iterator[Block]:
        size = SAMPLED if peek else BLOCK_RECORDS
        starts = range(0, len(frame), size) or ([0] if peek else [])  # no rows still show columns
        return row_blocks(frame.iloc[at : at + size] for at in starts)

    return Reader("dataframe", ColumnRecords, blocks, size=len(frame))


class ObjectRecords(Records):
    """Records that are dicts already."""

    def __init__(self, objects: list[dict[str, Any]]) -> None:
        super().__init__()
        self.damaged = True
        self._objects = objects

    def __len__(self) -> int:
        return len(self._objects)

    def column(self, name: str) -> list[Any]:
        """Return a key's value in each record, or None."""
        return nested_column(lambda key: dig(self._objects, [key]), name)

    def values(self) -> list[dict[str, Any]]:
        """Return the dicts."""
        return self._objects


def open_objects(source: Any) -> Reader:
    """Open a DataFrame, a Series, a dict of columns, or any iterable of dicts or texts."""
    if hasattr(source, "iloc"):
        return open_frame(source)
    if isinstance(source, Mapping):
        source = by_row(source)
    size = len(source) if isinstance(source, Sized) else None
    rest = batches(source)
    first = list(islice(rest, 1))

    def blocks(start: Position | None, peek: bool) -> Iterator[Block]:
        whole = chain(first, rest) if size is None else batches(source)
        return row_blocks(first if peek else whole)

    return Reader("objects", _decode_objects, blocks, size=size, open_keys=True)


def by_row(columns: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    """Turn a dict of columns into a dict for each row."""
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _decode_objects(block: Block, wanted: Collection[str] | None) -> ObjectRecords:
    return ObjectRecords(
        [dict(item) if isinstance(item, Mapping) else {"text": item} for item in block.data]
    )
