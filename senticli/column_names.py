"""What the name of a column says that it holds. `exports/columns.py` asks the values to confirm it.

People make up names, so a name is read by its parts: whose value it is, and then which, as in
评论 + 用户 + 粉丝数 or video + like + count. A name with any other part means nothing here, which
keeps 源微博点赞数 and crawl_time out. Letter case, spaces, dots, hyphens and inner underscores
don't count.
"""

import re
from collections.abc import Collection
from functools import cache, lru_cache
from typing import NamedTuple
from unicodedata import normalize


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_POST = _any(
    """weibo wb m?blog post note aweme video tweet article status dynamic answer item 微博 博文 帖子
    主帖 笔记 视频 作品 文章 推文 动态 回答"""
)
_COMMENT = (
    _any("user 用户 网友 一级 二级 子 主 sub")
    + "?"
    + _any("comment cmt review danmaku 评论 評論 留言 弹幕")
)
_REPLY = _any("reply 回复")
_AUTHOR = _any("user author owner member creator poster 用户 作者 发布者 发布人 发帖人 答主 网友")
_BLOGGER = _any("blogger 博主 楼主 up主")
_GROUP = _any("info publicmetrics interactinfo statistics stats? replycontrol")

_OWNER = (
    f"(?:(?P<post>{_POST})|(?P<comment>{_COMMENT})|(?P<reply>{_REPLY}))??"
    f"(?P<author>{_AUTHOR}|(?P<blogger>{_BLOGGER})|(?<=..)(?:者|人|er))??的?{_GROUP}?"
)

_NUMBER = _any("counts? cnt nr nums? numbers? total len 总?[数數][量目]? 量 [人次]数") + "(?:str)?"
_PUBLISHED = _any(
    """create[ds]? pub publish(?:ed)? post(?:ed)? release send fabu 发[布表文博帖送] 创建
    發[布佈]"""
)
_SPELLED = _any("str text format(?:ted)? iso utc ms") + "?"


def _counted(words: str) -> list[str]:
    """Return the patterns of a count: first with a word for "number", then the bare word."""
    word, total = _any(words), _any("total all nums?(?:of)? numberof n 总 累计")
    return [f"{total}?{word}{_NUMBER}|{total}{word}", word]


#: Where the author was when posting. It stands in for the home region when there is none.
_IP_REGION = (
    "ip"
    + _any(
        "location loc label address addr region province area 归?属地 归属 地址 位置 所在地 地区"
    )
    + "?|regionname|归?属地|发布[于地]|发布(?:地区|地址|省份)"
)

#: The same text, where the usual column may hold only its start.
_WHOLE_TEXT = _any(
    """longtext(?:longtext)?(?:content)? fullcontent extendedtweetfulltext notetweettext fulltext
    textraw 全文 完整(?:内容|正文)"""
)

#: Field -> the patterns of its names, the better source first.
_OF_POSTS = {
    "text": [
        "textraw|fulltext",
        "text",
        f"[博推]文|正文(?:内容)?|{_PUBLISHED}内容|(?<=..)(?:中文|文[本字])?[内內]容|文[本字](?:内容)?",
        "content(?:text|message)?|raw(?:text|content)|(?<=..)(?:texts|cont|body|message|详情)",
        _WHOLE_TEXT,
    ],
    "id": ["idstr", "id|_id", "(?<=..)mid"],
    "time": [
        f"(?:完整|full){_PUBLISHED}?(?:日期|时间|at|time)|{_PUBLISHED}datetime",
        f"{_PUBLISHED}?(?:time|datetime|timestamp|shijian|日期时间|时间戳?|時間){_SPELLED}"
        f"|{_PUBLISHED}(?:at|on|ts){_SPELLED}",
        f"{_PUBLISHED}?(?:date|日期){_SPELLED}|(?:date|time){_PUBLISHED}",
        "ctime(?:date|time)?|created|ts|发布于",
    ],
    "place": [
        f"{_PUBLISHED}?place(?:fullname|name)?|geo(?:fullname|detailtitle)|poi(?:name)?",
        "(?:发布|签到|地理)?(?:位置|地点|定位)",
        "geo|geocoordinates",
    ],
    "device": [
        f"{_PUBLISHED}?(?:device|tool|client|工具|设备|终端|客户端)(?:来源|型号|类型)?|手机型号|来自",
        f"{_PUBLISHED}?(?:source|来源)",
    ],
    "likes": [
        *_counted(
            """likes? liked attitudes? diggs? praise (?:dian)?zh?an voteup (?:up)?votes? thumbs?up
            [点获被]?赞同? 點?讚 喜欢"""
        ),
        "upnum|favou?ritecount",
    ],
    "reposts": [
        *_counted("reposts? retweets? forwards? zhuanfa 转发 轉發"),
        *_counted("share[ds]? 分享"),
    ],
    "comments": [
        *_counted("(?:sub|child|子|二级)?(?:comments?|repl(?:y|ies|ay)|pinglun|评论|評論|回复)"),
        "totalnumber|rcount",
    ],
}
_OF_AUTHORS = {
    "nickname": ["(?:screen|nick|u)name|nick|昵称"],
    "age": ["age|年龄"],
    "birthday": ["birth(?:day|date)?|dateofbirth|生日|出生(?:日期|年月)"],
    "gender": ["gender|sex|xingbie|性[别別]"],
    "location": [
        "location|所在地区?",
        "province|省份?",
        "region|area|diqu|地[区域]",
        "city|城市",
        _IP_REGION,
        "address|地址",
    ],
    "posts": [f"(?:all|total)?(?:{_POST}(?:e?s)?|发[博帖]){_NUMBER}|posts"],
    "following": _counted("following follows? friends? followees? 关注"),
    "followers": _counted("followers? fans? fensh?i 粉[丝絲]"),
}
#: These count only after a word for the author. That word alone is a nickname too.
_AFTER_AUTHORS = {
    "author": ["u?id|idstr|mid|key|hash|标识符?|编号", "secuid|主页(?:链接|地址)?"],
    "nickname": ["name|名[称字]?|账号", ""],
}

