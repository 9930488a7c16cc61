"""Posts counted by group, class and author."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from senticli.reporting.labeled.factors import Factor, Numbering
from senticli.reporting.labeled.posts import LabeledPosts
from senticli.reporting.statistics.estimates import (
    AuthorSums,
    Estimate,
    Shares,
    shares_of_authors,
    shares_of_posts,
)
from senticli.reporting.statistics.ledger import Ledger

type Targets = Mapping[str, Sequence[str]]

#: With fewer authors, a share can be off by 17 points or more.
SMALL = 30

_ROW = np.dtype([("author", "u8"), ("group", "i4"), ("outcome", "i4")])
_NO_GROUP = -1
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that each group shifts the keys differently


@dataclass
class Breakdown:
    """The posts of each class in each group, and how they are spread over authors.

    A post without an author counts as the only post of an author of its own.
    """

    groups: list[Any]
    sums: dict[str, AuthorSums]  # by target
    #: (group, author's key) -> the author's posts in that group, for the authors asked about.
    outputs: dict[tuple[Any, int], int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.groups)

    @cached_property
    def counts(self) -> dict[str, np.ndarray]:
        """Each target's [groups, classes] numbers of posts."""
        return {target: sums.y.astype(np.int64) for target, sums in self.sums.items()}

    @property
    def sizes(self) -> np.ndarray:
        """The number of posts in each group."""
        return next(iter(self.counts.values())).sum(axis=1)

    @property
    def authors(self) -> np.ndarray:
        """The number of authors in each group."""
        return next(iter(self.sums.values())).authors

    @property
    def small(self) -> np.ndarray:
        """Which groups have too few authors for their shares to be trusted."""
        return self.authors < SMALL

    def weights(self, unit: str) -> np.ndarray:
        """Return the number of posts or of authors in each group."""
        return self.authors if unit == "author" else self.sizes

    def estimate(self, target: str, unit: str) -> Estimate:
        """Return the [groups, classes] shares of posts or of authors, and their precision."""
        return (shares_of_authors if unit == "author" else shares_of_posts)(self.sums[target])

    def shares(self, target: str, unit: str) -> Shares:
        """Return the [groups, classes] shares of posts or of authors, with their intervals."""
        return self.estimate(target, unit).shares

    def selected(self, groups: Sequence[Any]) -> Breakdown:
        """Return these groups, in this order. One that is not here has no posts."""
        rows = {group: row for row, group in enumerate(self.groups)}
        picks = np.array([rows.get(group, _NO_GROUP) for group in groups], np.intp)
        present = (picks != _NO_GROUP)[:, None]
        sums = {
            target: AuthorSums(*(one[picks] * present for one in sums))
            for target, sums in self.sums.items()
        }
        return Breakdown(list(groups), sums, self.outputs)

    def largest(self, count: int | None = None) -> Breakdown:
        """Return the largest groups, from the largest down."""
        order = np.argsort(-self.sizes, kind="stable")[:count]
        return self.selected([self.groups[row] for row in order])


