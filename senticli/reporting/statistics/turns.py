"""Turns: lasting changes in the level of a class, by day or, in a short event, by hour."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from senticli.reporting.labeled.factors import Numbering
from senticli.reporting.labeled.hashes import copy_hashes
from senticli.reporting.labeled.posts import LabeledPosts
from senticli.reporting.labeled.steps import are_timed, bulk_steps, slots, step_start
from senticli.reporting.statistics.breakdown import Targets
from senticli.reporting.statistics.change_points import find_changes

SHORTEST_PHASE = {"day": 3, "hour": 6}  # in steps that have posts

_SHORT_EVENT = 7  # days
_MOST_POSTS = 500_000  # that are kept; beyond that, the busiest days are sampled
_POST = np.dtype([("slot", "i4"), ("text", "u4"), ("author", "u4"), ("outcome", "i4")])


@dataclass
class Turn:
    """The start of a new phase, and the class whose change marks it."""

    time: datetime
    step: str  # "day" or "hour"
    target: str
    name: str  # of the class
    before: float  # its share in the phases on either side, with copies and bursts counted once
    after: float


class TurnCounter:
    """Counts posts so that in each step, a text counts once and so does an author."""

    derivations = (slots, copy_hashes)

    def __init__(self) -> None:
        self._parts = [np.empty(0, _POST)]
        self._size = 0
        self._outcomes = Numbering()

    def add(self, batch: LabeledPosts) -> None:
        """Take in the dated posts of a batch."""
        if not batch.derived(slots).any():
            return
        posts = np.empty(len(batch), _POST)
        posts["slot"], posts["text"] = batch.derived(slots), batch.derived(copy_hashes)
        posts["author"] = batch.author_keys.astype(np.uint32)
        posts["outcome"] = self._outcomes.of(batch.outcomes.levels)[batch.outcomes.codes]
        self._parts.append(posts[posts["slot"] > 0])
        self._size += len(self._parts[-1])
        if self._size > 2 * _MOST_POSTS:
            self._thin()

    def turns(self, targets: Targets) -> list[Turn]:
        """Return the turns in order of time. All targets share them."""
        posts = self._joined()
        if not len(posts):
            return []
        step = _fitting_step(posts["slot"])
        starts, rows = _steps_of(posts["slot"], step)
        kept = _once(posts, rows)
        # Of classes that move alike, the first names a turn, and "neutral" says the least.
        targets = {
            t: sorted(classes, key=lambda c: c == "neutral") for t, classes in targets.items()
        }
        tables = []
        for position, classes in enumerate(targets.values()):
            columns = np.array([classes.index(outcome[position]) for outcome in self._outcomes])
            cells = rows[kept] * len(classes) + columns[posts["outcome"][kept]]
            counts = np.bincount(cells, minlength=len(starts) * len(classes))
            tables.append(counts.reshape(len(starts), -1).astype(float))
        names = list(targets)
        return [
            Turn(
                starts[change.row],
                step,
                names[change.table],
                targets[names[change.table]][change.column],
                change.before,
                change.after,
            )
            for change in find_changes(tables, SHORTEST_PHASE[step])
        ]

    def _thin(self) -> None:
        """Keep about `_MOST_POSTS` posts: all of a quiet day, and a random part of a busy one."""
        posts = self._joined()
        self._parts.clear()
        posts = posts.take(_firsts(_pairs(posts["slot"], posts["text"])))
        sizes = np.bincount(_steps_of(posts["slot"], "day")[1])
        most = int(sizes.max())
        while np.minimum(sizes, most).sum() > _MOST_POSTS and most > 1:
            most = int(0.9 * most)
        # By hash and not by position: a day's later posts must not push out its earlier ones.
        for day in np.split(posts, np.cumsum(sizes)[:-1]):
            self._parts.append(day.take(np.argsort(day["text"], kind="stable")[:most]))
        self._size = sum(map(len, self._parts))

    def _joined(self) -> np.ndarray:
        self._parts = [np.concatenate(self._parts)]  # so that no post is held twice
        return self._parts[0]


def _fitting_step(slots: np.ndarray) -> str:
    """Return "hour" for an event of a few days whose posts have a time of day, or else "day"."""
    present, counts = np.unique(slots, return_counts=True)
    sizes = dict(zip(present.tolist(), counts.tolist(), strict=True))
    first, last = bulk_steps(sizes, "day")
    return "hour" if are_timed(sizes) and (last - first).days < _SHORT_EVENT else "day"


def _steps_of(slots: np.ndarray, step: str) -> tuple[list[datetime], np.ndarray]:
    """Return the starts of the steps that have posts, and each post's step, or -1 for none."""
    present = np.flatnonzero(np.bincount(slots - slots.min())) + slots.min()
    homes = [step_start(slot, step) for slot in present.tolist()]
    starts = sorted(set(filter(None, homes)))
    rows = {start: row for row, start in enumerate(starts)}
    by_slot = np.zeros(present[-1] - present[0] + 1, np.int32)
    by_slot[present - present[0]] = [rows[home] if home else -1 for home in homes]
    return starts, by_slot[slots - present[0]]


def _pairs(rows: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """Return one number for each step and hash, which sorts by step and then by hash."""
    return rows.astype(np.int64) << 32 | hashes


def _firsts(keys: np.ndarray) -> np.ndarray:
    """Return where each key first occurs, in the keys' order. `np.unique` takes thrice as long."""
    order = np.argsort(keys)
    keys = keys.take(order)
    return np.minimum.reduceat(order, np.flatnonzero(np.append(True, keys[1:] != keys[:-1])))


def _once(posts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the positions of one post for each text in a step, and of those, for each author.

    The text's hash picks an author's post, so the order of the file doesn't.
    """
    kept = _firsts(_pairs(rows, posts["text"]))
    kept = kept[rows[kept] >= 0]
    return kept[_firsts(_pairs(rows[kept], posts["author"][kept]))]