#: The names that their parts don't explain -> their field, and whose value they hold.
_EXCEPTIONS = {
    **dict.fromkeys(("uid", "secuid", "user", "author", "抖音号", "小红书号"), ("author", "")),
    **dict.fromkeys(("cid", "rpid"), ("id", "comment")),
    **dict.fromkeys(("contentid", "bvid", "bv号"), ("id", "post")),
    **dict.fromkeys(("thread", "threadid", "articleid", "oid"), ("thread", "")),
    **dict.fromkeys(("mid", "mblogid", "bid"), ("second id", "post")),
    **dict.fromkeys(("parentcommentid", "父评论id"), ("parent", "comment")),
}

#: Names of the text that other exports use for a count or a remark, so they come second.
_MAYBE_TEXT = re.compile(
    f"(?P<comment>{_COMMENT}(?:s|信息)?|评价(?:内容)?)|微博|[内內]容|句子|文案"
    "|message|sentence|body|tweet|post|weibo|texts|contents|texta"
)

#: The hidden column by which a sheet for coders is known.
SHEET_DRAW = "sample_draw"

#: Keys that wrap a whole post. A text under any other key may be someone else's.
WRAPPERS = ("data.", "mblog.", "_source.", "post.", "status.", "tweet.", "weibo.", "comment.")

#: Where JSON has the whole of a cut text. Any record may be the first to have one of these keys.
WHOLE_TEXT_KEYS = (
    *("longText.longTextContent", "longText.content"),
    *("extended_tweet.full_text", "note_tweet.text", "full_text"),
)

#: Where JSON has the tweet whose start an `RT @name:` repeats.
RETWEETED_TEXT_KEYS = (
    *("retweeted_status.extended_tweet.full_text", "retweeted_status.full_text"),
    *("retweeted_status.text", "referenced_tweets.0.text"),
)

#: A full time -> the column with its day alone, for the rows that were written before it existed.
ROUGH_TIMES = {"完整日期": "日期", "full_created_at": "created_at"}

#: Crawlers that write a file per author have these columns.
FILE_PER_AUTHOR = [{"bid", "正文"}, {"微博id", "微博正文"}]

#: Scraped pages show no number for zero, so beside these texts a blank count is 0.
SCRAPED_TEXTS = ("博文", "博文内容", "发布内容")

#: What senticli and pandas add to a Chinese name that a header has twice.
_REPEAT = re.compile(r"(?<=[数量间期])[._]\d+$")

_LAST = 999  # the rank of an exception

_LABELS = _any("labels? sentiment emotion polarity 标签 情感(?:倾向|极性)? 情绪")
_BIO = re.compile("desc|bio|sign|intro|verifiedreason|简介|介绍|签名|认证")
_LINK = re.compile("(?:urls?|links?|链接|网址)$")


class Meaning(NamedTuple):
    """A field that a column's name can stand for."""

    field: str
    owner: str  # "post", "comment", "reply", or "" for the record itself
    rank: tuple[bool, int]  # lower for a better source


