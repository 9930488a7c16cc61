"""What crawlers and people call each field. In every list, the better source comes first.

Letter case, spaces, dots, hyphens and inner underscores don't count: `user_id` is also `user.id`,
`user._id`, `UserID` and `User id`.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from unicodedata import normalize

_POST = {
    "text": """text_raw full_text text 微博正文 正文 微博中文内容 微博内容 微博文本 博文 博文内容
        博文正文 发布内容 content content_text 评论内容 评论正文 评论文本 comment_text
        comment_content 回复内容 文本 文本内容 帖子内容 笔记内容 推文 推文内容 弹幕内容 post_text
        post_content weibo_text weibo_texts weibo_content weibo_cont tweet_text raw_content
        review_text 微博內容 評論內容""",
    "id": """comment_id 评论id idstr id_str id _id mid 微博id weibo_id note_id aweme_id video_id
        tweet_id post_id content_id 博文id 帖子id mblogid bid""",
    "time": """完整日期 full_created_at create_date_time 评论发布时间 评论时间 comment_time time
        created_at 发布时间 微博发布时间 发文时间 发博时间 博文发布时间 发表时间 发帖时间
        publish_time published_at post_time create_time created_time 创建时间 datetime timestamp
        时间 日期 发布日期 评论日期 date publish_date 發布時間 发布于""",
    "place": """place place.full_name geo.full_name geo.detail.title 发布位置 位置 微博位置 签到地点
        发布地点 地点 publish_place geo geo.coordinates""",
    "device": """device 发布工具 工具 发布设备 设备 发布终端 客户端 来自 publish_tool tool source
        微博来源 来源""",
    "likes": """likes 评论获赞数 评论点赞数 comment_like_count 点赞数 点赞量 点赞 获赞数 赞 赞数
        博文点赞 微博点赞数 attitudes_count like_count like_counts liked_count likes_count like_num
        up_num digg_count favorite_count voteup_count public_metrics.like_count like 點讚數""",
    "reposts": """reposts 转发数 转发量 转发 博文转发 微博转发数 分享数 reposts_count repost_count
        repost_num retweet_num retweet_count retweets shared_count share_count shares
        public_metrics.retweet_count 轉發數""",
    "comments": """comments 评论数 评论量 评论 博文评论 微博评论数 回复数 comments_count
        comment_count comment_num sub_comment_count reply_count replies total_number
        public_metrics.reply_count comment 評論數""",
}

#: Fields of the author. Each name also counts after one of `_AUTHORS`, as in `user.gender`.
_AUTHOR = {
    "nickname": "昵称 screen_name nick_name nickname username 用户名 用户名称",
    "age": "age 年龄",
    "birthday": "birthday 生日 出生日期 birth_date birthdate date_of_birth",
    "gender": "gender 性别 sex 性別",
    "location": "location 所在地 province 省份 地区 region 省 city 城市",
    "posts": """posts 微博数 微博数量 发博数 statuses_count weibo_num tweets_num tweet_count
        posts_count post_count public_metrics.tweet_count""",
    "following": """关注数 关注人数 follow_count friends_count following_count follows_num
        public_metrics.following_count following follows 关注""",
    "followers": """followers 粉丝数 粉丝量 粉丝人数 followers_count follower_count fans fans_num
        fans_count public_metrics.followers_count 粉丝 粉絲數""",
}
_AUTHORS = "评论者 评论用户 评论人 comment_user user author 用户 博主 作者 发布者 发布人 user_info"

#: The author's key, only after one of `_AUTHORS`; and the same for names.
_KEYS, _NICKNAMES = "id idstr id_str uid key 主页", "name 名称 账号"
_MORE = {
    "author": "uid creator_hash user author",
    "nickname": "发帖人 评论者 评论人 用户 博主 作者 发布者 发布人",
}

#: Where the author was when posting. It stands in for the home region when there is none.
_IP_REGIONS = "ip_location IP属地 region_name ip IP归属地 IP地址 属地 发布于"


def fold_name(name: str) -> str:
    """Return a column's name without case, separators, or a unit in brackets."""
    name = normalize("NFKC", name).casefold().strip("\ufeff\u200b \t\r\n")
    return name[:1] + re.sub(r"[\s._:-]|\([^()]*\)$", "", name[1:])


