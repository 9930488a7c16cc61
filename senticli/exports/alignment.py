"""Rows that don't fit their header. A missing value is harmless, and a wrong one is not.

A row may have gained or lost cells anywhere, and padding can hide that it has. So every way of
lining such a row up with the header is scored by the kinds of its cells. A column gets a cell only
if all the ways that score well agree on it, and a row whose text they disagree on is a reject.
"""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, dropwhile, groupby
from operator import attrgetter
from typing import Any, NamedTuple

from senticli import column_names
from senticli.attributes import COUNTS
from senticli.cell_kinds import (
    BLANK,
    CODE,
    COUNT,
    DATE,
    FORMS,
    LINK,
    LONG_NUMBER,
    NUMBER,
    SENTENCE,
    WORD,
    kind_of,
    shares_of,
)
from senticli.formats import Header, Records, RowRecords

#: weibo-crawler's rows stop early by design where the header has this column.
_OPTIONAL_REST = "是否原创"

_NUMBERS = frozenset({COUNT, NUMBER, LONG_NUMBER})
_PROSE = frozenset({WORD, SENTENCE})
_WORDS = frozenset({WORD, SENTENCE, CODE})

#: Field -> the kinds of its cells.
_KINDS = {
    **dict.fromkeys(("id", "second id", "thread", "author"), _NUMBERS | {CODE}),
    **dict.fromkeys(COUNTS, frozenset({COUNT})),
    "time": frozenset({DATE, NUMBER}),
}

#: The costs of a way to line a row up. A cell of a kind that its column expects gains 1.
_SKIPPED = 0.2  # a cell that no column gets
_STRANGE = 0.3  # words among numbers or dates, the reverse, or a blank for the text
_MISSING = 0.4  # cells that the row lacks before its end
_SECOND_FAULT = 0.5  # a gap that doesn't explain the row's length
_AS_GOOD = 0.25  # ways whose costs are this close can't be told apart
_PROOF = 0.5  # what another way must gain before a row without surplus cells is moved
_LEARNED = 50  # rows
_SHIFTS = range(-3, 5)  # are tried beside the one that the row's length suggests
_RUN = 3  # rows in a row with the same surplus have a new column, and no stray delimiter


class Placement(NamedTuple):
    """Where a row has the cell of each column."""

    cells: tuple[int | None, ...]  # None where that is in doubt
    text: range  # the cells of the text: several if a delimiter split it, and none if in doubt


@dataclass(frozen=True)
class Aligner:
    """Knows what each column of a table holds, and finds the rows that don't fit it."""

    expected: tuple[frozenset[str], ...]  # the kinds that show a cell to be in its column
    text: int
    guards: tuple[tuple[str, str], ...]  # a column beside the text, and the kind of its cells
    is_merged: bool = False  # then a record is blank under the columns of the other files

    @classmethod
    def of(
        cls,
        columns: list[str],
        first: Records,
        text: str,
        added: frozenset[str],
        is_prose: bool = True,
    ) -> Aligner:
        """Learn a table's columns from their names, and from the first rows that fit those.

        `text` is the column without which a row is of no use: in a users table, the key.
        """
        own = _own_columns(columns, added, text)
        at = own.index(text)

        def expected_kinds(shares: list[dict[str, float]]) -> tuple[frozenset[str], ...]:
            found = list(map(_expected_kinds, own, shares))
            return (*found[:at], _PROSE if is_prose else found[at], *found[at + 1 :])

        by_names = cls(expected_kinds([{}] * len(own)), at, ())
        with_surplus = _without_added(columns, added)
        rows: Iterable[Sequence[Any]] = zip(
            *(first.column(name)[:_LEARNED] for name in with_surplus), strict=True
        )
        if isinstance(first, RowRecords) and not added:
            rows = first.rows[:_LEARNED]
        kinds = (tuple(map(kind_of, row)) for row in rows)
        fitting = [row for row in kinds if _place(by_names, row) is None]
        shares = [
            shares_of(row[column] for row in fitting if column < len(row))
            for column in range(len(own))
        ]
        expected = expected_kinds(shares)
        sides = (range(at - 1, -1, -1), range(at + 1, len(own)))
        guards = filter(None, (_best_guard(side, expected, shares) for side in sides))
        return cls(expected, at, tuple((own[column], kind) for column, kind in guards))

    def doubted(self, records: Records) -> set[int]:
        """Return the rows in which a guard's cell isn't of its kind. That is quick to check."""
        rows: set[int] = set()
        for name, kind in self.guards:
            cells = records.column(name)
            if not _are_all(kind, cells):
                fine = (kind, BLANK) if self.is_merged else (kind,)
                rows.update(at for at, cell in enumerate(cells) if kind_of(cell) not in fine)
        return rows

    def align(self, records: RowRecords, added: frozenset[str]) -> dict[int, Placement]:
        """Return a placement for each row whose cells don't simply stand under their header."""
        width, rows = len(self.expected), records.rows
        end = len(_without_added(records.header.columns, added)) if added else None
        suspects = self.doubted(records)
        guarded = max((records.header.positions[name] for name, _ in self.guards), default=0)
        # A short row is in place if it reaches a guard after the text, and passes it.
        suspects.update(at for at in records.ragged if len(rows[at]) > width or guarded < self.text)
        if len(records.header.columns[:end]) > width:
            suspects.update(at for at, row in enumerate(rows) if any(row[width:end]))
        placements = {}
        for at in sorted(suspects):
            may_be_split = self.text == width - 1 or not _is_in_run(rows, at, end)
            if placement := _place(self, tuple(map(kind_of, rows[at][:end])), may_be_split):
                placements[at] = placement
        return placements