@lru_cache(4096)
def fold_name(name: str) -> str:
    """Return a column's name without case, separators, or a unit in brackets."""
    name = normalize("NFKC", name).casefold().strip("\ufeff\u200b \t\r\n")
    return name[:1] + re.sub(r"[\s._:-]|\([^()]*\)$", "", name[1:])


@cache
def _patterns(after_author: bool) -> list[tuple[str, int, re.Pattern[str]]]:
    """Return the field, rank and pattern of all that may follow a name's owner."""
    tables = [*_OF_AUTHORS.items(), *(_AFTER_AUTHORS if after_author else _OF_POSTS).items()]
    ranked = [(field, pattern) for field, patterns in tables for pattern in patterns]
    return [(field, rank, re.compile(pattern)) for rank, (field, pattern) in enumerate(ranked)]


_OWNERS = re.compile(_OWNER)


@lru_cache(4096)
def meanings(name: str) -> tuple[Meaning, ...]:
    """Return each field that a column of this name may hold."""
    folded = fold_name(_REPEAT.sub("", name)) if len(name) < 100 else ""
    if folded in _EXCEPTIONS:
        return (Meaning(*_EXCEPTIONS[folded], (True, _LAST)),)
    found: dict[str, Meaning] = {}
    for start in range(len(folded) + 1):  # the shortest owner first: post_time is anyone's
        if not (parts := _OWNERS.fullmatch(folded, 0, start)):
            continue
        owners = (kind for kind in ("post", "comment", "reply") if parts[kind])
        owner, of_author = next(owners, "post" if parts["blogger"] else ""), bool(parts["author"])
        for field, rank, pattern in _patterns(of_author):
            if field not in found and pattern.fullmatch(folded, start):
                found[field] = Meaning(field, owner, (not of_author, rank))
    if match := _MAYBE_TEXT.fullmatch(folded):
        found["maybe text"] = Meaning(
            "maybe text", "comment" if match["comment"] else "", (True, 0)
        )
    return tuple(found.values())


def fields_of(name: str) -> set[str]:
    """Return the names of the fields that a column of this name may hold."""
    return {meaning.field for meaning in meanings(name)}


@lru_cache(4096)
def is_text(name: str) -> bool:
    """Return whether a column of this name may hold the text."""
    return not fields_of(name).isdisjoint({"text", "maybe text"})


def is_sure_text(name: str) -> bool:
    """Return whether a column of this name holds the text and nothing else."""
    return "text" in fields_of(name)


def is_whole_text(name: str) -> bool:
    """Return whether a column of this name holds in full a text that another may cut short."""
    return re.fullmatch(f"{_POST}?{_WHOLE_TEXT}", fold_name(name)) is not None


@lru_cache(4096)
def is_known(name: str) -> bool:
    """Return whether this is the name of any field, or of labels."""
    return bool(meanings(name)) or is_label(name) or fold_name(name) in ("title", "desc")


def is_note(columns: Collection[str]) -> bool:
    """Return whether these are the columns of a note or a video, whose text is its `desc`."""
    return "desc" in columns and any(
        meaning[:2] == ("id", "post") for column in columns for meaning in meanings(column)
    )


def is_label(name: str) -> bool:
    """Return whether a column holds classes, be they people's or a model's."""
    return re.fullmatch(_LABELS, fold_name(name.removeprefix("pred_"))) is not None


def is_ip_region(name: str) -> bool:
    """Return whether a column tells where the author was when posting."""
    return re.search(f"(?:{_IP_REGION})$", fold_name(name)) is not None


def is_bio(name: str) -> bool:
    """Return whether a column of this name describes an account."""
    return _BIO.search(fold_name(name)) is not None


def is_link(name: str) -> bool:
    """Return whether a column of this name holds addresses of pages or pictures."""
    return _LINK.search(fold_name(name)) is not None


def unnamed(position: int) -> str:
    """Return the name that a column without one gets."""
    return f"column_{position}"


def is_unnamed(name: str) -> bool:
    """Return whether this is a name that senticli or pandas gave to a column without one."""
    return re.fullmatch(r"column_\d+|Unnamed: \d+", name) is not None  # the second is pandas'


def author_of_file(path: str) -> str | None:
    """Return the user id in `somebody/1234567890.csv`, and in `1234567890.labeled.csv`."""
    match = re.search(r"(?:^|[/\\])(\d+)(?:\.\w+)+$", path)
    return match[1] if match else None
