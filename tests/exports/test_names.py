"""Names that people make up, and what the values say of them."""

import pytest

from senticli.errors import SenticliError
from senticli.exports import Export, ReadOptions, open_exports

PROSE = ["等了两个小时，太失望了", "今天真开心！", "还行"]

#: Field -> a value, and names of it.
MADE_UP = {
    "likes": (
        "3",
        "weibo_like vote_count total_liked likes_counts like_nr dianzan 赞同数 stat.like",
    ),
    "comments": (
        "3",
        "commentsLen video_comment total_replay_num 评论回复数 子评论数",
    ),
    "reposts": ("3", "total_forwards video_share_count 转发次数 RepostNum"),
    "followers": ("3", "user_follower 评论者粉丝数 fans_num 博主粉丝量 author.followerCount"),
    "time": (
        "2024-03-01 10:00",
        "weibo_date pub_ts create_at 微博时间 回答时间 datePublished",
    ),
    "location": ("来自河北", "评论IP ip归属 ip_label IP属地 user_province 发布地区 评论来源"),
    "gender": ("女", "user_sex 评论用户性别 member.sex"),
    "author": ("7000", "用户标识符 微博作者 comment_user_id 答主昵称 up主 userName"),
    "thread": ("51", "articleId thread_id"),
}
FOREIGN = """源微博点赞数 crawl_time last_modify_ts disliked_count 注册时间 retweeted_status.text
    user_total_liked video_play_count at_users source_keyword"""


def mapping(records):
    return Export(records, ReadOptions()).mapping


@pytest.mark.parametrize(
    ("field", "name"), [(field, name) for field in MADE_UP for name in MADE_UP[field][1].split()]
)
def test_a_name_is_read_by_its_parts(field, name):
    assert mapping([{"content": "好", name: MADE_UP[field][0]}]) == {"text": "content", field: name}


@pytest.mark.parametrize("name", FOREIGN.split())
def test_a_name_with_an_unknown_part_is_no_field(name):
    assert mapping([{"content": "好", name: "3"}]) == {"text": "content"}


def test_values_decide_between_names():
    record = {"text": "好", "like": "篮球", "赞": 3, "video_time": "03:25", "date": "2024-03-01"}
    assert mapping([record]) == {"text": "text", "time": "date", "likes": "赞"}


def test_beside_a_comment_the_posts_columns_are_its_threads():
    post = {"微博id": "51", "微博内容": "今晚停电", "微博点赞数": 900, "博主昵称": "供电局"}
    comments = [post | {"评论内容": text, "评论点赞数": 1} for text in PROSE]
    assert mapping(comments) == {"text": "评论内容", "thread": "微博id", "likes": "评论点赞数"}


def test_an_id_that_many_texts_share_is_the_thread():
    shared = [{"note_id": "a", "content": text} for text in PROSE]
    own = [{"id": n, "note_id": f"a{n}", "content": text} for n, text in enumerate(PROSE, 1)]
    assert mapping(shared) == {"text": "content", "thread": "note_id"}
    assert mapping(own) == {"text": "content", "id": "note_id"}


def test_a_lone_column_of_prose_is_the_text_of_a_named_file(read, save, tmp_path):
    rows = [
        [4_400_000_000_000_000 + n, f"示例{n}", text, "2021-03-10"] for n, text in enumerate(PROSE)
    ]
    for name, above, note in (
        ("a.csv", [], "no header"),
        ("b.xlsx", [["号", "谁", "说了啥", "哪天"]], "说了啥"),
    ):
        table = read(name, above + rows)
        assert table.posts.texts == PROSE and note in table.notes.lines()[0]
    with pytest.raises(SenticliError, match="--text-column"):
        list(open_exports(tmp_path, ReadOptions()))
    with pytest.raises(SenticliError, match="--text-column"):
        read(
            "c.csv", [["号", "甲", "乙"], *([n, text, text[::-1]] for n, text in enumerate(PROSE))]
        )


def test_bios_are_no_posts(read):
    with pytest.raises(SenticliError, match="--users"):
        read(
            "a.csv",
            [["uid", "粉丝数", "个性签名"], *([n, 3, text] for n, text in enumerate(PROSE))],
        )


