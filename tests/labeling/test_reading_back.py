"""`report` reads a labeled file, so it must give the attributes that its input gave."""

import json
from pathlib import Path

import pytest

from senticli.exports.options import ReadOptions
from senticli.exports.tables import read_table
from senticli.reading import find_labeling_columns

OPTIONS = ReadOptions(find_added=find_labeling_columns)

AUTHOR = {"id": "7", "gender": "f", "location": "北京", "followers_count": 3}
POST = {"id": 1, "text": "真好", "created_at": "2020-06-04 23:57"}
PAGE = {
    "data": [POST | {"author_id": "7", "geo": {"place_id": "p"}}],
    "includes": {"users": [AUTHOR], "places": [{"id": "p", "full_name": "Paris"}]},
}

#: Name -> a synthetic export, an attribute, and its values.
EXPORTS = {
    "document.json": (json.dumps({"user": AUTHOR, "weibo": [POST]}), "gender", ["female"]),
    "pages.jsonl": (f"{json.dumps(PAGE)}\n" * 2, "followers", [3, 3]),
    "mongo.jsonl": (json.dumps(POST | {"like_num": {"$numberInt": "664"}}), "likes", [664]),
    "live-photo.csv": (
        "id,正文,视频url,位置,日期,工具,点赞数,评论数\n"
        "1,真好,,杭州,2025-05-01,iPhone,1,2\n2,真好,,,杭州,2025-05-01,iPhone,3,4\n",
        "comments",
        [2, 4],
    ),
    "leading-cells.csv": (
        "id,正文,日期,点赞数,话题\n4400000000000001,真好,2020-01-01,1,\n"
        "1234567890,示例用户,4400000000000002,太差,2020-01-02,2,\n",
        "likes",
        [1, 2],
    ),
    "renamed-and-cut.jsonl": (
        '{"full_text": "真好", "likes": 1}\n{"text": "太差", "likes": 2}\n'
        '{"text": "还行…", "likes": 3, "longText": {"longTextContent": "还行，可是太贵"}}\n',
        "likes",
        [1, 2, 3],
    ),
    "pandas.csv": (",正文,时间,点赞数\n1,真好,昨天,5\n", "likes", [5]),
    "short-row.csv": (
        "正文,图片,原创,发布时间,发布工具,点赞数,转发数\n"
        "真好,无,True,2020-06-04 23:57,iPhone,1,2\n真好,无,2020-06-04 23:57,iPhone,3,4\n",
        "likes",
        [1, 3],
    ),
}


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx", "parquet"])
@pytest.mark.parametrize("name", EXPORTS)
def test_an_output_reads_like_its_input(label, name, ending):
    content, attribute, values = EXPORTS[name]
    Path(name).write_text(content, "utf-8")
    label(name, "-o", f"out.{ending}")
    before, after = (read_table(path, OPTIONS).posts for path in (name, f"out.{ending}"))
    assert after.attributes[attribute] == values
    assert (after.texts, after.ids) == (before.texts, before.ids)
    assert after.attributes == before.attributes


@pytest.mark.parametrize("streamed", [False, True])
def test_a_documents_author_follows_each_posts_own_fields(label, read, monkeypatch, streamed):
    if streamed:
        monkeypatch.setattr("senticli.formats.json_documents._WHOLE", 80)
    posts = [POST, POST | {"user": {"id": "8"}}, {}]
    Path("a.json").write_text(json.dumps({"user": AUTHOR, "weibo": posts}))
    label("a.json")
    first, second, third = read("a.labeled.jsonl")
    assert list(first.items())[:4] == [*POST.items(), ("user", AUTHOR)]
    assert (second["user"], third["user"]) == ({"id": "8"}, AUTHOR)


@pytest.mark.parametrize("ending", ["jsonl", "csv"])
def test_a_merged_folder_keeps_each_tools_columns(label, ending):
    files = {
        "1.csv": "id,bid,正文,日期,点赞数\n1,A,真好,2020-01-01,1\n",
        "2.csv": "微博id,微博正文,发布时间,点赞数\nB,难吃,2020-01-02 10:00,2\n",
        "2.txt": "用户信息：\n\n微博内容：\n难吃\n",
        "c.jsonl": '{"_id": "C", "uid": 3, "content": "还行", "time": "2020-01-03"}\n',
        "cookie.txt": "SUB=synthetic\n",
    }
    Path("crawl").mkdir()
    for name, content in files.items():
        Path("crawl", name).write_text(content, "utf-8")
    label("crawl", "-o", f"all.{ending}")
    before, after = read_table("crawl"), read_table(f"all.{ending}", OPTIONS)
    assert after.posts.texts == ["真好", "难吃", "还行"]
    assert (after.posts.ids, after.posts.authors) == (["1", "B", "C"], ["1", "2", "3"])
    assert after.posts.attributes == before.posts.attributes


def test_a_moved_project_finds_its_users_table(label, cli):
    Path("old/raw").mkdir(parents=True)
    Path("old/raw/authors.csv").write_text("uid,gender\n7,f\n", "utf-8")
    Path("old/a.csv").write_text("uid,text\n7,真好\n", "utf-8")
    label("old/a.csv", "--users", "old/raw/authors.csv")
    Path("old").rename("new")
    assert "matched 1 of 1" in cli("report", "new/a.labeled.csv", "-o", "r.html").err
