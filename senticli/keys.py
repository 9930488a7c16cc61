"""A 64-bit hash of strings that is the same in every run and process, as Python's is not."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np


def keys_of(descriptions: Iterable[str]) -> np.ndarray:
    """Return a 64-bit hash of each string. Among ten million, two clash once in 400,000 runs."""
    digests = [
        blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest()
        for text in descriptions
    ]
    return np.frombuffer(b"".join(digests), "<u8")
