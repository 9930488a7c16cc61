"""The client that a post was sent from, and its brand."""

import re
from html import unescape

from senticli.cells import cell_value

#: Brand -> what its clients are called. The first match wins, so Apple leads (a personalized
#: `小米的iPhone` is an iPhone), sub-brands precede their parents and platforms come last.
BRANDS = {
    "Apple": r"iphone|ipad|ipod|\bios\b|\bmac(?:book|os)?\b|apple|苹果",
    "Honor": r"honor|荣耀",
    "Huawei": r"huawei|华为|harmonyos|鸿蒙|\bnova\b|\bnova\d|\bmate ?(?:\d|x|pad)|\bpura|畅享|麦芒",
    "Samsung": r"samsung|三星|galaxy",
    "Xiaomi": r"xiaomi|redmi|小米|红米|黑鲨|\bmi ?(?:\d|mix|max|note)|^note ?\d+ pro",
    "OnePlus": r"oneplus|一加",
    "realme": r"realme|真我",
    "OPPO": r"oppo|\breno ?\d|\bfind ?[xn]",
    "vivo": r"vivo|iqoo",
    "Meizu": r"meizu|魅族|魅蓝",
    "ZTE": r"\bzte|中兴|nubia|努比亚|红魔",
    "Lenovo": r"lenovo|联想|\bmoto|摩托罗拉",
    "Sony": r"sony|索尼|索爱|xperia",
    "HTC": r"\bhtc",
    "Nokia": r"nokia|诺基亚|lumia|\bs60\b",
    "Smartisan": r"smartisan|坚果|锤子",
    "Meitu": r"meitu|美图(?:手机|[mtv]\d)",
    "Coolpad": r"coolpad|酷派",
    "Gionee": r"gionee|金立",
    "Google": r"\bpixel|\bnexus",
    "BlackBerry": r"blackberry|黑莓",
    "Android": r"android|安卓",
    "Web": r"weibo\.com|网页版|浏览器|微博桌面|html5|触屏版|\bweb\b|^新浪微博$",
}
_PATTERNS = {name: re.compile(pattern, re.ASCII) for name, pattern in BRANDS.items()}
_ANY_BRAND = re.compile("|".join(BRANDS.values()), re.ASCII)
_FAN_PAGE = "超话"  # 华为超话 is where the post appeared, not what it was typed on
_WRAPPING = re.compile(r"<[^<>]*(?:>|$)")


def read_device(text: str) -> str | None:
    """Return the client's name as written, without the link and the 来自 around it."""
    name = unescape(_WRAPPING.sub("", text)).strip().removeprefix("来自").lstrip(":：")
    return cell_value(name) or None


def brand(device: str) -> str | None:
    """Return the brand of a client, or None if its name shows none."""
    name = device.lower()
    if name.endswith(_FAN_PAGE) or not _ANY_BRAND.search(name):
        return None
    return next(brand for brand, pattern in _PATTERNS.items() if pattern.search(name))
