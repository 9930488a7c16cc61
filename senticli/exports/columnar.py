"""Tables that are columns already: Parquet files and DataFrames."""

from collections.abc import Collection, Iterator
from typing import Any

from senticli.errors import SenticliError
from senticli.exports.blocks import BLOCK_RECORDS, Block, Position
from senticli.exports.headers import column_names
from senticli.exports.records import Reading, Records, flatten, nested_column
from senticli.exports.streams import Stream


class ColumnRecords(Records):
    """`table` is the block itself: a pyarrow RecordBatch, or a slice of the DataFrame."""

    def __init__(self, block: Block, wanted: Collection[str] | None = None) -> None:
        super().__init__()
        self.table = block.data
        self.damaged = self._is_frame = hasattr(self.table, "iloc")
        self._names = column_names(
            self.table.columns if self._is_frame else self.table.schema.names
        )

    def __len__(self) -> int:
        return len(self.table)

    def column(self, name: str) -> list[Any]:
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
        return self._names

    def values(self) -> list[dict[str, Any]]:
        rows = zip(*map(self._top, self._names), strict=True)
        return [dict(zip(self._names, row, strict=True)) for row in rows]

    def sample(self) -> dict[str, list[Any]]:
        return {name: [] for name in self._names} if not len(self) else flatten(self.values())


def open_frame(frame: Any) -> Reading:
    if frame.ndim == 1:
        frame = frame.to_frame("text")

    def blocks(start: Position | None, peek: bool) -> Iterator[Block]:
        size = 500 if peek else BLOCK_RECORDS
        for at in range(0, max(len(frame), peek), size):
            part = frame.iloc[at : at + size]
            yield Block(part, at + 1, done=at + len(part))

    return Reading("dataframe", ColumnRecords, blocks, size=len(frame))


def open_parquet(stream: Stream) -> Reading:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def damaged(error: Exception) -> SenticliError:
        cause = str(error).partition("\n")[0]
        return SenticliError(f"{stream.name} is a damaged or unfinished Parquet file.\n{cause}")

    source = stream.whole() if stream.packed or stream.size is None else stream.path
    try:
        # Buffered, or each column of a row group is read whole, however large the group.
        file = pq.ParquetFile(source, buffer_size=1 << 18, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise damaged(error) from None

    def blocks(start: Position | None, peek: bool) -> Iterator[Block]:
        done = 0
        try:
            for batch in file.iter_batches(500 if peek else BLOCK_RECORDS, use_threads=False):
                yield Block(batch, done + 1, done=(done := done + len(batch)))
        except (pa.ArrowException, OSError) as error:
            raise damaged(error) from None
        if peek and not done:
            yield Block(pa.RecordBatch.from_pylist([], file.schema_arrow), 1)

    return Reading("parquet", ColumnRecords, blocks, size=file.metadata.num_rows)
