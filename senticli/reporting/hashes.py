"""Quick 32-bit hashes of texts and names, which are the same in every run."""

import re
from collections.abc import Sequence
from zlib import crc32

import numpy as np

_LINK = re.compile(r"http[!-~]+")
_MENTION = re.compile(r"@[\w-]{1,30}(?=[\s:：]|$)")


def copy_hashes(texts: Sequence[str]) -> np.ndarray:
    """Return a hash of each text that ignores the links, mentions and spaces that copies vary."""
    plain = [_MENTION.sub("", _LINK.sub("", t)) if "@" in t or "http" in t else t for t in texts]
    return np.array(
        [crc32(t.replace(" ", "").encode("utf-16", "replace")) for t in plain], np.uint32
    )


def name_hashes(names: Sequence[str | None]) -> np.ndarray:
    """Return a hash of each name or id, and 0 for a missing one."""
    return np.array([crc32(n.encode(errors="replace")) if n else 0 for n in names], np.uint32)
