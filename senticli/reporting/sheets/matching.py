"""Finds a sheet's rows among the posts, and tells whether they were drawn from those posts.

A sheet knows its posts by their keys, and all that it was drawn from by a digest of keys. Keys
depend on how a file is read, so a sheet must outlive them: its rows are then found by their texts,
and must lie across the posts as a random draw would.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

import numpy as np

from senticli.errors import SenticliError
from senticli.reporting.labeled.counting import DistinctPosts, PostCounter
from senticli.reporting.labeled.posts import LabeledPost
from senticli.reporting.sheets.sheet import Draw

UNLIKELY = 1e-4  # how often a test may refuse a sheet that is sound

_ESCAPE = re.compile("_(?:x[0-9A-Fa-f]{4}_)+")  # how xlsx spells a control character
_SIZE_TOLERANCE = 0.01  # it bounds the bias from posts that couldn't be drawn, as a share


@dataclass
class Row:
    """A row of a sheet."""

    number: int  # in the order of the draw, however the sheet has been sorted since
    key: int
    text: str
    id: str | None
    time: Any
    cells: dict[str, Any]  # target -> its code as written


@dataclass
class _Match:
    rank: tuple[bool, bool, bool, float]  # the same key, id and time, and then a random number
    post: LabeledPost
    selected: bool  # whether the report is about this post
    place: int | None  # among the posts that the draw could pick, if it is one of them


class RowFinder:
    """Keeps, for each row of a sheet, the post that is most like it."""

    def __init__(self, rows: Sequence[Row], draw: Draw) -> None:
        self._rows, self._draw, self._selection = rows, draw, draw.selection
        self._clues: dict[Any, list[int]] = defaultdict(list)  # key, id or opening -> rows
        for at, row in enumerate(rows):
            for clue in filter(None, {row.key, row.id, _opening(row.text)}):
                self._clues[clue].append(at)
        self._matches: dict[int, _Match] = {}
        self._drawable = 0
        # Of several posts with a row's text, each is as likely to be the one that was drawn.
        self._random = np.random.default_rng(0)

    def find(self, distinct: DistinctPosts) -> None:
        """Look for the rows among some posts."""
        batch, posts, clues = distinct.batch, distinct.batch.posts, self._clues
        times = posts.attribute("time")
        drawable = distinct.eligible & self._selection.in_period(times)
        drawable &= self._selection.matches(posts.texts)
        places = self._drawable + np.cumsum(drawable) - 1
        self._drawable += int(drawable.sum())
        marks = zip(batch.keys.tolist(), posts.ids, map(_opening, posts.texts), strict=True)
        for index, (key, id, opening) in enumerate(marks):
            if not (key in clues or id in clues or opening in clues):
                continue
            for at in sorted({*clues.get(key, ()), *clues.get(id, ()), *clues.get(opening, ())}):
                row, best = self._rows[at], self._matches.get(at)
                if best and best.rank[0]:
                    continue
                same = row.key == key, bool(id) and row.id == id, row.time == times[index]
                rank = (*same, self._random.random())
                if best and rank < best.rank:
                    continue
                if row.key == key or _alike(row.text, posts.texts[index]):
                    place = int(places[index]) if drawable[index] else None
                    selected = bool(distinct.selected[index])
                    self._matches[at] = _Match(rank, batch.picked([index])[0], selected, place)

    def posts(self, counter: PostCounter) -> dict[int, LabeledPost]:
        """Return the post of each row that the report is about, by row number, or refuse the sheet.

        `find` must have seen all posts.
        """
        same_posts = self._draw.posts in (counter.eligible.digest, counter.worded.digest)
        if not self._selection.covers(counter.selection):
            raise _other_posts()
        for at, row in enumerate(self._rows):
            match = self._matches.get(at)
            by_key = match.post if match and match.rank[0] else None
            if not any(map(bool, row.cells.values())):
                continue
            if _letters(by_key.text)[:30] != _letters(row.text)[:30] if by_key else same_posts:
                raise SenticliError(
                    f"Row {row.number} of the checked sheet no longer holds the post that was "
                    "drawn.\nUndo any edit to its text, or any sort of only some columns."
                )
        if not same_posts:
            if not (self._has_its_size(counter) and self._looks_random()):
                raise _other_posts()
            counter.notes.append(
                "The posts are not quite as they were read for the checked sheet. Its rows were "
                "found by their texts, and lie across the posts as a random sample does."
            )
        selected = ((at, match) for at, match in self._matches.items() if match.selected)
        return {self._rows[at].number: match.post for at, match in selected}

    def _has_its_size(self, counter: PostCounter) -> bool:
        size, now = self._draw.size, (counter.eligible.size, counter.worded.size)
        return size is None or any(abs(one - size) <= _SIZE_TOLERANCE * size for one in now)

    def _looks_random(self) -> bool:
        """Return whether all rows were found, evenly spread and with no stretch left out."""
        from scipy.stats import kstest

        places = [match.place for match in self._matches.values() if match.place is not None]
        if len(self._matches) < len(self._rows) or not places:
            return False
        # The widest gap between rows shows a file that was added, which the spread may not.
        gap = (np.diff([-1, *sorted(places), self._drawable]).max() - 1) / self._drawable
        of_gap = (len(places) + 1) * (1 - gap) ** len(places)
        of_spread = kstest((np.array(places) + 0.5) / self._drawable, "uniform").pvalue
        return bool(min(of_gap, of_spread) >= UNLIKELY)


def _opening(text: str) -> str:
    """Return a text's start without white space, which spreadsheets change."""
    return "".join(text[:120].split())[:60]


def _letters(text: str) -> str:
    """Return a text's first letters, which no spreadsheet changes."""
    return "".join(filter(str.isalpha, _ESCAPE.sub("", text[:1000])))


def _alike(written: str, text: str) -> bool:
    """Return whether a row's text is a post's, though it may have been cut or lack a title."""
    part, whole = _letters(written)[:200], _letters(text)
    if part in whole:
        return True
    shared = SequenceMatcher(None, part, whole, autojunk=False).find_longest_match()
    return 2 * shared.size > len(part)


def _other_posts() -> SenticliError:
    return SenticliError(
        "The checked sheet was drawn from other posts than this report counts.\nGive `report` the "
        "same files, --dedupe, --since, --until, --match and --exclude that `sample` had."
    )
