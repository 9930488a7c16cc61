"""Where an author lives, and where a post was written."""

import re
from typing import Any

from senticli.attributes.provinces import PROVINCES
from senticli.cells import MISSING, cell_value

_NAMES = {
    alias.lower(): name
    for name, (_, english, others) in PROVINCES.items()
    for alias in (name, english, *others.split())
}
_CODES = {str(code): name for name, (code, _, _) in PROVINCES.items()}

#: Weibo's own codes, beside those of the provinces.
_OTHER_CODES = {"0": "", "100": "", "400": "海外"}

_CAPTION = re.compile(r"^(?:发布于|来自|IP ?属地|IP|所在地|地区) ?(?:[:：] ?|(?![A-Za-z]))")
_AFTER_TIME = re.compile(r"(?:[\d前日]|刚刚|[今昨]天)[ ·•]*+(?:来自 ?)?+([^\W\da-zA-Z前]{2,8})$")
_COUNTRY = re.compile(r"^(?:中华人民共和国|中国|中國)")
_PARTS = re.compile("[,，·・/|-]")
_HAN_PARTS = re.compile("[ 省市]")
_ENGLISH_RANK = re.compile(r"^china | (?:province|city|sar|china)\b")
_RANKS = ("", "区", "州", "盟", "地区", "新区")
_COORDINATES = re.compile(r"(-?\d{1,3}\.\d)\d*[, ]+(-?\d{1,3}\.\d)\d*")
_MAP_LINK = re.compile(r"^2(?=[^\d\W]+·)|\s*显示地图$")  # the pin is an icon font's "2"


def province(region: str) -> str | None:
    """Return the province, by its short Chinese name, that a region, city or code lies in."""
    if region.isdecimal():  # a county's six digits start with its province's two
        return _CODES.get(region[:2] if len(region) == 6 else region)
    for part in _PARTS.split(_COUNTRY.sub("", region.lower())):
        words = _ENGLISH_RANK.sub("", part.strip())
        if name := _NAMES.get(words) if words.isascii() else _province_in_chinese(words):
            return name
    return None


def _province_in_chinese(part: str) -> str | None:
    # A province may be followed by anything. A city must end there: 北海道 is not in 北海.
    for length in range(min(len(part), 6), 1, -1):
        if name := _NAMES.get(part[:length]):
            rest = _HAN_PARTS.split(part[length:])[0]
            if (
                part[:length] == name
                or rest in _RANKS
                or "自治" in rest
                or part[length - 1] == "市"
            ):
                return name
    return None


def without_caption(text: str) -> str:
    """Return `河北` for `发布于 河北`, and "" where what is left says nothing."""
    region = _CAPTION.sub("", text).strip()
    region = _OTHER_CODES.get(region, region)
    return "" if region.lower() in MISSING else region


def region_after_time(cell: Any) -> str:
    """Return `湖南` for `12小时前·湖南`, as Douyin and Xiaohongshu show a comment's time."""
    match = _AFTER_TIME.search(cell_value(cell))
    return match[1] if match else ""


def read_location(text: str) -> str | None:
    """Return a region's province or, outside China, the region as it is written."""
    region = without_caption(text)
    if region.replace(".", "").replace("-", "").isdecimal():
        return province(region)  # any other number is no region
    return province(region) or region or None


def read_place(text: str) -> str | None:
    """Return a check-in's name, or its coordinates to about ten kilometers."""
    if match := _COORDINATES.search(text):
        return ",".join(match.groups())
    return _MAP_LINK.sub("", text) or None
