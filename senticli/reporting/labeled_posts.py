"""Labeled posts on their way through a report: in batches, as a sample, and by their keys."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import count
from typing import Any

import numpy as np

from senticli.cells import LONGEST
from senticli.posts import Posts
from senticli.reporting.hashes import copy_hashes
from senticli.reporting.steps import slots

_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=LONGEST, dtype=np.uint64)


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
    labels: dict[str, list[str]]  # target -> each post's class
    confidence: dict[str, np.ndarray]  # NaN where the file gives none

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def outcome_codes(self) -> tuple[list[tuple[str, ...]], np.ndarray]:
        """The distinct outcomes (a class in every target), and each post's index among them."""
        indices: dict[tuple[str, ...], int] = defaultdict(count().__next__)
        outcomes = zip(*self.labels.values(), strict=True)
        codes = np.fromiter(map(indices.__getitem__, outcomes), np.intp, len(self))
        return list(indices), codes

    @cached_property
    def author_keys(self) -> np.ndarray:
        """A key for each post's author. A post without one is its own author."""
        # A random linear hash of the characters: numpy takes a fifth of the time of `keys_of`.
        names = np.array([author[:LONGEST] if author else "" for author in self.posts.authors], str)
        characters = names.view(np.uint32).reshape(len(names), names.itemsize // 4)
        return np.where(names == "", self.keys, characters @ _MULTIPLIERS[: characters.shape[1]])

    @cached_property
    def copy_hashes(self) -> np.ndarray:
        """A hash of each post's text, which its copies share."""
        return copy_hashes(self.posts.texts)

    @cached_property
    def slots(self) -> list[int | None]:
        """Each post's slot in time."""
        return slots(self.posts.attribute("time"))

    def where(self, kept: np.ndarray) -> "LabeledPosts":
        """Return the posts for which `kept` is true."""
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
        """Return one post by itself."""
        return LabeledPost(
            int(self.keys[row]),
            self.posts.texts[row],
            self.posts.ids[row],
            self.posts.authors[row],
            {name: values[row] for name, values in self.posts.attributes.items()},
            {target: labels[row] for target, labels in self.labels.items()},
            {target: float(values[row]) for target, values in self.confidence.items()},
            self.posts.threads[row],
        )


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
        self._kept += zip(scores[rows].tolist(), map(batch.post, rows.tolist()), strict=True)
        if len(self._kept) > 1.25 * self._size:
            self._trim()
            self._bar = self._kept[-1][0]

    def posts(self) -> list[LabeledPost]:
        """Return the posts, from the lowest score up."""
        self._trim()
        return [post for _, post in self._kept]

    def _trim(self) -> None:
        self._kept.sort(key=lambda entry: entry[0])
        del self._kept[self._size :]


def keys_of(descriptions: Iterable[str]) -> np.ndarray:
    """Return a 64-bit hash of each string. Among ten million, two clash once in 400,000 runs."""
    digests = [
        blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest()
        for text in descriptions
    ]
    return np.frombuffer(b"".join(digests), "<u8")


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
        while self._runs and len(self._runs[-1]) <= 2 * len(fresh):
            fresh = np.concatenate([self._runs.pop(), fresh])
            fresh.sort(kind="stable")  # quick on two sorted halves
        if len(fresh):
            self._runs.append(fresh)
        first = np.zeros(len(keys), bool)
        first[rows] = True
        return first
