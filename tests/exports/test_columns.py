"""Each tool's columns, and the names that mean two things."""

from datetime import datetime

import pytest

from senticli.attributes.times import CHINA
from senticli.errors import SenticliError, UsageError
from senticli.exports.export import Export
from senticli.exports.options import ReadOptions
from senticli.posts import ATTRIBUTES

#: Each tool's columns. `field=` marks those that must be recognized, and no other may be.
TOOLS = {
    "weibo-crawler": """id=id bid text=正文 头条文章url place=位置 日期 device=工具 likes=点赞数
        comments=评论数 reposts=转发数 @用户 time=完整日期 源用户id 源微博正文 源微博点赞数""",
    "weibo-crawler JSON": """author=user_id screen_name id=id bid text=text pics place=location
        created_at time=full_created_at device=source likes=attitudes_count retweet.text""",
    "weibo-crawler comments": """id=id weibo_id time=created_at author=user_screen_name text=text
        pic_url likes=like_count""",
    "weiboSpider": """id=微博id text=微博正文 是否为原创微博 place=发布位置 time=发布时间
        device=发布工具 likes=点赞数 reposts=转发数 comments=评论数""",
    "weiboSpider JSON": """id=id author=user_id user.id text=content place=publish_place
        time=publish_time device=publish_tool likes=up_num reposts=retweet_num comments=comment_num
        age=user.birthday posts=user.weibo_num following=user.following followers=user.followers""",
    "weibo-search": """id=id bid author=user_id 用户昵称 text=微博正文 retweet_id location=ip
        user_authentication 会员等级""",
    "nghuyong comments": """id=_id time=created_at likes=like_counts ip_location text=content
        author=comment_user._id gender=comment_user.gender location=comment_user.location
        following=comment_user.friends_count reply_comment.text reply_comment.user.gender""",
    "nghuyong 2019": """id=_id author=user_id text=content likes=like_num reposts=repost_num
        comments=comment_num device=tool crawl_time""",
    "MediaCrawler post": """id=note_id text=content create_time time=create_date_time
        likes=liked_count comments=comments_count reposts=shared_count author=creator_hash nickname
        last_modify_ts source_keyword""",
    "MediaCrawler comment": """id=comment_id thread=note_id text=content comments=sub_comment_count
        likes=comment_like_count parent_comment_id time=create_time gender=sex sign video_id""",
    "xhs note": """id=note_id type title text=desc time=time last_update_time likes=liked_count
        collected_count comments=comment_count reposts=share_count""",
    "weibo.com/ajax": """id id=idstr mblogid text text=text_raw location=region_name
        author=user.id retweeted_status.text retweeted_status.user.gender""",
    "Octoparse": """author=用户ID 用户名称 gender=性别 介绍 time=发布时间 device=发布设备
        text=发布内容 页码""",
    "Houyi": "text=博文内容 likes=博文点赞 comments=博文评论 reposts=博文转发 author=博主昵称",
    "twarc-csv": """id=id conversation_id author=author_id text=text place=geo.full_name
        likes=public_metrics.like_count location=author.location author.created_at
        followers=author.public_metrics.followers_count""",
}


@pytest.mark.parametrize("tool", TOOLS)
def test_tools(tool):
    entries = [entry.rpartition("=") for entry in TOOLS[tool].split()]
    export = Export([{column: "7" for _, _, column in entries}], ReadOptions())
    wanted = {field: column for field, _, column in entries if field}
    assert export.mapping == wanted


@pytest.mark.parametrize("case", [str.lower, str.upper, str.title])
@pytest.mark.parametrize("author", ["user", "author"])
def test_canonical_names_in_any_case(case, author):
    fields = {name: case(name) for name in ("text", "id", *ATTRIBUTES)} | {"author": case(author)}
    assert Export([dict.fromkeys(fields.values(), "7")], ReadOptions()).mapping == fields


