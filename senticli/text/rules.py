"""What is not the author's words: markup, links, names and page leftovers.

Rules run on a whole block of posts joined by NUL, so no pattern may match across one. Each starts
with a literal character, which `re` finds several times faster than a set, and each repeat is
bounded or stops at the next start, which keeps the time linear.
"""

import html
import re
from collections.abc import Callable

from senticli.text.characters import GAP

Rule = tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]

QUOTE = "//"
EMOTICON = r"\[[^\W\d_][^\W_]{0,9}\]"

_NAME = r"[\w·-]{1,30}+"
_TAGS = "a|span|img|br|p|div|b|i|u|em|strong|font|video|li|ul|h[1-6]"
_ALT = re.compile(r"""\balt=["']?(\[[^\]]{1,12}\])""")
_LATIN_START = re.compile(r"[a-z0-9_-]*")
_SENTENCE_ENDS = "了啊吧吗呢呀啦嘛"
_USUAL_NAME, _LONGEST_NAME = 7, 15  # characters; Weibo allows 15 Chinese ones
#: What starts a remark about someone, and is rare in the middle of a name.
_REMARK = re.compile(
    "..(?:(?<!太)太(?![太阳郎空子平原白极])|(?<![天认纯写])真|很|就是|怎么|为什么|你们|能不能)."
)


def _tag(match: re.Match[str]) -> str:
    """Replace an image emoticon with its name. Other tags end a word, or a mention."""
    if emoticon := _ALT.search(match[0]):
        return emoticon[1]
    return "" if "span" in match[0][:6] else " "


def _entity(match: re.Match[str]) -> str:
    return html.unescape(match[0]).replace("\0", "")


def _unmarked_mention(match: re.Match[str]) -> str:
    """Drop a name that has no end mark, unless the author's words seem to run on from it.

    People leave out the space after a name, and some crawlers delete every space.
    """
    run, text = match[1], match.string
    before, after = text[match.start() - 1], text[match.end()]
    words = _LATIN_START.sub("", run, count=1)
    is_whole_post = {before, after} <= {"\0", GAP}
    is_too_long = len(run) > (_LONGEST_NAME if before == " " else _USUAL_NAME)
    is_sentence = run[-1] in _SENTENCE_ENDS or _REMARK.search(run)
    if words and (is_whole_post or is_too_long or is_sentence):
        return "@" + words
    return "@ " if before == " " else "@"


def _alone(words: str) -> str:
    """Return a pattern for a button's caption, which spares the same words in a sentence."""
    return rf"{words}(?<=[ \0]{words})(?=[ \0/])"


def _compiled(*rules: tuple[str, str | Callable[[re.Match[str]], str]]) -> list[Rule]:
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]


#: These need letter case and ASCII punctuation as they were written.
AS_WRITTEN = _compiled(
    (r"<span class=.?surl-text.?>(?!#)[^<\0]{0,200}+</span>", " "),  # a link's title
    (rf"</?(?i:{_TAGS})(?:\s[^<>=\0]{{0,50}}+=[^<>\0]*+|\s?/?)>", _tag),
    (r"&#?\w{2,8};", _entity),
    (r"https?://(?:(?!//@)[A-Za-z0-9_./?=&%:+~;*-]|#(?=[A-Za-z/]))*+", GAP),
    (r"L(?<![A-Za-z]L)[\w-]{1,30}?的(?:微博|秒拍)(?:视频|直播)", GAP),
    (r"O网页链接", GAP),
    (r"\\n", " "),  # twarc-csv's newline
    (r"RT (?=@\w{1,30}:)", QUOTE),
)

#: These see folded characters.
FOLDED = _compiled(
    (r"\{%(?:(#[^%\0]{1,80}#)|[^%\0]{0,200}+)%\}", lambda match: match[1] or " "),
    (r"\[(?:超话|话题|地点|置顶|组图共\d{1,3}张)\]", ""),
    (r"网页链接", GAP),
    (r"的(?:微博|秒拍)视频", GAP),
    (r"展开(?:全文c?|c\b)", GAP),
    (r"收起(?:全文d?|d\b)", GAP),
    (r"\.\.\. {0,2}全文(?=\s{0,9}\0)", GAP),
    (r"2(?<![\d.]2)[\u4e00-\u9fff]{2,6}·[^ \0]{1,30}+(?=\s{0,9}\0)", GAP),  # a check-in
    # weiboSpider writes a repost as three labeled lines.
    (r"转发理由: ?", ""),
    (r"原始用户:[^:\0]{0,60}?转发内容:", QUOTE),
    (rf"回复 ?@{_NAME} ?:", ""),
    (rf"// ?@{_NAME} ?:", QUOTE),
    (rf"@{_NAME}(?:(?=[ :)])|(?<![{_SENTENCE_ENDS}])(?=@))", "@ "),
    (rf"@({_NAME})", _unmarked_mention),
    (GAP, " "),
    *((_alone(words), " ") for words in ("原图", "显示地图", "分享图片", "图片评论")),
    # A repost without words of its own is read as what it quotes.
    (r"转发(?:(?<=[\0/]转发)|(?<=[\0/] 转发))(?:微博)?[。.!]? {0,9}(?=\0|//)", QUOTE),
    (r"repost(?<=[\0/]repost) {0,9}(?=\0|//)", QUOTE),
    (r"\0 {0,9}+//[ /]*+(?!\0)", "\0"),
)
