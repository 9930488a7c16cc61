"""Labeled posts on their way through a report: in batches, one by one, and as a sample."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np

from senticli.posts import Posts
from senticli.reporting.factors import Factor
from senticli.reporting.hashes import author_hashes
from senticli.reporting.steps import slots

_Column = TypeVar("_Column", np.ndarray, Factor)

#: Makes an array or a factor from posts, with no regard to other posts. It must pickle.
Derivation = Callable[[Posts], Any]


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

    posts: Posts
    keys: np.ndarray  # uint64; a post has the same key in any format, whatever its labels
    labels: dict[str, Factor]  # target -> each post's class
    confidence: dict[str, np.ndarray]  # NaN where the file gives none
    columns: dict[Derivation, Any] = field(default_factory=dict)  # those derived so far

    @classmethod
    def of(cls, posts: Sequence[LabeledPost]) -> LabeledPosts:
        """Return picked posts, of which there must be some, as a batch that can be counted."""
        names = dict.fromkeys(name for post in posts for name in post.attributes)
        targets = posts[0].labels
        return cls(
            Posts(
                [post.text for post in posts],
                {name: [post.attributes.get(name) for post in posts] for name in names},
                [post.id for post in posts],
                [post.author for post in posts],
                [post.thread for post in posts],
            ),
            np.array([post.key for post in posts], np.uint64),
            {target: Factor.of([post.labels[target] for post in posts]) for target in targets},
            {target: np.array([post.confidence[target] for post in posts]) for target in targets},
        )

    def __len__(self) -> int:
        return len(self.keys)

    def derived(self, derive: Callable[[Posts], _Column]) -> _Column:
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
            self.posts.take(np.flatnonzero(kept).tolist()),
            self.keys[kept],
            *({name: column[kept] for name, column in some.items()} for some in columns),  # type: ignore[arg-type]
        )

    def picked(self, rows: Sequence[int]) -> list[LabeledPost]:
        """Return the posts at some positions, each by itself."""
        posts = self.posts.take(rows)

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


class Reservoir:
    """The `size` posts with the lowest scores so far. With random scores, a random sample."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._bar = np.inf
        self._kept: list[tuple[float, LabeledPost]] = []

    def offer(self, batch: LabeledPosts, scores: np.ndarray) -> None:
        """Take in the posts of a batch that score low enough."""
        rows = np.flatnonzero(scores < self._bar)
        rows = rows[np.argsort(scores[rows], kind="stable")[: self._size]]
        self._kept += zip(scores[rows].tolist(), batch.picked(rows.tolist()), strict=True)
        if len(self._kept) > 1.25 * self._size:
            self._trim()
            self._bar = self._kept[-1][0]

    def posts(self) -> list[LabeledPost]:
        """Return the posts, from the lowest score up."""
        self._trim()
        return [post for _, post in self._kept]

    def _trim(self) -> None:
        self._kept.sort(key=itemgetter(0))
        del self._kept[self._size :]
