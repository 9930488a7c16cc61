"""Recognizing a post, in eight bytes."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np


def keys_of(descriptions: Iterable[str]) -> np.ndarray:
    """Among ten million posts, two different ones share a key once in 400,000 runs."""
    digests = [
        blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest()
        for text in descriptions
    ]
    return np.frombuffer(b"".join(digests), "<u8")


class KeySet:
    """A set of keys in sorted runs. Python's own would take eight times the memory."""

    def __init__(self) -> None:
        self._runs: list[np.ndarray] = []

    def add(self, keys: np.ndarray) -> np.ndarray:
        """Which of the keys occur here for the first time."""
        fresh, rows = np.unique(keys, return_index=True)
        for run in self._runs:
            absent = run.take(np.searchsorted(run, fresh), mode="clip") != fresh
            fresh, rows = fresh[absent], rows[absent]
        while self._runs and len(self._runs[-1]) <= 2 * len(fresh):
            fresh = np.concatenate([self._runs.pop(), fresh])
            fresh.sort(kind="stable")  # quick on two sorted halves
        if len(fresh):
            self._runs.append(fresh)
        first = np.zeros(len(keys), bool)
        first[rows] = True
        return first
