"""Words or attribute tokens -> ids."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np

from senticli.text.characters import END

PADDING, UNKNOWN = 0, 1
_FIRST = 2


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
