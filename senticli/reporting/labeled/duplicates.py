"""What identifies a post, and which records repeat an earlier one."""

import re
import tempfile
from dataclasses import dataclass
from datetime import datetime
from itertools import compress
from typing import Any

import numpy as np

from senticli.keys import keys_of
from senticli.posts import Posts
from senticli.reporting.labeled.hashes import name_hashes, quick_keys
from senticli.reporting.labeled.packing import PackedPosts

OWN_FIELDS = ("id", "author", "text")

_GROWTH = 8  # each run of keys is over so many times as long as the next,
_LONGEST_RUN = 1_500_000  # and a longer one than this goes to a file as it is
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+")  # a long id, after Excel: 7.4E+18


@dataclass
class Identities:
    """What tells the records of a block apart."""

    keys: np.ndarray  # 0 for an anonymous record, whose key is made from its place in the file
    anonymous: np.ndarray
    authors: np.ndarray  # a hash, or 0
    #: With --dedupe FIELDS: which records have them all, and a hash of the fields of each of those.
    compared: tuple[np.ndarray, np.ndarray] | None


def identities(posts: Posts, fields: tuple[str, ...] | None, for_sheet: bool) -> Identities:
    """Hash what identifies each record, and its `fields` if there are any. Erase rounded ids.

    The keys that sheets store are slower to make, so they are made only `for_sheet`.
    """
    if "+" in "".join(filter(None, posts.ids)):
        posts.ids = [None if id and _ROUNDED.fullmatch(id) else id for id in posts.ids]
    marks: list[Any] = posts.ids
    texts, anonymous = posts.texts, np.zeros(len(posts), bool)
    if not all(marks):
        # Without an author or a time of day, the same words may well be two people's.
        marks = [
            f"{author}\0{moment}"
            if mark is None and (author is not None or isinstance(moment, datetime))
            else mark
            for mark, author, moment in zip(
                marks, posts.authors, posts.attribute("time"), strict=True
            )
        ]
        anonymous = np.array([mark is None for mark in marks])
        marks, texts = list(compress(marks, ~anonymous)), list(compress(texts, ~anonymous))
    keys = np.zeros(len(posts), np.uint64)
    if for_sheet:
        keys[~anonymous] = keys_of(map("\0".join, zip(marks, texts, strict=True)))
    else:
        keys[~anonymous] = quick_keys(marks, texts)
    compared = None if fields is None else _compared(posts, fields)
    return Identities(keys, anonymous, name_hashes(posts.authors), compared)


def _compared(posts: Posts, fields: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    if not fields:
        return np.zeros(len(posts), bool), keys_of([])
    own = dict(zip(OWN_FIELDS, (posts.ids, posts.authors, posts.texts), strict=True))
    rows = list(zip(*(own.get(name) or posts.attribute(name) for name in fields), strict=True))
    whole = np.array([None not in row for row in rows], bool)  # two blanks are not the same id
    return whole, keys_of("\0".join(map(str, row)) for row in compress(rows, whole))


class Duplicates:
    """Remembers the records so far, in order to tell a duplicate."""

    def __init__(self) -> None:
        self._seen, self._other_authors = FirstAuthors(), FirstAuthors()
        self.unidentified = 0  # records that the usual rule can't compare

    def identify(
        self, block: Identities, posts: PackedPosts, position: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each record's key, and whether it is the first of its kind.

        `position` is the number of records before these in their file.
        """
        keys, anonymous = block.keys.copy(), block.anonymous
        rows = np.flatnonzero(anonymous).tolist()
        places = zip(rows, posts[anonymous].unpacked().texts, strict=True)
        keys[rows] = keys_of(f"\0{position + row}\0{text}" for row, text in places)
        first, authors = np.ones(len(keys), bool), block.authors
        if block.compared:
            whole, hashes = block.compared
            first[whole], _ = self._seen.add(hashes, authors[whole])
            return keys, first

        self.unidentified += len(rows)
        earliest, known = authors.copy(), ~anonymous
        first[known], earliest[known] = self._seen.add(keys[known], authors[known])
        # A known id and text are still another post if both records name authors, and those differ.
        other, signed = (authors != earliest) & (authors != 0) & (earliest != 0), keys + authors
        other[other], _ = self._other_authors.add(signed[other], authors[other])
        return np.where(other, signed, keys), first | other


class FirstAuthors:
    """Each key with the author that it first came with, in a tenth of the memory of a dict."""

    def __init__(self) -> None:
        self._runs: list[tuple[np.ndarray, np.ndarray]] = []  # sorted keys, and their authors

    def add(self, keys: np.ndarray, authors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Add keys. Return which of them occur for the first time, and each one's first author."""
        distinct, rows, inverse = np.unique(keys, return_index=True, return_inverse=True)
        earliest, fresh = authors[rows], np.ones(len(distinct), bool)
        for run, its_authors in self._runs:
            places = run.searchsorted(distinct)
            found = run.take(places, mode="clip") == distinct
            earliest[found], fresh[found] = its_authors[places[found]], False
        if fresh.any():
            self._store(distinct[fresh], earliest[fresh])
        first = np.zeros(len(keys), bool)
        first[rows[fresh]] = True
        return first, earliest[inverse]

    def _store(self, keys: np.ndarray, authors: np.ndarray) -> None:
        while self._runs and len(self._runs[-1][0]) <= min(_GROWTH * len(keys), _LONGEST_RUN):
            run, its_authors = self._runs.pop()
            places = run.searchsorted(keys)
            keys, authors = np.insert(run, places, keys), np.insert(its_authors, places, authors)
        if len(keys) > _LONGEST_RUN:
            keys, authors = _in_file(keys), _in_file(authors)
        self._runs.append((keys, authors))


def _in_file(array: np.ndarray) -> np.ndarray:
    """Return a copy that takes memory only where it is read, and gives it back when it is gone."""
    with tempfile.TemporaryFile() as file:
        file.write(array.data)
        file.flush()
        return np.asarray(np.memmap(file, array.dtype, "r"))
