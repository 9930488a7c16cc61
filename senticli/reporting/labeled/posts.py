"""Labeled posts on their way through a report: in batches, one by one, and as a sample."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from senticli.posts import Posts
from senticli.reporting.labeled.factors import Factor
from senticli.reporting.labeled.hashes import author_hashes
from senticli.reporting.labeled.packing import PackedPosts
from senticli.reporting.labeled.steps import slots

#: Makes an array or a factor from posts, with no regard to other posts. It must pickle, and
#: belongs in this package: each worker imports its module.
type Derivation = Callable[[Posts], Any]


@dataclass(slots=True)
class LabeledPost:
    """One post that was picked, with its labels."""

    key: int
    text: str
    id: str | None
    author: str | None
    attributes: dict[str, Any]
    labels: dict[str, str]
    confidence: dict[str, float]
    thread: str | None = None


@dataclass
class LabeledPosts:
    """A batch of posts with their keys, labels and confidences."""

    packed: PackedPosts
    keys: np.ndarray  # uint64; a post has the same key in any format, whatever its labels
    labels: dict[str, Factor]  # target -> each post's class
    confidence: dict[str, np.ndarray]  # NaN where the file gives none
    columns: dict[Derivation, Any] = field(default_factory=dict)  # those derived so far

    @classmethod
    def of(cls, posts: Sequence[LabeledPost]) -> LabeledPosts:
        """Return picked posts, of which there must be some, as a batch that can be counted."""
        names = dict.fromkeys(name for post in posts for name in post.attributes)
        targets = posts[0].labels
        columns = Posts(
            [post.text for post in posts],
            {name: [post.attributes.get(name) for post in posts] for name in names},
            [post.id for post in posts],
            [post.author for post in posts],
            [post.thread for post in posts],
        )
        batch = cls(
            PackedPosts.of(columns),
            np.array([post.key for post in posts], np.uint64),
            {target: Factor.of([post.labels[target] for post in posts]) for target in targets},
            {target: np.array([post.confidence[target] for post in posts]) for target in targets},
        )
        batch.posts = columns
        return batch

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def posts(self) -> Posts:
        """The posts themselves. Unpacking them all is slow, so count from `derived` columns."""
        return self.packed.unpacked()

    def derived[Column: (np.ndarray, Factor)](self, derive: Callable[[Posts], Column]) -> Column:
        """Return `derive(posts)`, which is worked out once, and perhaps was in a worker."""
        if derive not in self.columns:
            self.columns[derive] = derive(self.posts)
        return self.columns[derive]

    @cached_property
    def outcomes(self) -> Factor:
        """Each post's outcome: its class in every target."""
        return Factor.crossed(list(self.labels.values()))

    @cached_property
    def author_keys(self) -> np.ndarray:
        """A key for each post's author. A post without one is its own author."""
        hashes = self.derived(author_hashes)
        return np.where(hashes == 0, self.keys, hashes)

    @cached_property
    def hours(self) -> Factor:
        """Each post's slot in time, or None."""
        levels, codes = np.unique(self.derived(slots), return_inverse=True)
        return Factor([slot or None for slot in levels.tolist()], codes)

    def where(self, kept: np.ndarray) -> LabeledPosts:
        """Return the posts for which `kept` is true."""
        if kept.all():
            return self
        columns = (self.labels, self.confidence, self.columns)
        return LabeledPosts(
            self.packed[kept],
            self.keys[kept],
            *({name: column[kept] for name, column in some.items()} for some in columns),  # type: ignore[arg-type]
        )

    def picked(self, rows: Sequence[int]) -> list[LabeledPost]:
        """Return the posts at some positions, each by itself."""
        posts = self.packed[rows].unpacked()

        def by_post(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
            dicts: list[dict[str, Any]] = [{} for _ in rows]
            for name, column in columns.items():
                for values, value in zip(dicts, column, strict=True):
                    values[name] = value
            return dicts

        return list(
            map(
                LabeledPost,
                self.keys[rows].tolist(),
                posts.texts,
                posts.ids,
                posts.authors,
                by_post(posts.attributes),
                by_post({target: one.values(rows) for target, one in self.labels.items()}),
                by_post({target: one[rows].tolist() for target, one in self.confidence.items()}),
                posts.threads,
            )
        )


def repost_counts(posts: Posts) -> np.ndarray:
    """Return each post's reposts, and 0 where they are missing."""
    return np.array([count or 0 for count in posts.attribute("reposts")], np.int64)


def have_ids(posts: Posts) -> np.ndarray:
    """Return which posts have an id."""
    return np.fromiter(map(bool, posts.ids), bool, len(posts))


class Reservoir:
    """The `size` posts with the lowest scores so far. With random scores, a random sample."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._bar = np.inf
        self._batches: list[LabeledPosts] = []
        self._scores: list[np.ndarray] = []
        self._held = 0

    def offer(self, batch: LabeledPosts, scores: np.ndarray) -> None:
        """Take in the posts of a batch that score low enough."""
        self._keep(replace(batch, columns={}), scores, scores < self._bar)
        if self._held > 1.5 * self._size:
            self._bar = self._trim()

    def posts(self) -> list[LabeledPost]:
        """Return the posts, from the lowest score up."""
        if not self._held:
            return []
        self._trim()
        posts = [post for batch in self._batches for post in batch.picked(range(len(batch)))]
        return [posts[at] for at in np.argsort(np.concatenate(self._scores), kind="stable")]

    def _keep(self, batch: LabeledPosts, scores: np.ndarray, kept: np.ndarray) -> None:
        if kept.any():
            self._batches.append(batch.where(kept))
            self._scores.append(scores[kept])
            self._held += len(self._scores[-1])

    def _trim(self) -> float:
        """Keep the lowest scores, and the first of equal ones. Return the highest that is kept."""
        batches, scores = self._batches, np.concatenate(self._scores)
        lowest = np.argsort(scores, kind="stable")[: self._size]
        kept = np.zeros(len(scores), bool)
        kept[lowest] = True
        self._batches, self._scores, self._held = [], [], 0
        start = 0
        for batch in batches:
            own = slice(start, start + len(batch))
            self._keep(batch, scores[own], kept[own])
            start = own.stop
        return float(scores[lowest[-1]])
