"""Parquet. A Parquet input keeps its types. Any other column has one if all its values share it.

Workers import this module too, and memory counts in each. So `pyarrow.parquet` is imported where it
is used, and the usual arrays are made from buffers: `pa.array` would import pandas, at 70 MB.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time
from pathlib import Path
from types import NoneType
from typing import IO, Any

import numpy as np
import pyarrow as pa

from senticli.cells import cell_text, replace_surrogates, utf8
from senticli.errors import SenticliError
from senticli.formats.blocks import BLOCK_RECORDS, Block, Position, row_blocks
from senticli.formats.memory import ColumnRecords
from senticli.formats.records import SAMPLED, Hints, Reader, Records
from senticli.formats.streams import Stream
from senticli.formats.writer import CodedColumn, OutputBlock, Titles, Writer

#: The Python types that have an Arrow type, as has a mix of numbers. All else is written as text.
_NUMBERS = {int: np.int64, float: np.float64, bool: np.bool_}
_MOMENTS = {datetime, date, time}
_EXACT = 2**53  # a float may round a larger integer

_ROW_GROUP_BYTES = 32 << 20


def open_parquet(stream: Stream, hints: Hints) -> Reader:
    """Open a Parquet file, to be read a batch at a time."""
    import pyarrow.parquet as pq

    def damaged(error: Exception) -> SenticliError:
        cause = str(error).partition("\n")[0]
        return SenticliError(f"{stream.name} is a damaged or unfinished Parquet file.\n{cause}")

    source = stream.path if stream.is_plain_file else stream.whole()
    try:
        # Buffered, or each column of a row group is read whole, however large the group.
        file = pq.ParquetFile(source, buffer_size=1 << 18, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise damaged(error) from None

    def blocks(start: Position | None, peek: bool) -> Iterator[Block]:
        size = SAMPLED if peek else BLOCK_RECORDS
        try:
            yield from row_blocks(file.iter_batches(size, use_threads=False))
        except (pa.ArrowException, OSError) as error:
            raise damaged(error) from None
        if peek and not file.metadata.num_rows:
            yield Block(pa.RecordBatch.from_pylist([], file.schema_arrow), 1)

    return Reader("parquet", ColumnRecords, blocks, size=file.metadata.num_rows)


class ParquetWriter(Writer):
    """Writes Parquet, with one type for each column across all blocks."""

    def encode(self, records: Records, fields: list[CodedColumn]) -> OutputBlock:
        """Return a block as an Arrow batch."""
        if isinstance(records, ColumnRecords) and self.source_format == "parquet":
            table = dict(zip(records.keys(), records.table.columns, strict=True))
        else:
            table = records.columns()
            if self.source_format == "xlsx":  # where a blank cell is "" in a column of any type
                table = {k: [None if c == "" else c for c in cells] for k, cells in table.items()}
            table = {name: _array(cells, records.counts) for name, cells in table.items()}
        table |= {field.name: _added_array(field) for field in fields}
        return _part(list(table.values()), list(table))

    def assemble(
        self, parts: Callable[[], Iterable[OutputBlock]], header: Titles, file: IO[bytes]
    ) -> None:
        """Write all blocks, cast to the types that hold every value."""
        import pyarrow.parquet as pq

        types = _common_types(parts())
        schema = pa.schema(
            [(replace_surrogates(name, Counter()), types.get(name, "string")) for name in header]
        )
        with pq.ParquetWriter(file, schema) as output:
            group: list[pa.RecordBatch] = []
            for part in parts():
                arrays = _arrays(part)
                blank = pa.nulls(len(arrays[part.columns[-1]]))
                columns = zip(header, schema.types, strict=True)
                cast = [_cast(arrays.get(name, blank), kind) for name, kind in columns]
                group.append(pa.record_batch(cast, schema=schema))
                if sum(batch.nbytes for batch in group) > _ROW_GROUP_BYTES:
                    output.write_table(pa.Table.from_batches(group))
                    group = []
            if group:
                output.write_table(pa.Table.from_batches(group))

    def reread(self, path: Path, columns: list[str], records: int) -> Iterator[OutputBlock]:
        """Yield the first rows of an output as blocks."""
        import pyarrow.parquet as pq

        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches(BLOCK_RECORDS):
                if records > 0:
                    yield _part(batch[:records].columns, columns)
                records -= len(batch)


def _array(cells: list[Any], counts: Counter[str]) -> pa.Array:
    """Return a column in the type that all its values share, or else as text."""
    kinds = set(map(type, cells))
    is_given = np.array(
        [c is not None for c in cells] if NoneType in kinds else [True] * len(cells)
    )
    kinds.discard(NoneType)
    if kinds == {int, float} and all(abs(cell) <= _EXACT for cell in cells if type(cell) is int):
        kinds = {float}
    if not kinds:
        return pa.nulls(len(cells))
    kind = kinds.pop() if len(kinds) == 1 else object
    with suppress(pa.ArrowException, OverflowError):
        if kind in _NUMBERS:
            numbers = [0 if cell is None else cell for cell in cells]
            return _number_array(np.array(numbers, _NUMBERS[kind]), is_given)
        if kind in _MOMENTS:
            return pa.array(cells)
    texts = cells if kind is str and is_given.all() else list(map(cell_text, cells))
    try:
        return _text_array(list(map(str.encode, texts)), is_given)
    except UnicodeEncodeError:
        return _text_array([utf8(text, counts) for text in texts], is_given)


def _added_array(field: CodedColumn) -> pa.Array:
    is_given = np.array([value is not None for value in field.values])[field.codes]
    if field.is_probability:
        return _number_array(np.array(field.values, np.float64)[field.codes], is_given)
    return _text_array(field.spelled(lambda text: utf8(text or "", Counter())), is_given)


def _number_array(numbers: np.ndarray, is_given: np.ndarray) -> pa.Array:
    data = np.packbits(numbers, bitorder="little") if numbers.dtype == bool else numbers
    return _from_buffers(pa.from_numpy_dtype(numbers.dtype), is_given, data)


def _text_array(texts: list[bytes], is_given: np.ndarray) -> pa.Array:
    ends = np.cumsum([0, *map(len, texts)], dtype=np.int32)
    return _from_buffers(pa.string(), is_given, ends, b"".join(texts))


def _from_buffers(kind: pa.DataType, is_given: np.ndarray, *data: Any) -> pa.Array:
    buffers = map(pa.py_buffer, [np.packbits(is_given, bitorder="little"), *data])
    return pa.Array.from_buffers(kind, len(is_given), list(buffers))


def _part(arrays: list[pa.Array], columns: list[str]) -> OutputBlock:
    batch = pa.record_batch(arrays, list(map(str, range(len(arrays)))))
    buffer = pa.BufferOutputStream()
    with pa.ipc.new_stream(buffer, batch.schema) as stream:
        stream.write_batch(batch)
    return OutputBlock(buffer.getvalue().to_pybytes(), columns)


def _arrays(part: OutputBlock) -> dict[str, pa.Array]:
    batch = pa.ipc.open_stream(part.data).read_next_batch()
    return dict(zip(part.columns, batch.columns, strict=True))


def _common_types(parts: Iterable[OutputBlock]) -> dict[str, pa.DataType]:
    """Return each column's type that holds the values of all blocks without loss."""
    found: dict[str, set[pa.DataType]] = {}
    inexact = set()  # columns with an integer that a float would round
    for part in parts:
        for name, array in _arrays(part).items():
            if array.type != pa.null():
                found.setdefault(name, set()).add(array.type)
            if array.type == pa.int64():
                try:
                    array.cast(pa.float64())
                except pa.ArrowInvalid:
                    inexact.add(name)
    common = {}
    for name, types in found.items():
        if types == {pa.int64(), pa.float64()} and name not in inexact:
            types = {pa.float64()}
        common[name] = types.pop() if len(types) == 1 else pa.string()
    return common


def _cast(array: pa.Array, kind: pa.DataType) -> pa.Array:
    if array.type == pa.null():
        return pa.nulls(len(array), kind)
    if kind == pa.string() and array.type != kind:
        return pa.array([v if v is None else cell_text(v) for v in array.to_pylist()], kind)
    return array.cast(kind)
