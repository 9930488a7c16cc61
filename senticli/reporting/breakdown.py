"""Posts counted by group and class."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Targets = Mapping[str, Sequence[str]]
Outcome = tuple[str, ...]  # a post's class in each target

#: Under this many posts a share can be off by 17 points or more.
SMALL = 30


@dataclass
class Breakdown:
    """The number of posts of each class in each group."""

    groups: list[Any]
    counts: dict[str, np.ndarray]  # target -> [groups, classes]

    def __len__(self) -> int:
        return len(self.groups)

    @property
    def sizes(self) -> np.ndarray:
        """The number of posts in each group."""
        return next(iter(self.counts.values())).sum(axis=1)

    def regrouped(self, groups: Sequence[Any], homes: Sequence[Any] | None = None) -> "Breakdown":
        """Return the counts under other groups. `homes` says where each present one goes."""
        rows = {group: row for row, group in enumerate(groups)}
        moves = np.array([rows.get(home, -1) for home in homes or self.groups], np.intp)
        counts = {}
        for target, matrix in self.counts.items():
            counts[target] = np.zeros((len(groups), matrix.shape[1]), np.int64)
            np.add.at(counts[target], moves[moves >= 0], matrix[moves >= 0])
        return Breakdown(list(groups), counts)

    def largest(self, count: int | None = None) -> "Breakdown":
        """Return the largest groups, from the largest down."""
        order = np.argsort(-self.sizes, kind="stable")[:count]
        return self.regrouped([self.groups[row] for row in order])


class GroupCounter:
    """Counts posts by group and outcome, a batch at a time."""

    def __init__(self) -> None:
        self._cells: Counter[tuple[Hashable, Outcome]] = Counter()
        #: No group's count is lower than the truth by more than this.
        self.shortfall = 0

    def __len__(self) -> int:
        return len(self._cells)

    def add(self, groups: Iterable[Hashable], outcomes: Iterable[Outcome]) -> None:
        """Count posts, given each one's group and outcome."""
        self._cells.update(zip(groups, outcomes, strict=True))

    def forget_rare(self) -> None:
        """Make room by dropping the smaller half of the groups."""
        sizes: Counter[Hashable] = Counter()
        for (group, _), count in self._cells.items():
            sizes[group] += count
        bar = sorted(sizes.values())[len(sizes) // 2]
        self._cells = Counter({cell: n for cell, n in self._cells.items() if sizes[cell[0]] > bar})
        self.shortfall += bar

    def breakdown(self, targets: Targets) -> Breakdown:
        """Return the counts of the posts that have a group."""
        cells = [(*cell, count) for cell, count in self._cells.items() if cell[0] is not None]
        groups = sorted({group for group, _, _ in cells}, key=str)
        rows = {group: row for row, group in enumerate(groups)}
        counts = {}
        for position, (target, classes) in enumerate(targets.items()):
            columns = {name: column for column, name in enumerate(classes)}
            counts[target] = np.zeros((len(groups), len(classes)), np.int64)
            for group, outcome, count in cells:
                counts[target][rows[group], columns[outcome[position]]] += count
        return Breakdown(groups, counts)
