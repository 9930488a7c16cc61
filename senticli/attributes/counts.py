"""Counts as pages and crawlers spell them: 52, 1,234, 3.4万, 100万+, 转发 19, 赞[218]."""

import re
from unicodedata import normalize

_UNITS = {"千": 10**3, "百万": 10**6, "千万": 10**7, "k": 10**3, "w": 10**4, "m": 10**6}
_UNITS |= {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}

#: A button's caption, which a page shows beside the count, and alone when the count is zero.
_CAPTIONS = "点赞|赞|转发|分享|评论|回复|抢首评|收藏|粉丝|关注|微博"

LARGEST = 10**11  # anything above is an id or a timestamp in the wrong column

_COUNT = re.compile(
    rf"(?P<caption>{_CAPTIONS})?[:\[(]?"
    rf"(?:(?P<number>\d+|[1-9]\d?\d?(?:,\d\d\d)+)(?P<fraction>\.\d+)?(?P<power>e\+?\d\d?)?"
    rf"(?P<unit>{'|'.join(_UNITS)})?\+?)?"
    rf"[\])]?[个条次人]?(?:{_CAPTIONS})?",
    re.ASCII,
)
_GROUP_SPACE = re.compile(r"(?<=\d)[ '](?=\d\d\d(?!\d))")


def read_count(text: str) -> int | None:
    """Return the number that a cell spells, or None if it is none or is ambiguous."""
    text = _GROUP_SPACE.sub(",", normalize("NFKC", text).lower())
    if re.search(r"\d \d", text) or not (match := _COUNT.fullmatch(text.replace(" ", ""))):
        return None
    caption, number, fraction, power, unit = match.groups("")
    if not number:
        return 0 if caption else None
    value = float(number.replace(",", "") + fraction + power) * _UNITS.get(unit, 1)
    if not (unit or power) and (len(fraction) == 4 or not value.is_integer()):
        return None  # 1.000 is one or a thousand, depending on where it was saved
    return round(value) if value < LARGEST else None
