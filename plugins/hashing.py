"""Encoders for character n-grams. They are hashed in numpy, and need no segmenter."""

from functools import cached_property

import numpy as np

from senticli.plugin import Arrays, Encoder, Prepared, Ragged

_MIX = np.uint32(0x9E3779B1)  # 2^32 over the golden ratio: Knuth's multiplicative hash
_ASIDE = np.uint32(1 << 21)  # just above every code point


def hashed_ngrams(codes: np.ndarray, lengths: np.ndarray, longest: int, bits: int) -> np.ndarray:
    """Return the n-grams that start at each character, as [characters, longest] ids from 1."""
    last = (np.cumsum(lengths) - 1)[lengths > 0]
    ids = np.empty((len(codes), longest), np.int32)
    state, following = codes * _MIX, codes
    for order in range(longest):
        if order:
            following = np.roll(following, -1)
            following[last] = 0  # an n-gram never reaches into the next post
            state = ((state ^ (state >> 15)) + following + np.uint32(order << 24)) * _MIX
        ids[:, order] = (state >> (32 - bits)) + 1
    return ids


def _marked_asides(text: Ragged) -> np.ndarray:
    """Give characters in a hashtag or a quote codes of their own: they aren't the author's."""
    codes, ends = text.values, np.cumsum(text.lengths)
    slashes = np.flatnonzero(codes == ord("/"))
    quotes = slashes[:-1][np.diff(slashes) == 1]
    quotes = quotes[quotes + 1 < ends[np.searchsorted(ends, quotes, "right")]]
    signs = np.flatnonzero(codes == ord("#"))
    posts = np.searchsorted(ends, signs, "right")
    nth = np.arange(len(signs)) - np.searchsorted(posts, posts)
    closing = np.flatnonzero(nth % 2)
    starts = np.concatenate([quotes, signs[closing - 1]])
    stops = np.concatenate([ends[np.searchsorted(ends, quotes, "right")], signs[closing] + 1])
    # Between two neighboring edges, the number of asides that are open stays the same.
    edges = np.concatenate([[0], starts, stops, [len(codes)]])
    order = np.argsort(edges, kind="stable")
    opened = np.cumsum(np.repeat([0, 1, -1, 0], [1, len(starts), len(stops), 1])[order])
    return codes | np.repeat((opened[:-1] > 0) * _ASIDE, np.diff(edges[order]))


class NgramEncoder(Encoder):
    """`ngrams`: [posts, characters, n]. It learns nothing, and so stores nothing."""

    def encode(self, posts: Prepared) -> Arrays:
        """Return the hashed n-grams of each post."""
        text, longest, bits = posts.codes, self.settings["longest"], self.settings["bits"]
        ids = hashed_ngrams(_marked_asides(text), text.lengths, longest, bits)
        return {"ngrams": Ragged(ids, text.lengths)}


class SharedNgramEncoder(Encoder):
    """The base of encoders that number the n-grams which two training posts share."""

    BITS = 20

    def hashed(self, posts: Prepared) -> np.ndarray:
        """Return the hashes of all posts' n-grams, as [characters, n]."""
        text = posts.codes
        return hashed_ngrams(text.values, text.lengths, self.settings["longest"], self.BITS)

    def add_shared(self, posts: Prepared) -> np.ndarray:
        """Number the new n-grams that two posts share, and return how many posts have each."""
        rows = np.repeat(np.arange(len(posts)), posts.codes.lengths)
        pairs = np.unique((rows[:, None] << 32) | self.hashed(posts))
        hashes, counts = np.unique(pairs & 0xFFFFFFFF, return_counts=True)
        new = np.flatnonzero((counts >= 2) & ~np.isin(hashes, self.state.setdefault("hashes", [])))
        new = new[np.argsort(-counts[new], kind="stable")[: self.settings["max_ngrams"]]]
        self.state["hashes"] += hashes[new].tolist()
        vars(self).pop("ids", None)
        return counts[new]

    @cached_property
    def ids(self) -> np.ndarray:
        """Each hash's number, from 1, or 0 if it has none."""
        ids = np.zeros(2**self.BITS + 1, np.int32)
        ids[self.state["hashes"]] = np.arange(1, len(self.state["hashes"]) + 1)
        return ids


class TfidfEncoder(SharedNgramEncoder):
    """`ngrams`: [posts, characters, n], of those that two training posts share; others are 0."""

    def fit(self, posts: Prepared) -> None:
        """Add the n-grams that two posts share, with their inverse document frequencies."""
        idf = np.log((1 + len(posts)) / (1 + self.add_shared(posts))) + 1
        self.state["idf"] = self.state.get("idf", []) + idf.round(2).tolist()

    def encode(self, posts: Prepared) -> Arrays:
        """Return the ids of each post's n-grams."""
        return {"ngrams": Ragged(self.ids.take(self.hashed(posts)), posts.codes.lengths)}
