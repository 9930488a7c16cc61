"""Labeled posts as the loop takes them: encoded once, and dealt into batches for each epoch."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from senticli.model import Arrays, Batch, Encoder, Prepared, batch_of, encode, lengths_of
from senticli.registry import registry

_POOL = 16  # batches whose posts are sorted by length together: little padding, enough chance


@dataclass
class Examples:
    posts: Prepared
    labels: np.ndarray  # [posts, outputs]: probabilities times the classes' weights
    encoders: dict[str, Encoder]

    def __post_init__(self) -> None:
        self.arrays: Arrays = encode(self.encoders, self.posts)

    def count_batches(self, size: int) -> int:
        return -(-len(self.posts) // size)

    def batches(
        self, size: int, attribute_dropout: float, rng: np.random.Generator
    ) -> Iterator[tuple[Batch, np.ndarray]]:
        # With a generator of their own, attributes leave the order of the posts as it is.
        arrays = self.arrays | self._with_gaps(attribute_dropout, rng.spawn(1)[0])
        rows = rng.permutation(len(self.posts))
        pools = np.arange(len(rows)) // (size * _POOL)
        rows = rows[np.lexsort((lengths_of(arrays)[rows], pools))]
        for first in rng.permutation(self.count_batches(size)) * size:
            chosen = rows[first : first + size]
            yield batch_of(arrays, chosen), self.labels[chosen]

    def _with_gaps(self, share: float, rng: np.random.Generator) -> Arrays:
        """Hide attributes singly and all together, so that a model works on files without them."""
        readers = {
            name: encoder
            for name, encoder in self.encoders.items()
            if registry().extractor(name).reads != "text"
        }
        if not readers or not share:
            return {}
        hidden = rng.random((len(self.posts.attributes) + 1, len(self.posts))) < share
        return encode(readers, self.posts.hiding(hidden[1:] | hidden[0]))


def class_weights(labels: np.ndarray, balance: float) -> np.ndarray:
    """For one target's [posts, classes]: weights that leave the total weight as it was."""
    counts = labels.sum(axis=0, dtype=np.float64)
    weights = np.maximum(counts, 1) ** -balance
    return (weights * counts.sum() / max(weights @ counts, 1e-9)).astype(np.float32)
