"""What keeps authors out of a page that is handed on."""

import re

from senticli.reporting.labeled.posts import LabeledPost
from senticli.text import NICKNAME, masked, without_names

_LONGEST_QUOTE = 120

#: Columns that hold who wrote a post or lead to it, beside those that the reader takes for that.
_PERSONAL = re.compile(
    r"(?:^|[\W_])(?:(?:screen|nick|user|author|at)[\W_]?names?|(?:at_)?users?|authors?|nick|"
    r"[bmu]id|idstr|mblogid|(?:user|author|note|comment|weibo|retweet|post)?[\W_]?id|"
    r"creator_hash|url|link|avatar|e?-?mail|phone)$"
    r"|^name$|birth|生日|昵称|姓名|用户名|博主$|作者$|发帖人|用户$|"
    r"(?:微博|用户|评论|者) ?id|链接|网址|主页|头像",
    re.IGNORECASE,
)


def quotable(post: LabeledPost) -> str:
    """Return a post's masked text, also without the name that its author may have signed."""
    return unsigned(post.text, post.attributes.get(NICKNAME), post.author)


def unsigned(text: str, nickname: str | None, author: str | None) -> str:
    """Return a text masked, and without its author's names."""
    return without_names(masked(text), (nickname, author))


def quoted(post: LabeledPost, longest: int = _LONGEST_QUOTE) -> str:
    """Return a post's text as the page shows it: masked, and cut if it is long."""
    return shortened(quotable(post), longest)


def shortened(text: str, longest: int) -> str:
    """Return a text, or its first `longest` characters and an ellipsis."""
    return text if len(text) <= longest else f"{text[:longest]}…"


def is_personal(column: str) -> bool:
    """Return whether a column's name suggests that it identifies authors."""
    return _PERSONAL.search(column) is not None
