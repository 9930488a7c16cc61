"""Labeled posts on their way through a report or a sample: many at a time, or a few picked."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from senticli.posts import Posts


@dataclass(slots=True)
class LabeledPost:
    key: int
    text: str
    id: str | None
    author: str | None
    attributes: dict[str, Any]
    labels: dict[str, str]
    confidence: dict[str, float]


@dataclass
class LabeledPosts:
    posts: Posts
    keys: np.ndarray  # uint64; a post has the same key in any format, whatever its labels
    labels: dict[str, list[str]]  # target -> each post's class
    confidence: dict[str, np.ndarray]  # NaN where the file gives none

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def outcomes(self) -> list[tuple[str, ...]]:
        """Each post's class in every target."""
        return list(zip(*self.labels.values(), strict=True))

    def where(self, kept: np.ndarray) -> "LabeledPosts":
        if kept.all():
            return self
        rows = np.flatnonzero(kept).tolist()
        return LabeledPosts(
            self.posts.take(rows),
            self.keys[kept],
            {target: [labels[row] for row in rows] for target, labels in self.labels.items()},
            {target: values[kept] for target, values in self.confidence.items()},
        )

    def post(self, row: int) -> LabeledPost:
        return LabeledPost(
            int(self.keys[row]),
            self.posts.texts[row],
            self.posts.ids[row],
            self.posts.authors[row],
            {name: values[row] for name, values in self.posts.attributes.items()},
            {target: labels[row] for target, labels in self.labels.items()},
            {target: float(values[row]) for target, values in self.confidence.items()},
        )


class Reservoir:
    """The `size` posts with the lowest scores so far. With random scores, a random sample."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._bar = np.inf
        self._kept: list[tuple[float, LabeledPost]] = []

    def offer(self, batch: LabeledPosts, scores: np.ndarray) -> None:
        rows = np.flatnonzero(scores < self._bar)
        rows = rows[np.argsort(scores[rows], kind="stable")[: self._size]]
        self._kept += zip(scores[rows].tolist(), map(batch.post, rows.tolist()), strict=True)
        if len(self._kept) > 1.25 * self._size:
            self._trim()
            self._bar = self._kept[-1][0]

    def posts(self) -> list[LabeledPost]:
        """From the lowest score up."""
        self._trim()
        return [post for _, post in self._kept]

    def _trim(self) -> None:
        self._kept.sort(key=lambda entry: entry[0])
        del self._kept[self._size :]
