"""Quick 32-bit hashes of texts and names, which are the same in every run."""

import re
from collections.abc import Sequence
from zlib import crc32

import numpy as np

# Each starts with fixed characters, so a search skips the rest of the text at once.
_LINK = re.compile(r"http[!-~]+")
_MENTION = re.compile(r"@[\w-]{1,30}(?=[\s:：\0]|$)")


def text_hashes(texts: Sequence[str]) -> np.ndarray:
    """Return a hash of each text that ignores the links, mentions and spaces that copies vary."""
    joined = "\0".join([text.replace("\0", "") for text in texts])
    plain = _MENTION.sub("", _LINK.sub("", joined)).encode(errors="replace")
    parts = plain.translate(None, b" \t\r\n").split(b"\0")
    return np.fromiter(map(crc32, parts), np.uint32, len(texts))


def name_hashes(names: Sequence[str | None]) -> np.ndarray:
    """Return a hash of each name or id, and 0 for a missing one."""
    return np.array([crc32(n.encode(errors="replace")) if n else 0 for n in names], np.uint32)
