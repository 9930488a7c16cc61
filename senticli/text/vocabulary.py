"""Words or attribute tokens -> ids."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import repeat

import numpy as np

from senticli.text.characters import END, to_codes

PADDING, UNKNOWN = 0, 1
_FIRST = 2
_MIX = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio: Knuth's multiplicative hash


class Vocabulary:
    """Numbers the entries of a list, which it extends in place: an encoder's state holds it."""

    def __init__(self, entries: list[str]) -> None:
        self.entries = entries
        self._ids = dict(zip(entries, range(_FIRST, len(self)), strict=True))
        self._ids[END] = PADDING

    def __len__(self) -> int:
        """Return the rows that an embedding table needs."""
        return len(self.entries) + _FIRST

    def __contains__(self, entry: str) -> bool:
        return entry in self._ids

    def add(self, entries: Iterable[str]) -> None:
        """Give each new entry the next id."""
        vars(self).pop("_by_hash", None)
        for entry in entries:
            if entry not in self._ids:
                self._ids[entry] = len(self)
                self.entries.append(entry)

    def add_frequent(self, counts: Counter[str], min_count: int, limit: int | None = None) -> None:
        """Add the most frequent entries, but none seen once: it could identify a post."""
        least = max(min_count, 2)
        self.add(entry for entry, count in counts.most_common(limit) if count >= least)

    def ids(self, entries: Sequence[str]) -> np.ndarray:
        """Return each entry's id, or UNKNOWN."""
        return np.fromiter(map(self._ids.get, entries, repeat(UNKNOWN)), np.int64, len(entries))

    def spaced_ids(self, spaced: str) -> tuple[np.ndarray, list[str]]:
        """Return the ids of the words between a text's spaces, and the words that are UNKNOWN.

        This makes no string of a known word, and so is three times as fast as `ids`.
        """
        hashes, starts, ends = _hashed_words(spaced)
        known, ids = self._by_hash
        places = np.searchsorted(known, hashes).clip(max=len(known) - 1)
        ids = np.where(known[places] == hashes, ids[places], UNKNOWN)
        unknown = ids == UNKNOWN
        spans = zip(starts[unknown].tolist(), ends[unknown].tolist(), strict=True)
        return ids, [spaced[start:end] for start, end in spans]

    @cached_property
    def _by_hash(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted hashes of the entries that are one word, and their ids."""
        words = [entry for entry in self._ids if entry and " " not in entry]
        hashes = _hashed_words(" ".join(words))[0]
        order = hashes.argsort()
        return hashes[order], self.ids(words)[order]


def _hashed_words(spaced: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a 64-bit hash of each word between a text's spaces, and where it starts and ends."""
    codes = to_codes(spaced)
    edges = np.flatnonzero(np.diff(codes != ord(" "), prepend=False, append=False))
    starts, ends = edges[::2], edges[1::2]
    hashes = codes[starts].astype(np.uint64)
    rows, places = np.arange(len(starts)), starts + 1
    while len(longer := np.flatnonzero(places < ends[rows])):
        rows, places = rows[longer], places[longer]
        hashes[rows] = hashes[rows] * _MIX + codes[places]
        places += 1
    return hashes, starts, ends
