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


def space_words(joined: str, cut: Cut, chinese: bool) -> str:
    """Return a whole block, in which each post is followed by END, with spaces between words."""
    pieces = (_CHINESE if chinese else _SPACED).split(joined)
    pieces[::2] = [text and " ".join(cut(text)) for text in pieces[::2]]
    return " ".join(pieces)
