"""Columns with few distinct values, as codes: quick to count, and to send from a worker."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


class Numbering(dict[Any, int]):
    """Gives each new key the next number, from `first`. A deleted key's number is not reused."""

    def __init__(self, first: int = 0) -> None:
        self.issued = first

    def __missing__(self, key: Hashable) -> int:
        number = self[key] = self.issued
        self.issued += 1
        return number

    def of(self, keys: Collection[Hashable]) -> np.ndarray:
        """Return the number of each key."""
        return np.fromiter(map(self.__getitem__, keys), np.int32, len(keys))


@dataclass
class Factor:
    """A value for each post, or any number of them, as an index into `levels`."""

    levels: list[Any]  # each is in use, and one may stand twice
    codes: np.ndarray
    posts: np.ndarray | None = None  # which post each code is about, unless each has one

    @classmethod
    def of(cls, values: Collection[Hashable], posts: Iterable[int] | None = None) -> Factor:
        """Code some values. The levels are in the order in which they first occur."""
        numbering = Numbering()
        codes = numbering.of(values)
        return cls(list(numbering), codes, None if posts is None else np.fromiter(posts, np.intp))

    @classmethod
    def constant(cls, level: Hashable, size: int) -> Factor:
        """Return the same value for `size` posts."""
        return cls([level] if size else [], np.zeros(size, np.int32))

    @classmethod
    def crossed(cls, factors: Sequence[Factor]) -> Factor:
        """Return each post's tuple of values, given factors with one value for each post."""
        whole = cls.constant((), len(factors[0].codes))
        for factor in factors:
            width = len(factor.levels)
            pairs, codes = np.unique(whole.codes * width + factor.codes, return_inverse=True)
            places = (divmod(pair, width) for pair in pairs.tolist())
            whole = cls([(*whole.levels[a], factor.levels[b]) for a, b in places], codes)
        return whole

    @property
    def rows(self) -> np.ndarray:
        """The post that each code is about."""
        return np.arange(len(self.codes)) if self.posts is None else self.posts

    def __getitem__(self, kept: np.ndarray) -> Factor:
        """Return the values of the posts for which `kept` is true."""
        posts = None
        if self.posts is not None:
            posts = (np.cumsum(kept) - 1)[self.posts[kept[self.posts]]]
            kept = kept[self.posts]
        codes = self.codes[kept]
        first = np.full(len(self.levels), len(codes))
        np.minimum.at(first, codes, np.arange(len(codes)))
        order = np.argsort(first)
        levels = [self.levels[at] for at in order[first[order] < len(codes)].tolist()]
        return Factor(levels, np.argsort(order)[codes], posts)

    def mapped(self, function: Callable[[Any], Any]) -> Factor:
        """Return the factor with a function applied to each level."""
        return Factor(list(map(function, self.levels)), self.codes, self.posts)

    def spread(self, by_level: Iterable[Any], dtype: Any = None) -> np.ndarray:
        """Return an item for each code, given one for each level."""
        return np.array(list(by_level), dtype)[self.codes]

    def values(self, at: Any = slice(None)) -> list[Any]:
        """Return the value of each code, or of those at some positions."""
        return list(map(self.levels.__getitem__, self.codes[at].tolist()))

    def counts(self) -> Counter[Any]:
        """Return how often each value occurs."""
        counts: Counter[Any] = Counter()
        for level, count in zip(self.levels, np.bincount(self.codes).tolist(), strict=True):
            counts[level] += count
        return counts