class GroupCounter:
    """Counts posts by group, class and author, a batch at a time, in flat memory."""

    def __init__(self) -> None:
        self._groups, self._outcomes = Numbering(), Numbering()
        self._groups[None] = _NO_GROUP
        self._sizes = np.zeros(0, np.int64)  # by a group's number
        self._ledger = Ledger(_ROW, "author")
        #: No group's count is lower than the truth by more than this.
        self.shortfall = 0

    def __len__(self) -> int:
        return len(self._groups) - 1

    def add(self, groups: Factor, batch: LabeledPosts) -> None:
        """Count a batch, given its posts' groups. None is no group."""
        numbers = self._groups.of(groups.levels)[groups.codes]
        kept = np.flatnonzero(numbers != _NO_GROUP)
        if not len(kept):
            return
        at, outcomes = groups.rows[kept], batch.outcomes
        rows = np.empty(len(kept), _ROW)
        rows["author"], rows["group"] = batch.author_keys[at], numbers[kept]
        rows["outcome"] = self._outcomes.of(outcomes.levels)[outcomes.codes[at]]
        self._ledger.add(rows)
        if self._groups.issued > len(self._sizes):
            self._sizes = np.pad(self._sizes, (0, self._groups.issued))
        np.add.at(self._sizes, numbers[kept], 1)

    def sizes(self) -> dict[Any, int]:
        """Return the number of posts in each group."""
        sizes = self._sizes.tolist()
        return {group: sizes[at] for group, at in self._groups.items() if group is not None}

    def forget_rare(self) -> None:
        """Make room by dropping the smaller half of the groups."""
        groups = [group for group in self._groups if group is not None]
        sizes = self._sizes[self._groups.of(groups)]
        bar = int(np.sort(sizes)[len(sizes) // 2])
        for group in compress(groups, sizes <= bar):
            del self._groups[group]
        self.shortfall += bar

    def breakdown(
        self,
        targets: Targets,
        groups: Sequence[Any] | None = None,
        home: Callable[[Any], Any] = lambda group: group,
        authors: Sequence[int] = (),
    ) -> Breakdown:
        """Return the counts in these groups, or in all.

        `home` merges groups: it says where the posts of each one go. `authors` are the keys of
        those whose `outputs` are wanted.
        """
        homes = {at: home(group) for group, at in self._groups.items() if group is not None}
        if groups is None:
            groups = sorted(set(homes.values()) - {None}, key=str)
        rows = {group: row for row, group in enumerate(groups)}
        moves = np.full(self._groups.issued, _NO_GROUP)
        moves[list(homes)] = [rows.get(group, _NO_GROUP) for group in homes.values()]

        classes = dict(zip(targets, self._classes(targets), strict=True))
        totals = {
            target: np.zeros((len(AuthorSums._fields), len(groups), len(names)))
            for target, names in targets.items()
        }
        outputs: dict[tuple[Any, int], int] = {}
        for part in self._ledger.parts():
            cells = _Cells(part, moves[part["group"]])
            for target, total in totals.items():
                cells.add_to(total, classes[target])
            outputs |= {(groups[row], key): posts for row, key, posts in cells.outputs(authors)}
        sums = {target: AuthorSums(*total) for target, total in totals.items()}
        return Breakdown(list(groups), sums, outputs)

    def _classes(self, targets: Targets) -> Iterator[np.ndarray]:
        """Yield, for each target, the class of each outcome's number."""
        for position, names in enumerate(targets.values()):
            yield np.array([names.index(outcome[position]) for outcome in self._outcomes], np.intp)


class _Cells:
    """A ledger's rows, sorted into cells: a cell holds one author's posts in one group."""

    def __init__(self, rows: np.ndarray, groups: np.ndarray) -> None:
        if not (kept := groups != _NO_GROUP).all():
            rows, groups = rows.compress(kept), groups.compress(kept)
        keys = rows["author"] + groups.astype(np.uint64) * _MIXER
        order = np.argsort(keys)
        keys, rows = keys.take(order), rows.take(order)
        starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
        self._posts = np.diff(starts, append=len(keys))
        self._authors, self._groups = rows["author"].take(starts), groups.take(order.take(starts))
        self._outcomes = rows["outcome"]

    def add_to(self, sums: np.ndarray, classes: np.ndarray) -> None:
        """Add to a target's [sums, groups, classes], given the class of each outcome."""
        width, flat = sums.shape[2], sums.reshape(len(sums), -1)
        labels, alone = classes[self._outcomes], self._posts == 1
        # Most cells hold one post, which adds 1 to every sum.
        lone = np.repeat(alone, self._posts)
        flat += np.bincount(self._groups[alone] * width + labels[lone], minlength=flat.shape[1])

        cells = np.repeat(np.flatnonzero(~alone), self._posts[~alone])
        codes, counts = np.unique(cells * width + labels[~lone], return_counts=True)
        cells, labels = np.divmod(codes, width)
        places = self._groups[cells] * width + labels
        for total, terms in zip(flat, AuthorSums.terms(counts, self._posts[cells]), strict=True):
            total += np.bincount(places, terms, len(total))

    def outputs(self, authors: Sequence[int]) -> Iterator[tuple[int, int, int]]:
        """Yield the group, the author and the number of posts of each cell of these authors."""
        asked = np.isin(self._authors, np.array(authors, np.uint64))
        columns = (self._groups, self._authors, self._posts)
        return zip(*(column[asked].tolist() for column in columns), strict=True)
