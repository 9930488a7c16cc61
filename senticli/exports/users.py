"""The authors' table of `--users`: opening it, and joining it to posts."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from senticli import column_names
from senticli.attributes import COUNTS, parse_cells
from senticli.errors import SenticliError, listing
from senticli.exports.alignment import Aligner
from senticli.exports.columns import Layout, find_column, recognize_users
from senticli.exports.options import ReadOptions
from senticli.exports.parser import Parser
from senticli.exports.sources import as_paths, find_inputs
from senticli.formats import Hints, Stream, first_records, open_objects, open_stream
from senticli.posts import AUTHOR_ATTRIBUTES

_MISSING = -1

#: What an author has. A users table's `created_at` is the sign-up date, so time is not among them.
_OF_AUTHORS = (*AUTHOR_ATTRIBUTES, "birthday")


def _numbers(keys: Iterable[str | None]) -> NDArray[np.int64]:
    """Return a number for each key: a numeric id itself, a negative hash, or -1 for none."""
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
    """The table in arrays, at about 50 bytes an author: millions of them go to every worker."""

    keys: NDArray[np.int64]  # sorted
    codes: dict[str, NDArray[Any]]  # field -> a count, or an index into its `values`, per key
    values: dict[str, list[Any]]  # field -> its distinct values, and None at the end

    def __len__(self) -> int:
        return len(self.keys)

    @classmethod
    def gather(cls, parts: Iterable[tuple[list[str | None], dict[str, list[Any]]]]) -> Users:
        """Build the table from each block's keys and typed columns. An author's last row wins."""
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
        """Return each field's value for each author, and how many authors the table has."""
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


class UsersFile:
    """The file of `--users`. All exports of a run share it, so that it is read once."""

    def __init__(self, options: ReadOptions) -> None:
        if paths := as_paths(options.users):
            if paths[0].is_dir():
                raise SenticliError(f"--users takes a file, but {paths[0]} is a folder.")
            stream = Stream(find_inputs(paths)[0])
            self.name, self._reader = stream.name, open_stream(stream, Hints(of_users=True))
        else:
            self.name, self._reader = "The users table", open_objects(options.users)
        self._first = first_records(self._reader)
        self.sample = sample = self._first.sample()
        self.columns = list(sample)
        chosen = {name: column for name, column in options.chosen.items() if name != "text"}
        self.layout = recognize_users(sample, chosen)
        if self.columns[:1] == ["text"] and not self.layout.columns.keys() & set(_OF_AUTHORS):
            self.layout = self._by_values()
        if not self.layout.columns.keys() & {"author", "nickname"}:
            raise SenticliError(
                f"{self.name} has no column of user ids. Name it with --map author=COLUMN.\n"
                f"Columns: {listing(self.columns)}."
            )
        self._tables: dict[tuple[str, ...], Users] = {}

    def _by_values(self) -> Layout:
        """Recognize a table without a header: the key first, the rest by their values."""
        columns = {"author": self.columns[0]}
        for name in ("gender", "birthday"):
            fitting = [
                column for column in self.columns[1:] if any(parse_cells(name, self.sample[column]))
            ]
            if fitting:
                columns[name] = fitting[0]
        return Layout(columns)

    @cached_property
    def fields(self) -> dict[str, str]:
        """Field -> column."""
        return {name: column for name, column in self.layout.columns.items() if name in _OF_AUTHORS}

    def joined_to(self, layout: Layout, chosen: dict[str, str]) -> dict[str, str]:
        """Return the fields that these posts take from here. A home wins over an IP region."""
        fields = dict(self.fields)
        if "location" in fields and (own := layout.columns.get("location")):
            is_home = not column_names.is_ip_region(fields["location"])
            if is_home and column_names.is_ip_region(own) and "location" not in chosen:
                del layout.columns["location"]
            else:
                del fields["location"]
        return fields

    def table(self, by_name: bool, others: list[str]) -> Users:
        """Return the authors' fields and `others` of the columns, by nickname or by id."""
        has = self.layout.columns
        key = "nickname" if "nickname" in has and (by_name or "author" not in has) else "author"
        fields = [*self.fields, *(name for name in others if find_column(name, self.columns))]
        if (key, *fields) not in self._tables:
            self._tables[key, *fields] = Users.gather(self._parts(key, fields))
        return self._tables[key, *fields]

    def _parts(
        self, key: str, fields: list[str]
    ) -> Iterator[tuple[list[str | None], dict[str, list[Any]]]]:
        aligner = None
        key_column = self.layout.columns[key]
        if (header := self._reader.header) and key_column in header.positions:
            aligner = Aligner.of(header.columns, self._first, key_column, frozenset(), False)
        parser = Parser(self._reader.decoder, self.layout, self.columns, aligner=aligner)
        for block in self._reader.blocks(None, False):
            parsed = parser.parse(block, [key, *fields])
            yield parsed.keys(key), {name: parsed.typed(name) or [] for name in fields}