def _best_guard(
    columns: range, expected: Sequence[frozenset[str]], shares: list[dict[str, float]]
) -> tuple[int, str] | None:
    """Return the column, and its kind, that shows a shift best. `columns` start at the text."""

    def rank(guard: tuple[int, str]) -> tuple[bool, bool, float]:
        column, kind = guard
        share = shares[column].get(kind, 0)
        # One that most rows fail would be slow. Hardly any other column has a date.
        return share < 0.5, kind != DATE, -round(share, 1)

    typed = [(at, kind) for at in columns for kind in sorted(expected[at] & FORMS.keys())]
    return min(typed, key=rank, default=None)


def misfits(records: RowRecords) -> list[int]:
    """Return the rows with a number of cells that their header doesn't explain."""
    width, may_stop = len(records.header.columns), _OPTIONAL_REST in records.header.positions
    return [at for at in records.ragged if len(records.rows[at]) > width or not may_stop]


def former_rows(
    records: Records, columns: list[str], aligner: Aligner, added: frozenset[str]
) -> RowRecords | None:
    """Return a table that was converted to JSONL or Parquet as rows, if some may not have fit."""
    width = len(aligner.expected)
    if not (aligner.doubted(records) or records.among([column_names.unnamed(width)])):
        return None
    surplus = sorted(
        filter(column_names.is_unnamed, records.keys()), key=lambda name: (len(name), name)
    )
    own = [name for name in columns if name not in added][:width]
    header = list(dict.fromkeys([*own, *surplus, max(added)]))
    rows = zip(*map(records.column, header), strict=True)
    cells = [["" if cell is None else cell for cell in row] for row in rows]
    return RowRecords(Header(header, header), cells, [])


def _without_added(columns: list[str], added: frozenset[str]) -> list[str]:
    return list(dropwhile(added.__contains__, reversed(columns)))[::-1]


def _own_columns(columns: list[str], added: frozenset[str], text: str) -> list[str]:
    """Return the columns that the crawler named. `label` puts surplus cells after them."""
    own = _without_added(columns, added)
    if not added:
        return own
    while own[-1] != text and column_names.is_unnamed(own[-1]):
        own.pop()
    return own


def _expected_kinds(name: str, shares: dict[str, float]) -> frozenset[str]:
    """Return the kinds that a column's name allows, narrowed to those that it was seen to hold."""
    allowed = frozenset().union(*(_KINDS.get(one, ()) for one in column_names.fields_of(name)))
    allowed = frozenset({LINK}) if column_names.is_link(name) else allowed
    if allowed:
        return frozenset(kind for kind in allowed if shares.get(kind, 0) > 0.9) or allowed
    if column_names.fields_of(name) & {"place", "device", "location", "gender", "nickname"}:
        return frozenset({WORD})
    telling = shares.keys() - {WORD, CODE}  # any column may have those
    return frozenset(kind for kind in telling if shares[kind] > (0.2 if kind == SENTENCE else 0.9))


@lru_cache
def _column_pattern(kind: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?:{FORMS[kind]})\t?\n)*+", re.ASCII)


def _are_all(kind: str, cells: list[Any]) -> bool:
    try:
        joined = "\n".join([*cells, ""])
    except TypeError:
        joined = "\n".join([*map(str, cells), ""])
    return _column_pattern(kind).fullmatch(joined) is not None


def _is_in_run(rows: list[list[Any]], at: int, end: int | None) -> bool:
    """Return whether a row lies among others of its length. A labeled file's are all padded."""
    near = [len(row) == len(rows[at]) for row in rows[max(at - _RUN + 1, 0) : at + _RUN]]
    runs = (len(list(run)) for is_alike, run in groupby(near) if is_alike)
    return end is None and max(runs) >= min(_RUN, max(len(rows), 2))


class _Way(NamedTuple):
    """Columns before `gap` are in place, and the others have their cells `shift` further on."""

    cost: float
    gap: int
    shift: int

    def position(self, column: int) -> int | None:
        if column < self.gap:
            return column
        return column + self.shift if column + self.shift >= self.gap else None


