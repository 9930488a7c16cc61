"""Hashes of texts and names, which are the same in every run and every process."""

import re
from collections.abc import Sequence

import numpy as np
from zlib_ng.zlib_ng import adler32, crc32

from senticli.cells import LONGEST
from senticli.posts import Posts

_LINK = re.compile(r"http[!-~]+")
_MENTION = re.compile(r"@[\w-]{1,30}(?=[\s:：]|$)")
_LONGEST_NAME = 2 * LONGEST  # an author, and a time after it
_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=_LONGEST_NAME, dtype=np.uint64)


def author_hashes(posts: Posts) -> np.ndarray:
    """Return a 64-bit hash of each post's author, and 0 for a missing one."""
    return _linear_hashes([author or "" for author in posts.authors])


def quick_keys(marks: Sequence[str], texts: Sequence[str]) -> np.ndarray:
    """Return a 64-bit hash of each id and text, in half the time that `keys_of` takes."""
    encoded = list(map(str.encode, texts))
    high, low = (np.fromiter(map(checksum, encoded), np.uint64) for checksum in (adler32, crc32))
    return _linear_hashes(marks) + (high << 32 | low)


def _linear_hashes(names: Sequence[str]) -> np.ndarray:
    """Return the sum of each short string's characters, each times a random number."""
    padded = np.array(names, f"U{min(max(map(len, names), default=0), _LONGEST_NAME) or 1}")
    characters = padded.view(np.uint32).reshape(len(padded), padded.itemsize // 4)
    return characters @ _MULTIPLIERS[: characters.shape[1]]


def copy_hashes(posts: Posts) -> np.ndarray:
    """Return a hash of each text that ignores the links, mentions and spaces that copies vary."""
    plain = [
        _MENTION.sub("", _LINK.sub("", text)) if "@" in text or "http" in text else text
        for text in posts.texts
    ]
    return np.array(
        [crc32(text.replace(" ", "").encode("utf-16", "replace")) for text in plain], np.uint32
    )


def name_hashes(names: Sequence[str | None]) -> np.ndarray:
    """Return a 32-bit hash of each name, and 0 for a missing one. Sheets' keys hold it."""
    return np.array([crc32(n.encode(errors="replace")) if n else 0 for n in names], np.uint32)
