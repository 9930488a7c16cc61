"""Cleaned posts -> words. Emoticons and markers are taken out before a segmenter can split them."""

import re
from collections.abc import Callable

from senticli.text.characters import END
from senticli.text.rules import EMOTICON, QUOTE

Cut = Callable[[str], list[str]]

_MARKS = f"{END}| |{QUOTE}|{EMOTICON}"
_CHINESE = re.compile(f"({_MARKS})")
#: Segmenters for Chinese break words in other scripts into letters.
_SPACED = re.compile(rf"({_MARKS}|[^\W\d_\u3400-\u9fff]+(?:['’][a-z]+)?)")


def split_words(joined: str, cut: Cut, chinese: bool) -> list[str]:
    """Return the words of a whole block, in which each post is followed by END."""
    pieces = (_CHINESE if chinese else _SPACED).split(joined)
    words: list[str] = []
    for text, mark in zip(pieces[::2], pieces[1::2], strict=False):
        if text:
            words += cut(text)
        if mark != " ":
            words.append(mark)
    return words
