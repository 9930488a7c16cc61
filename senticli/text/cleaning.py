"""Posts as a model reads them. A whole block is cleaned at once, as one string."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from senticli.text import characters, rules
from senticli.text.characters import CONTENT, EMOJI, END, HAN, LETTER
from senticli.text.language import is_other_language

#: A longer post loses its middle. The point of a post is at its start or its end.
MAX_CHARACTERS = 400

EMPTY, BARE_REPOST, OTHER_LANGUAGE = 1, 2, 3

_RAW_LIMIT = 100_000  # characters that are cleaned at all; room for heavy HTML
_SPACE = ord(" ")


@dataclass
class Cleaned:
    """A block of cleaned posts, as one array of code points."""

    codes: np.ndarray  # the code points of all posts, each followed by END
    ends: np.ndarray  # where those ENDs are

    @cached_property
    def lengths(self) -> np.ndarray:
        """The number of characters in each post."""
        return np.diff(self.ends, prepend=-1) - 1

    @cached_property
    def joined(self) -> str:
        """All posts as one string, each followed by END."""
        return characters.to_text(self.codes)

    @cached_property
    def texts(self) -> list[str]:
        """Each post as a string."""
        return self.joined.split(END)[:-1]

    @cached_property
    def _kinds(self) -> np.ndarray:
        return np.bitwise_or.reduceat(characters.kinds(self.codes), self.ends - self.lengths)

    def is_chinese(self) -> bool:
        """Return whether most posts with words have Han characters."""
        worded = self._kinds[self._kinds & (HAN | LETTER) > 0]
        return bool(2 * np.count_nonzero(worded & HAN) > len(worded))

    def unreadable(self, chinese: bool) -> np.ndarray:
        """Return why a model can't label each post, or 0 where it can."""
        reasons = np.zeros(len(self.ends), np.uint8)
        for row in np.flatnonzero(self._kinds & CONTENT == 0):
            reasons[row] = BARE_REPOST if rules.QUOTE in self._text(row) else EMPTY
        if chinese:
            for row in np.flatnonzero(self._kinds & (HAN | LETTER | EMOJI) == LETTER):
                if is_other_language(self._text(row)):
                    reasons[row] = OTHER_LANGUAGE
        return reasons

    def _text(self, row: np.integer) -> str:
        return characters.to_text(self.codes[self.ends[row] - self.lengths[row] : self.ends[row]])


def clean(texts: Sequence[str]) -> list[str]:
    """Return texts in lower case and simplified, with "@" for a mention and "//" before a quote."""
    return clean_block(texts).texts


def clean_block(texts: Sequence[str], max_characters: int = MAX_CHARACTERS) -> Cleaned:
    """Clean many posts at once, and cut the middle out of long ones."""
    joined = _apply(rules.AS_WRITTEN, _join(texts))
    codes = characters.fold_characters(characters.to_codes(joined))
    joined = _apply(rules.FOLDED, characters.to_text(codes[codes != characters.DROPPED]))
    codes = _without_spare_spaces(characters.to_codes(joined))[1:]
    return _shortened(Cleaned(codes, np.flatnonzero(codes == 0)), max_characters)


def _join(texts: Sequence[str]) -> str:
    """Join posts with END before and after each, so that rules can anchor on it."""
    joined = END.join(["", *texts, ""])
    if joined.count(END) == len(texts) + 1 and max(map(len, texts), default=0) <= _RAW_LIMIT:
        return joined
    half = _RAW_LIMIT // 2
    cut = (text[:half] + text[-half:] if len(text) > _RAW_LIMIT else text for text in texts)
    return END.join(["", *(text.replace(END, "") for text in cut), ""])


def _apply(table: list[rules.Rule], text: str) -> str:
    for pattern, replacement in table:
        text = pattern.sub(replacement, text)
    return text


def _without_spare_spaces(codes: np.ndarray) -> np.ndarray:
    spaces = np.flatnonzero(codes == _SPACE)
    if not len(spaces):
        return codes
    first = codes[spaces - 1] != _SPACE  # of each run of spaces
    last = codes[spaces + 1] != _SPACE
    inside = (codes[spaces[first] - 1] != 0) & (codes[spaces[last] + 1] != 0)
    keep = codes != _SPACE
    keep[spaces[first][inside]] = True
    return codes[keep]


def _shortened(block: Cleaned, limit: int) -> Cleaned:
    long = np.flatnonzero(block.lengths > limit)
    if not len(long):
        return block
    tail = limit // 3
    keep = np.ones(len(block.codes), bool)
    for end, length in zip(block.ends[long], block.lengths[long], strict=True):
        keep[end - length + limit - tail : end - tail] = False
    return Cleaned(block.codes[keep], np.cumsum(np.minimum(block.lengths, limit) + 1) - 1)
