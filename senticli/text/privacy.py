"""Masks personal details in text that is handed on, to a reader or to a server.

The model's cleaning spares words that may follow a name. This errs the other way.
"""

import html
import re

_NAME = r"[\w·.-]"

_VIDEO = "的(?:微博|秒拍)(?:视频|直播)"
_DATE = r"(?:19|20)\d\d[-./]\d\d?[-./]\d\d?(?!\d)"
_GAP = r"[\s()（）‐-―－-]{1,3}"
_NUMBER = rf"\d+(?:{_GAP}(?!{_DATE})\d+)*[Xx]?"
_YEAR = re.compile(r"(?:19|20)\d\d")
_MOBILE = re.compile(r"(?:86)?1[3-9]\d{9}")
_CONTACT = re.compile(
    r"(?:微信|[微薇威]信?号|[薇威v]信|扣扣|电话|手机号|座机|(?<![a-z])(?:qq|vx|wx|wechat|tel))"
    r"(?:号码?|群)?[是为:：\s]{0,3}$",
    re.IGNORECASE,
)
_JOINED_CONTACT = re.compile(r"(?:qq|vx|wx)[_-]?\d{5}", re.IGNORECASE)


def _spaced_number(match: re.Match[str]) -> str:
    """Mask groups of digits that add up to a phone, id or card number, but no years or range."""
    groups = re.findall(r"\d+", match["number"] or "")
    digits, lengths = "".join(str(int(digit)) for digit in "".join(groups)), list(map(len, groups))
    if _MOBILE.fullmatch(digits):
        return "…"
    if len(digits) < 10 or max(lengths) < 3 or all(map(_YEAR.fullmatch, groups)):
        return match[0]
    is_range = len(groups) == 2 and digits[0] != "0" and 0 <= lengths[1] - lengths[0] <= 1
    return match[0] if is_range and max(lengths) < 9 else "…"


def _account(match: re.Match[str]) -> str:
    """Mask a name or number that follows the name of a messenger, as in "微信 abc_123"."""
    cued = _CONTACT.search(match.string, max(match.start() - 12, 0), match.start())
    return "…" if cued or _JOINED_CONTACT.match(match[0]) else match[0]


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
        # Looking for the owner's name is slow, so it is done only up to the last such title.
        (rf"(?s)^.*{_VIDEO}", lambda match: re.sub(rf"{_NAME}{{1,30}}{_VIDEO}", " ", match[0])),
        (rf"(?=\d[\W\d]{{9}})(?:{_DATE}|(?P<number>{_NUMBER}))", _spaced_number),
        (r"\d{9,}|1[3-9]\d[._/]\d{4}[._/]\d{4}|[一幺][零〇幺一二三四五六七八九]{10}", "…"),
        (r"[A-Za-z\d][A-Za-z\d_-]{5,}", _account),
        (r"\s+", " "),
    )
]

_LONGEST = 2000  # characters that are looked at; no page shows more of a post


def masked(text: str) -> str:
    """Return a text without mentions, links, addresses, account names and long numbers."""
    text = text[:_LONGEST]
    for pattern, replacement in _MASKS:
        text = pattern.sub(replacement, text)
    return text.strip()