def _folded(names: str) -> list[str]:
    return list(map(fold_name, names.split()))


def _of_author(names: str) -> list[str]:
    leaves = _folded(names)
    return [author + leaf for author in _folded(_AUTHORS) for leaf in leaves]


IP_REGIONS = [*_folded(_IP_REGIONS), *_of_author(_IP_REGIONS)]

#: Names of the text that other exports use for a count or a remark, so they come second.
MAYBE_TEXT = _folded(
    """评论 评论信息 微博 内容 內容 評論 comment comments message review reviews sentence 句子 body
    tweet post weibo texts contents text_a 评价 评价内容 留言 留言内容 弹幕 文案"""
)

#: Field -> its folded names.
NAMES = {field: _folded(names) for field, names in _POST.items()}
NAMES |= {field: _of_author(names) + _folded(names) for field, names in _AUTHOR.items()}
NAMES["author"] = _of_author(_KEYS) + _folded(_MORE["author"])
NAMES["nickname"] += _of_author(_NICKNAMES) + _folded(_MORE["nickname"])
NAMES["location"] += IP_REGIONS

#: A note on Xiaohongshu or Douyin has a title and a `desc`. Anywhere else `desc` is a bio.
NOTE_IDS = _folded("note_id aweme_id video_id")

#: Texts of comments, and the ids that then belong to the post above them.
COMMENT_TEXTS = _folded("评论内容 评论正文 评论文本 回复内容 comment_text comment_content 評論內容")
PARENT_IDS = [*NOTE_IDS, *_folded("微博id weibo_id post_id 博文id 帖子id")]

#: The same text in several forms. The first that a record fills is used.
TEXT_FORMS = _folded("text_raw full_text text")

#: Keys that wrap a whole post. A text under any other key may be someone else's.
WRAPPERS = ("data.", "mblog.", "_source.", "post.", "status.", "tweet.", "weibo.", "comment.")

#: A full time -> the column with its day alone, for the rows that were written before it existed.
ROUGH_TIMES = {"完整日期": "日期", "full_created_at": "created_at"}


#: Crawlers that write a file per author have these columns.
FILE_PER_AUTHOR = [_folded("bid 正文"), _folded("微博id 微博正文")]

#: Scraped pages show no number for zero, so beside these texts a blank count is 0.
SCRAPED_TEXTS = _folded("博文 博文内容 发布内容")

_DATES = re.compile("time|date|day|seen|_at$|时间|時間|日")
_LABELS = _folded("label labels sentiment emotion polarity 标签 情感 情感倾向 情感极性 情绪")

_TEXTS = frozenset(NAMES["text"] + MAYBE_TEXT)
_ALL = _TEXTS.union(*NAMES.values(), _LABELS, ["title", "desc"])


@lru_cache(4096)
def is_text(name: str) -> bool:
    """Return whether a column of this name may hold the text."""
    return fold_name(name) in _TEXTS


def is_sure_text(name: str) -> bool:
    """Return whether a column of this name holds the text and nothing else."""
    return fold_name(name) in NAMES["text"]


@lru_cache(4096)
def is_known(name: str) -> bool:
    """Return whether this is the name of any field, or of labels."""
    return fold_name(name) in _ALL or is_label(name)


def is_note(columns: Collection[str]) -> bool:
    """Return whether these are the columns of a note or a video, whose text is its `desc`."""
    return "desc" in columns and any(fold_name(column) in NOTE_IDS for column in columns)


def is_label(name: str) -> bool:
    """Return whether a column holds classes, be they people's or a model's."""
    return fold_name(name.removeprefix("pred_")) in _LABELS


def may_hold_dates(name: str) -> bool:
    """Return whether a date in a column of this name would be no sign of shifted cells."""
    return is_text(name) or is_unnamed(name) or _DATES.search(name.lower()) is not None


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
