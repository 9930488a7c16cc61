"""The authors' table of `--users`, in arrays: millions of authors go to every worker."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from senticli.attributes.values import COUNTS

_MISSING = -1


def _numbers(keys: Iterable[str | None]) -> NDArray[np.int64]:
    """A numeric id stands for itself, any other key for a negative hash, and no key for -1."""
    return np.array(
        [
            int(key) if key and len(key) < 19 and key.isdecimal() and key[0] != "0" else _hash(key)
            for key in keys
        ],
        dtype=np.int64,
    )


def _hash(key: str | None) -> int:
    if key is None:
        return _MISSING
    digest = blake2b(key.encode(errors="replace"), digest_size=8).digest()
    return -2 - (int.from_bytes(digest) >> 2)


@dataclass
class Users:
    """Picklable, at about 50 bytes an author."""

    keys: NDArray[np.int64]  # sorted
    codes: dict[str, NDArray[Any]]  # field -> a count, or an index into its `values`, per key
    values: dict[str, list[Any]]  # field -> its distinct values, and None at the end

    def __len__(self) -> int:
        return len(self.keys)

    @classmethod
    def gather(cls, parts: Iterable[tuple[list[str | None], dict[str, list[Any]]]]) -> "Users":
        """From (keys, field -> typed values) of each block. The last row of an author wins."""
        keys = [np.empty(0, np.int64)]
        codes: dict[str, list[NDArray[Any]]] = {}
        distinct: dict[str, dict[Any, int]] = {}
        for part, columns in parts:
            keys.append(_numbers(part))
            for name, column in columns.items():
                if name in COUNTS:
                    numbers = [_MISSING if count is None else count for count in column]
                else:
                    seen = distinct.setdefault(name, {})
                    numbers = [seen.setdefault(value, len(seen)) for value in column]
                kind = np.int64 if name in COUNTS else np.int32
                codes.setdefault(name, []).append(np.array(numbers, dtype=kind))
        everyone = np.concatenate(keys)
        unique, from_end = np.unique(everyone[::-1], return_index=True)
        rows = (len(everyone) - 1 - from_end)[unique != _MISSING]
        return cls(
            everyone[rows],
            {name: np.concatenate(codes.pop(name))[rows] for name in list(codes)},
            {name: [*seen, None] for name, seen in distinct.items()},
        )

    def join(
        self, authors: Sequence[str | None], fields: Collection[str]
    ) -> tuple[dict[str, list[Any]], int]:
        """Field -> its value for each author, and how many of the authors the table has."""
        if not len(self):
            return {}, 0
        wanted = _numbers(authors)
        rows = np.minimum(np.searchsorted(self.keys, wanted), len(self) - 1)
        found = self.keys[rows] == wanted
        columns = {}
        for name in self.codes.keys() & set(fields):
            codes = np.where(found, self.codes[name][rows], _MISSING).tolist()
            if name in self.values:
                columns[name] = list(map(self.values[name].__getitem__, codes))
            else:
                columns[name] = [None if code == _MISSING else code for code in codes]
        return columns, int(found.sum())
