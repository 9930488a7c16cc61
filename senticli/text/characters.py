"""One form for each character, and what kind of character it is.

Both are tables over all of Unicode, so that a whole block of posts is folded in one lookup. A
table's entry is worked out when its character is first met.
"""

import unicodedata
from collections.abc import Callable
from functools import cache
from importlib.resources import files

import numpy as np

END = "\0"  # separates the posts of a block
GAP = "\x1f"  # where a link or a leftover was; unlike a space, it doesn't show where a name ends
DROPPED = 0x110000  # not a character: folded to nothing

HAN, LETTER, EMOJI, CONTENT = 1, 2, 4, 8

_HAN_RANGES = ((0x3007, 0x3007), (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0x20000, 0x323AF))
_EMOJI_RANGES = ((0x2300, 0x23FF), (0x2600, 0x27BF), (0x2B00, 0x2BFF), (0x1F000, 0x1FAFF))
#: Accents, variation selectors, skin tones, and the mark that replaces an undecodable byte.
_IGNORED_RANGES = ((0x300, 0x36F), (0xFE00, 0xFE0F), (0xFFFC, 0xFFFD), (0x1F3FB, 0x1F3FF))
_INVISIBLE = {"Cc", "Cf", "Co", "Cs"}


def to_codes(text: str) -> np.ndarray:
    """Return a text's code points."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def to_text(codes: np.ndarray) -> str:
    """Return the text of code points."""
    return str(codes.data, "utf-32-le")


def _within(code: int, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(low <= code <= high for low, high in ranges)


@cache
def _simplified_forms() -> dict[str, str]:
    lines = files("senticli.text").joinpath("simplified.txt").read_text("utf-8").splitlines()
    pairs = " ".join(line for line in lines if not line.startswith("#")).split()
    return {pair[0]: pair[1] for pair in pairs}


def _fold(code: int) -> int:
    character = chr(code)
    if character in (END, GAP):
        return code
    if character.isspace():
        return ord(" ")
    if unicodedata.category(character) in _INVISIBLE or _within(code, _IGNORED_RANGES):
        return DROPPED
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", character).lower())
    plain = "".join(part for part in plain if not _within(ord(part), _IGNORED_RANGES))
    plain = unicodedata.normalize("NFC", plain)
    if len(plain) != 1:
        return code  # "…" is better read as one character than as three
    return ord(_simplified_forms().get(plain, plain))


def _kind(code: int) -> int:
    if _within(code, _HAN_RANGES):
        return CONTENT | HAN
    if _within(code, _EMOJI_RANGES):
        return CONTENT | EMOJI
    if chr(code).isalpha():
        return CONTENT | LETTER
    return 0 if chr(code) in f" @/{END}" else CONTENT


class _Table:
    def __init__(self, entry: Callable[[int], int], dtype: type[np.unsignedinteger]) -> None:
        self._entry = entry
        self._unknown = np.iinfo(dtype).max
        self._values = np.full(0x110000, self._unknown, dtype)

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        values = self._values.take(codes)
        if values.max(initial=0) == self._unknown:
            places = np.flatnonzero(values == self._unknown)
            new = list(set(codes[places].tolist()))
            self._values[new] = list(map(self._entry, new))
            values[places] = self._values[codes[places]]
        return values


#: Code points -> their half-width, lower-case, simplified, unaccented forms, or DROPPED.
fold_characters = _Table(_fold, np.uint32)
#: Code points -> HAN, LETTER, EMOJI and CONTENT bits. Markers and spaces have none.
kinds = _Table(_kind, np.uint8)
