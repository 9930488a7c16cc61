"""Masks personal details in text that is handed on, to a reader or to a server.

The model's cleaning spares words that may follow a name. This errs the other way.
"""

import html
import re

_NAME = r"[\w·.-]"

_MASKS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"""<img\b[^<>]*?\balt=["']?(\[[^\]]{1,12}\])[^<>]*>""", r"\1"),
        (r"<span class=.?surl-text.?>(?!#)[^<]*</span>", " "),  # a link's title names its owner
        (r"</?(?:a|span|br)\b[^<>]*>|<a [^<>]*$|<img [^<>]*\bsrc=.?(?:http|//)[^<>]*>", " "),
        (r"&#?\w{2,8};", lambda match: html.unescape(match[0])),
        (r"[\x00-\x08\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\uf8ff]", ""),
        (r"(?:https?://|\b(?:www\.|(?:m\.)?weibo\.c(?:om|n)/))(?:(?!//@)[!-~])*", " "),
        (r"[A-Za-z0-9._-]{1,64}@[A-Za-z0-9-]+\.[A-Za-z.]{2,}", "…"),
        (rf"[@＠] ?{_NAME}+", "@…"),
        (r"原始用户[:：].{0,60}?(?=\s*转发内容|\n|$)", "@…"),
        (rf"{_NAME}{{1,30}}的(?:微博|秒拍)(?:视频|直播)", " "),
        (r"\d{9,}", "…"),  # ids and telephone numbers
        (r"\s+", " "),
    )
]

_LONGEST = 2000  # characters that are looked at; no page shows more of a post


def masked(text: str) -> str:
    """Return a text without mentions, links, addresses and ids."""
    text = text[:_LONGEST]
    for pattern, replacement in _MASKS:
        text = pattern.sub(replacement, text)
    return text.strip()
