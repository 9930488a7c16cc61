"""Rows of integers, read back in parts that each hold all the rows of their keys."""

import tempfile
import weakref
from collections.abc import Iterator
from functools import cached_property
from typing import IO

import numpy as np

_BUCKETS = 256  # by the lowest byte of a key
_MOST_ROWS = 100_000  # in memory, and about as many in a part


class Ledger:
    """Keeps the latest rows in memory and the others in a temporary file, sorted by bucket."""

    def __init__(self, row: np.dtype, key: str) -> None:
        """`key` is the field of `row` whose equal values stay together. It must be a hash."""
        self._row, self._key = row, key
        self._waiting = [np.empty(0, row)]
        self._waiting_rows = 0
        self._runs: list[np.ndarray] = []  # where each bucket of a written run starts, in bytes

    def add(self, rows: np.ndarray) -> None:
        """Append rows."""
        self._waiting.append(rows)
        self._waiting_rows += len(rows)
        if self._waiting_rows >= _MOST_ROWS:
            self._write()

    def parts(self) -> Iterator[np.ndarray]:
        """Yield every row once. No key is in two parts."""
        if not self._runs:
            yield np.concatenate(self._waiting)
            return
        if self._waiting_rows:
            self._write()
        step = max(1, _BUCKETS // len(self._runs))
        for first in range(0, _BUCKETS, step):
            last, pieces = min(first + step, _BUCKETS), []
            for starts in self._runs:
                self._file.seek(starts[first])
                pieces.append(self._file.read(starts[last] - starts[first]))
            yield np.frombuffer(b"".join(pieces), self._row)

    @cached_property
    def _file(self) -> IO[bytes]:
        return temporary_file(self)

    def _write(self) -> None:
        rows = np.concatenate(self._waiting)
        buckets = rows[self._key].astype(np.uint8)
        ends = np.cumsum(np.bincount(buckets, minlength=_BUCKETS))
        start = self._file.seek(0, 2)
        self._file.write(rows.take(np.argsort(buckets, kind="stable")).data)
        self._runs.append(start + self._row.itemsize * np.append(0, ends))
        self._waiting, self._waiting_rows = [], 0


def temporary_file(owner: object) -> IO[bytes]:
    """Return a temporary file that lasts as long as its owner."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    weakref.finalize(owner, file.close)
    return file
