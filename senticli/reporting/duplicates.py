"""What identifies a post, and which records repeat an earlier one."""

import re
from datetime import datetime
from itertools import compress
from typing import Any

import numpy as np

from senticli.posts import Posts
from senticli.reporting.hashes import name_hashes
from senticli.reporting.labeled_posts import KeySet, keys_of

OWN_FIELDS = ("id", "author", "text")

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+")  # a long id, after Excel: 7.4E+18


class Duplicates:
    """Gives records their keys, and remembers them in order to tell a duplicate."""

    def __init__(self, fields: tuple[str, ...] | None) -> None:
        self._fields = fields  # that duplicates share; None for the usual rule
        self._seen, self._seen_with_author = KeySet(), KeySet()
        self.unidentified = 0  # records that the usual rule can't compare

    def identify(self, posts: Posts, position: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each record's key, and whether it is the first of its kind.

        `position` is the number of records before these in their file. Rounded ids are erased.
        """
        if "+" in "".join(filter(None, posts.ids)):
            posts.ids = [None if id and _ROUNDED.fullmatch(id) else id for id in posts.ids]
        keys, anonymous = _keys(posts, position)
        if self._fields is not None:
            return keys, self._first_by_fields(posts, self._fields)

        self.unidentified += int(anonymous.sum())
        first = anonymous.copy()
        first[~anonymous] = self._seen.add(keys[~anonymous])
        # A known id and text are still another post if both records name authors, and those differ.
        authors = name_hashes(posts.authors)
        named, signed = authors != 0, keys + authors
        new_author = np.zeros_like(first)
        recorded = ~anonymous & (first | named)
        new_author[recorded] = self._seen_with_author.add(signed[recorded])
        other_post = ~first & new_author
        other_post[other_post] = ~self._seen_with_author.holds(keys[other_post])
        return np.where(other_post, signed, keys), first | other_post

    def _first_by_fields(self, posts: Posts, fields: tuple[str, ...]) -> np.ndarray:
        first = np.ones(len(posts), bool)
        if fields:
            own = dict(zip(OWN_FIELDS, (posts.ids, posts.authors, posts.texts), strict=True))
            columns = [own.get(name) or posts.attribute(name) for name in fields]
            rows = list(zip(*columns, strict=True))
            whole = np.array([None not in row for row in rows])  # two blanks are not the same id
            described = ("\0".join(map(str, row)) for row in compress(rows, whole))
            first[whole] = self._seen.add(keys_of(described))
        return first


def _keys(posts: Posts, position: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each record's key, and whether it has nothing but its place in the file to go by.

    Without an author or a time of day, the same words may well be two people's.
    """
    marks: list[Any] = posts.ids
    anonymous = np.zeros(len(posts), bool)
    if None in marks:
        marks, times = marks.copy(), posts.attribute("time")
        for row, (author, moment) in enumerate(zip(posts.authors, times, strict=True)):
            if marks[row] is None:
                anonymous[row] = author is None and not isinstance(moment, datetime)
                marks[row] = f"\0{position + row}" if anonymous[row] else f"{author}\0{moment}"
    described = (f"{mark}\0{text}" for mark, text in zip(marks, posts.texts, strict=True))
    return keys_of(described), anonymous