@pytest.mark.parametrize(
    ("record", "mapping"),
    [
        ({"评论": "好看", "点赞": 1}, {"text": "评论", "likes": "点赞"}),
        ({"博文": "好看", "评论": "评论 3"}, {"text": "博文", "comments": "评论"}),
        ({"Message": "好看", "comment": 3}, {"text": "Message", "comments": "comment"}),
        ({"text": "好", "comments": [{"text": "差"}]}, {"text": "text"}),
        ({"text": "好", "user": {"following": True}}, {"text": "text"}),
        ({"text": "好", "source": "来自河南"}, {"text": "text", "location": "source"}),
        ({"text": "好", "source": "来自 iPhone"}, {"text": "text", "device": "source"}),
        ({"text": "好", "ip": "203.0.113.7"}, {"text": "text"}),
        ({"text": "好", "发布于": "河北"}, {"text": "text", "location": "发布于"}),
        ({"text": "好", "发布于": "2020-01-01"}, {"text": "text", "time": "发布于"}),
        ({"text": "好", "所在地": "", "IP属地": "河北"}, {"text": "text", "location": "IP属地"}),
        ({"微博id": 1, "评论内容": "好"}, {"text": "评论内容", "thread": "微博id"}),
        ({"text": "好", "pred_sentiment": "positive", "pred_skipped": None}, {"text": "text"}),
    ],
)
def test_names_that_mean_two_things(record, mapping):
    assert Export([record], ReadOptions()).mapping == mapping


def test_unclear_text_lists_the_columns_and_the_flag(read):
    for content in ("甲,乙,编号\n好,差,1\n", "微博内容,评论内容,编号\n好,差,1\n"):
        with pytest.raises(SenticliError, match=r"(?s)--text-column.*编号"):
            read("a.csv", content)
    assert read("a.csv", "甲,乙,编号\n好,差,1\n", text_column="乙").posts.texts == ["差"]


def test_bio_is_no_text():
    with pytest.raises(SenticliError, match="--users"):
        Export([{"user_id": 1, "desc": "爱生活", "fans": 3}], ReadOptions())


def test_map_overrides(read):
    content = "text,source,a,born,time\n好,微信,5,1990-01-01,2020-06-01\n"
    table = read("a.csv", content, map={"likes": "A", "device": "", "age": "born"})
    assert (table.posts.attributes["likes"], table.posts.attributes["age"]) == ([5], [30])
    assert "device" not in table.posts.attributes
    with pytest.raises(UsageError, match="Did you mean 'source'"):
        read("a.csv", content, map={"device": "sorce"})
    with pytest.raises(UsageError, match="Did you mean 'likes'"):
        ReadOptions(map={"like": "a"})


def test_nested_text_column(read):
    table = read("a.jsonl", [{"a": {"b": "好", "likes": 2}}] * 2, text_column="a.b")
    assert (table.posts.texts, table.posts.attributes) == (["好"] * 2, {"likes": [2, 2]})


def test_note_is_title_and_body(read):
    notes = [{"note_id": "a", "title": "避雷", "desc": "别去"}, {"note_id": "b", "title": "好"}]
    assert read("a.jsonl", notes).posts.texts == ["避雷\n别去", "好"]


@pytest.mark.parametrize("header", ["date,time", "日期,时间", "发文时间,"])
def test_day_and_clock_in_two_columns(read, header):
    table = read("a.csv", f"text,{header}\n好,2020/9/15,23:45\n", timezone="+08:00")
    assert table.posts.attributes["time"] == [datetime(2020, 9, 15, 23, 45, tzinfo=CHINA)]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.jsonl"])
def test_object_in_a_cell(read, name):
    rows = [["content", "user"], ["好", '{"id": 7, "gender": "f"}'], ["差", ""]]
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    table = read(name, records if name == "a.jsonl" else rows)
    assert (table.posts.authors, table.posts.attributes) == (
        ["7", None],
        {"gender": ["female", None]},
    )


def test_mongo_wrappers(read):
    table = read(
        "a.jsonl", [{"_id": {"$oid": "5c"}, "content": "好", "like_num": {"$numberInt": "6"}}]
    )
    assert (table.posts.ids, table.posts.attributes) == (["5c"], {"likes": [6]})


def test_values_that_do_not_parse_are_counted(read):
    table = read("a.csv", "text,time\n好,昨天 12:25\n好,\n好,无\n")
    assert table.posts.attributes["time"] == [None] * 3
    assert table.notes.lines()[0] == "Values that didn't parse, and count as missing: time 1."