@pytest.mark.parametrize("late", [0, 30])
@pytest.mark.parametrize(
    "record",
    [
        {
            "text": "去了那家店 ...全文",
            "longText": {"longTextContent": "去了那家店，太失望了，不再去"},
        },
        {"text": "去了那家店…", "extended_tweet": {"full_text": "去了那家店，太失望了，不再去"}},
        {"text_raw": "去了那家店，太失望了，不再去"},
    ],
)
def test_a_whole_text_is_preferred_in_any_block(read, small_blocks, record, late):
    texts = read("a.jsonl", [{"text": "好"}] * late + [record]).posts.texts
    assert texts == ["好"] * late + ["去了那家店，太失望了，不再去"]


def test_a_retweet_gets_the_text_that_it_cut(read):
    cut = {"id": "2", "text": "RT @b: 装修好看…", "author_id": "1"}
    cut["referenced_tweets"] = [{"type": "retweeted", "id": "9"}]
    page = {"data": [cut], "includes": {"tweets": [{"id": "9", "text": "装修好看，可是太难吃"}]}}
    assert read("a.jsonl", [page]).posts.texts == ["RT @b: 装修好看，可是太难吃"]


def test_a_video_with_only_a_title(read):
    rows = [["content_id", "content_text", "title"], [1, "答案很长", "问题"], [2, "", "太失望了"]]
    assert read("a.csv", rows).posts.texts == ["答案很长", "太失望了"]


def test_keys_that_change_late(read, small_blocks):
    early = {"text": "好", "created_at": "2024-03-01", "user": {"id": 7}}
    late = {"content": "差", "publish_time": "2024-03-02", "user": {"id": 8, "gender": "f"}}
    posts = read("a.jsonl", [early] * 30 + [late]).posts
    assert (posts.texts[-1], posts.attributes["time"][-1].day) == ("差", 2)
    assert posts.attributes["gender"][-2:] == [None, "female"]


@pytest.mark.parametrize("large", [False, True])
def test_an_author_after_the_posts(read, request, large):
    if large:
        request.getfixturevalue("small_blocks")
    document = {"posts": [{"id": n, "text": "好"} for n in range(20)], "user": {"gender": "f"}}
    assert read("a.json", document).posts.attributes == {"gender": ["female"] * 20}


def test_a_column_of_provinces_wins_over_one_of_countries():
    record = {"text": "好", "user": {"region": "CN"}, "ip_label": "广东"}
    assert mapping([record])["location"] == "ip_label"


def test_a_posts_counts_are_not_those_of_its_comments(read):
    header = ["笔记作者", "点赞数", "评论数", "评论内容", "点赞数"]
    table = read("a.csv", [header, *(["店主", 653, 40, text, n] for n, text in enumerate(PROSE))])
    assert table.posts.attributes == {"likes": [0, 1, 2]}


def test_attributes_that_no_name_tells(read):
    times = ["12小时前·湖南", "03-01 广东", "2024-03-01 来自 美国", "5分钟前", "昨天 12:25北京"]
    table = read("a.csv", [["男", time, PROSE[n % 2]] for n, time in enumerate(times)])
    assert table.posts.attributes["gender"] == ["male"] * 5
    assert table.posts.attributes["location"] == ["湖南", "广东", "美国", None, "北京"]


def test_a_line_for_each_field_is_refused(read):
    with pytest.raises(SenticliError, match="a line for each field"):
        read("a.txt", "用户名：路人\n性别：保密\n评论：真好\n----\n" * 3)


def test_replies_inside_a_record_are_pointed_out(read):
    table = read("a.json", [{"content": "好", "replies": [{"content": "同感"}]}])
    assert "under replies" in table.notes.lines()[0]


@pytest.mark.parametrize("above", ["```csv\n", "舆情导出,,\n", "sep=,\n", "# 导出于 3 月\n \n"])
@pytest.mark.parametrize("header", ["", "号,谁,说了啥\n"])
def test_a_title_above_a_table_without_known_names(read, above, header):
    rows = "".join(f"{n},路人,{text}\n" for n, text in enumerate(PROSE * 3))
    assert list(filter(None, read("a.csv", above + header + rows).posts.texts)) == PROSE * 3


def test_a_count_of_comments_makes_no_comment():
    post = {"note_id": "a", "content": "好", "comments": 3, "place": "杭州·西湖"}
    assert mapping([post]).keys() == {"text", "id", "comments", "place"}
