"""Rows of integers, read back in parts that each hold all the rows of their authors."""

import tempfile
import weakref
from collections.abc import Iterator
from functools import cached_property
from typing import IO

import numpy as np

ROW = np.dtype([("author", "u8"), ("group", "i4"), ("outcome", "i4")])

_BUCKETS = 256  # of authors, by the lowest byte of their keys
_MOST_ROWS = 200_000  # in memory, and about as many in a part


class Ledger:
    """Keeps the latest rows in memory and the others in a temporary file, sorted by bucket."""

    def __init__(self) -> None:
        self._waiting = [np.empty(0, ROW)]
        self._waiting_rows = 0
        self._runs: list[np.ndarray] = []  # where each bucket of a written run starts, in bytes

    def add(self, rows: np.ndarray) -> None:
        """Append rows."""
        self._waiting.append(rows)
        self._waiting_rows += len(rows)
        if self._waiting_rows >= _MOST_ROWS:
            self._write()

    def parts(self) -> Iterator[np.ndarray]:
        """Yield every row once. No author is in two parts."""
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
            yield np.frombuffer(b"".join(pieces), ROW)

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the ledger)
        weakref.finalize(self, file.close)
        return file

    def _write(self) -> None:
        rows = np.concatenate(self._waiting)
        buckets = rows["author"].astype(np.uint8)
        ends = np.cumsum(np.bincount(buckets, minlength=_BUCKETS))
        start = self._file.seek(0, 2)
        self._file.write(rows.take(np.argsort(buckets, kind="stable")).data)
        self._runs.append(start + ROW.itemsize * np.append(0, ends))
        self._waiting, self._waiting_rows = [], 0
