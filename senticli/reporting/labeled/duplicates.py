"""What identifies a post, and which records repeat an earlier one."""

import re
from dataclasses import dataclass
from datetime import datetime
from itertools import compress

import numpy as np

from senticli.keys import keys_of
from senticli.posts import Posts
from senticli.reporting.labeled.hashes import name_hashes
from senticli.reporting.labeled.packing import PackedPosts

OWN_FIELDS = ("id", "author", "text")

_GROWTH = 8  # each run of keys is over so many times as long as the next
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+")  # a long id, after Excel: 7.4E+18


@dataclass
class Identities:
    """What tells the records of a block apart."""

    keys: np.ndarray  # 0 for an anonymous record, whose key is made from its place in the file
    anonymous: np.ndarray
    authors: np.ndarray  # a hash, or 0
    #: With --dedupe FIELDS: which records have them all, and a hash of the fields of each of those.
    compared: tuple[np.ndarray, np.ndarray] | None


def identities(posts: Posts, fields: tuple[str, ...] | None) -> Identities:
    """Hash what identifies each record, and its `fields` if there are any. Erase rounded ids."""
    if "+" in "".join(filter(None, posts.ids)):
        posts.ids = [None if id and _ROUNDED.fullmatch(id) else id for id in posts.ids]
    marks, texts, anonymous = posts.ids, posts.texts, np.zeros(len(posts), bool)
    if None in marks:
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
    keys, pairs = np.zeros(len(posts), np.uint64), zip(marks, texts, strict=True)
    keys[~anonymous] = keys_of(f"{mark}\0{text}" for mark, text in pairs if mark is not None)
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
        self._seen, self._seen_with_author = KeySet(), KeySet()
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
        first = np.ones(len(keys), bool)
        if block.compared:
            whole, hashes = block.compared
            first[whole] = self._seen.add(hashes)
            return keys, first

        self.unidentified += len(rows)
        first[~anonymous] = self._seen.add(keys[~anonymous])
        # A known id and text are still another post if both records name authors, and those differ.
        named, signed = block.authors != 0, keys + block.authors
        new_author = np.zeros_like(first)
        recorded = ~anonymous & (first | named)
        new_author[recorded] = self._seen_with_author.add(signed[recorded])
        other_post = ~first & new_author
        other_post[other_post] = ~self._seen_with_author.holds(keys[other_post])
        return np.where(other_post, signed, keys), first | other_post


class KeySet:
    """A set of keys in sorted runs. Python's own would take eight times the memory."""

    def __init__(self) -> None:
        self._runs: list[np.ndarray] = []

    def holds(self, keys: np.ndarray) -> np.ndarray:
        """Return which keys are in the set."""
        found = np.zeros(len(keys), bool)
        for run in self._runs:
            found |= run.take(np.searchsorted(run, keys), mode="clip") == keys
        return found

    def add(self, keys: np.ndarray) -> np.ndarray:
        """Add keys, and return which of them occur here for the first time."""
        fresh, rows = np.unique(keys, return_index=True)
        absent = ~self.holds(fresh)
        fresh, rows = fresh[absent], rows[absent]
        while self._runs and len(self._runs[-1]) <= _GROWTH * len(fresh):
            run = self._runs.pop()
            run.resize(len(run) + len(fresh), refcheck=False)  # in place, to spare a copy
            run[-len(fresh) :] = fresh
            run.sort(kind="stable")  # quick on two sorted parts
            fresh = run
        if len(fresh):
            self._runs.append(fresh)
        first = np.zeros(len(keys), bool)
        first[rows] = True
        return first
