"""What keeps authors out of a page that is handed on.

The model's cleaning spares words that may follow a name. This errs the other way.
"""

import html
import re

from senticli.reporting.labeled_posts import LabeledPost

#: Asked of the reader like an attribute, only so that it can be kept off the page.
NICKNAME = "nickname"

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

#: Columns that hold who wrote a post or lead to it, beside those that the reader takes for that.
_PERSONAL = re.compile(
    r"(?:^|[\W_])(?:(?:screen|nick|user|author|at)[\W_]?names?|(?:at_)?users?|authors?|nick|"
    r"[bmu]id|idstr|mblogid|(?:user|author|note|comment|weibo|retweet|post)?[\W_]?id|"
    r"creator_hash|url|link|avatar|e?-?mail|phone)$"
    r"|^name$|birth|生日|昵称|姓名|用户名|博主$|作者$|发帖人|用户$|"
    r"(?:微博|用户|评论|者) ?id|链接|网址|主页|头像",
    re.IGNORECASE,
)

_LONGEST = 2000  # characters that are looked at; no page shows more of a post


def masked(text: str) -> str:
    """Return a text without mentions, links, addresses and ids."""
    text = text[:_LONGEST]
    for pattern, replacement in _MASKS:
        text = pattern.sub(replacement, text)
    return text.strip()


def quotable(post: LabeledPost) -> str:
    """Return a post's masked text, also without the name that its author may have signed."""
    text = masked(post.text)
    for name in (post.attributes.get(NICKNAME), post.author):
        if name and len(name) > 1 and not name.isdecimal():
            text = text.replace(name, "…")
    return text


def is_personal(column: str) -> bool:
    """Return whether a column's name suggests that it identifies authors."""
    return _PERSONAL.search(column) is not None
