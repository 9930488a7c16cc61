"""Hashes of texts and names, which are the same in every run and every process."""

import re
from collections.abc import Sequence
from zlib import crc32

import numpy as np

from senticli.cells import LONGEST
from senticli.posts import Posts

_LINK = re.compile(r"http[!-~]+")
_MENTION = re.compile(r"@[\w-]{1,30}(?=[\s:：]|$)")
_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=LONGEST, dtype=np.uint64)


def author_hashes(posts: Posts) -> np.ndarray:
    """Return a 64-bit hash of each post's author, and 0 for a missing one."""
    # A random linear hash of the characters: numpy takes a fifth of the time of `keys_of`.
    names = np.array([author[:LONGEST] if author else "" for author in posts.authors], str)
    characters = names.view(np.uint32).reshape(len(names), names.itemsize // 4)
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
    """Return a 32-bit hash of each name or id, and 0 for a missing one. Sheets' keys hold it."""
    return np.array([crc32(n.encode(errors="replace")) if n else 0 for n in names], np.uint32)
