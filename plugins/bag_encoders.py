"""The encoders of bags. Each gives `ids`: [posts, steps], all below its `size`."""

import numpy as np

from senticli.plugin import UNKNOWN, Arrays, Prepared, Ragged

from .encoders import AttributeEncoder, WordEncoder
from .hashing import SharedNgramEncoder


def _distinct(ids: np.ndarray, lengths: np.ndarray) -> Ragged:
    """Return each post's [steps, n] ids once, so that a repeated phrase can't outweigh the rest."""
    posts = np.repeat(np.arange(len(lengths)), lengths)
    pairs = np.sort((posts[:, None] << 32) | ids, axis=None)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return Ragged(pairs & 0xFFFFFFFF, np.bincount(pairs >> 32, minlength=len(lengths)))


class WordBagEncoder(WordEncoder):
    """A post's distinct words."""

    @property
    def size(self) -> int:
        """The number of ids."""
        return len(self.words)

    def encode(self, posts: Prepared) -> Arrays:
        """Return each post's distinct word ids."""
        words = self.word_ids(posts)
        return {"ids": _distinct(words.values[:, None], words.lengths)}


class NgramBagEncoder(SharedNgramEncoder):
    """A post's distinct character n-grams. Those that training didn't keep are UNKNOWN."""

    @property
    def size(self) -> int:
        """The number of ids."""
        return UNKNOWN + 1 + len(self.state["hashes"])

    def fit(self, posts: Prepared) -> None:
        """Add the n-grams that two posts share."""
        self.add_shared(posts)

    def encode(self, posts: Prepared) -> Arrays:
        """Return an id for each distinct n-gram of each post."""
        hashes = _distinct(self.hashed(posts), posts.codes.lengths)
        return {"ids": Ragged(self.ids.take(hashes.values) + UNKNOWN, hashes.lengths)}


class AttributeBagEncoder(AttributeEncoder):
    """A post's attribute tokens."""

    @property
    def size(self) -> int:
        """The number of ids."""
        return len(self.tokens)

    def encode(self, posts: Prepared) -> Arrays:
        """Return a token id for each post and attribute."""
        return {"ids": super().encode(posts)["attributes"]}