def _cost(kind: str, expected: frozenset[str]) -> float:
    if kind in expected and kind != WORD:
        return -1
    if WORD in expected:
        return _STRANGE * (kind not in _WORDS and (kind != BLANK or expected == _PROSE))
    return _STRANGE * (kind in (WORD, SENTENCE) and not expected.isdisjoint(FORMS))


def _ways(aligner: Aligner, kinds: Sequence[str]) -> list[_Way]:
    """Return the way of leaving a row as it is, and then all ways with one gap."""
    width = len(aligner.expected)

    def running_costs(shift: int) -> list[float]:
        cells = (kinds[at] if 0 <= at < len(kinds) else BLANK for at in range(shift, shift + width))
        return [0, *accumulate(map(_cost, cells, aligner.expected))]

    filled = [0, *accumulate(kind != BLANK for kind in kinds)]

    def skipping(start: int, end: int) -> float:
        return _SKIPPED * (filled[min(end, len(kinds))] - filled[min(start, len(kinds))])

    in_place = running_costs(0)
    ways = [_Way(in_place[width] + skipping(width, len(kinds)), width, 0)]
    for shift in {*_SHIFTS, len(kinds) - width} - {0}:
        shifted, left_over = running_costs(shift), skipping(max(width + shift, 0), len(kinds))
        fixed = left_over + _MISSING * (shift < 0)
        fixed += _SECOND_FAULT * (left_over > 0 or width + shift > len(kinds))
        for gap in range(min(width, width + shift + 1)):
            rest = shifted[width] - shifted[gap + max(-shift, 0)]
            lacks_text = gap <= aligner.text < gap - shift
            skipped = skipping(gap, gap + shift) if shift > 0 else _STRANGE * lacks_text
            ways.append(_Way(in_place[gap] + rest + skipped + fixed, gap, shift))
    return ways


def _agreed_cells(good: list[_Way], kinds: Sequence[str], width: int) -> tuple[int | None, ...]:
    """Return the best way's cell for each column, unless another way gives it another value."""
    best, gap, shift = min(good), attrgetter("gap"), attrgetter("shift")
    ordered = sorted(good, key=lambda way: (way.shift, way.gap))
    by_shift = [list(ways) for _, ways in groupby(ordered, shift)]

    def agreed(column: int) -> int | None:
        at = best.position(column)
        for ways in by_shift:
            # A wide row has many ways. Those of one shift give no position that these three don't.
            for way in (ways[0], ways[bisect(ways, column, key=gap) - 1], ways[-1]):
                other = way.position(column)
                is_blank = other is not None and (other >= len(kinds) or kinds[other] == BLANK)
                if other != at and not is_blank:
                    return None
        return at if at is not None and at < len(kinds) else None

    return tuple(map(agreed, range(width)))


@lru_cache(4096)
def _place(aligner: Aligner, kinds: tuple[str, ...], may_be_split: bool = True) -> Placement | None:
    """Return the placement of a row with cells of these kinds, or None if it is in place."""
    width, text = len(aligner.expected), aligner.text
    if set(kinds[width:]) <= {BLANK}:
        # A row of full length is moved only for its numbers and dates, not for a sentence.
        plain = [WORD if kind == SENTENCE and len(kinds) >= width else kind for kind in kinds]
        in_place, *others = _ways(aligner, plain)
        is_lone = len(kinds) - kinds.count(BLANK) < 2  # a remark, or the rest of a broken text
        if is_lone or all(in_place.cost < way.cost + _PROOF for way in others):
            return None if text < len(kinds) else Placement((), range(0))
    ways = _ways(aligner, kinds)
    least = min(way.cost for way in ways)
    good = [way for way in ways if way.cost < least + _AS_GOOD]
    cells = _agreed_cells(good, kinds, width)

    # A delimiter that wasn't quoted leaves words from the text's own place on.
    is_last = text == width - 1
    shift = max(way.shift for way in good) or len(kinds) - width
    pieces = list(kinds[text:] if is_last else kinds[text : text + shift + 1])
    while is_last and pieces[-1:] == [BLANK]:
        pieces.pop()
    is_wordy = len(pieces) > 1 and _PROSE.issuperset(pieces)
    starts_with_name = SENTENCE in pieces and pieces[0] != SENTENCE
    may_start_here = all(at in (None, column) for column, at in enumerate(cells[:text]))
    may_end_later = is_last or (any(way.gap <= text + 1 for way in good) and not starts_with_name)
    if may_be_split and is_wordy and may_start_here and may_end_later:
        whole = range(text, text + len(pieces))
        return Placement((*range(text + 1), *cells[text + 1 :]), whole)
    at = cells[text]
    return Placement(cells, range(0) if at is None else range(at, at + 1))
