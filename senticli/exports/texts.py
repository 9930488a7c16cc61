"""Putting a post's text together where an export holds it in parts, or cut short."""

import re
from collections.abc import Callable

from senticli.exports.columns import Layout

_RETWEET = re.compile(r"(RT @\w+: )(.*)…", re.DOTALL)


def whole_texts(
    texts: list[str], layout: Layout, read: Callable[[str], list[str] | None]
) -> list[str]:
    """Complete a block's texts from its other columns, which `read` gives unless they are blank."""
    for wholes in filter(None, map(read, layout.whole_texts)):
        texts = list(map(_longer, texts, wholes))
    for originals in filter(None, map(read, layout.retweeted_texts)):
        texts = list(map(_whole_retweet, texts, originals))
    if "title" in layout.columns and (titles := read(layout.columns["title"])):
        texts = [
            text if text.startswith(title) else f"{title}\n{text}".strip()
            for title, text in zip(titles, texts, strict=True)
        ]
    if "bare title" in layout.columns and not all(texts):
        titles = read(layout.columns["bare title"]) or texts
        texts = [text or title for text, title in zip(texts, titles, strict=True)]
    if layout.escaped_lines:
        texts = [text.replace("\\n", "\n") for text in texts]
    return texts


def _longer(text: str, whole: str) -> str:
    is_object = whole.startswith('{"')  # in a table that was made from JSON
    return whole if len(whole) > len(text) and not is_object else text


def _whole_retweet(text: str, original: str) -> str:
    match = _RETWEET.fullmatch(text)
    return match[1] + original if match and original.startswith(match[2][:10]) else text
