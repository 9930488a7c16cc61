"""Databases, archives, and the twin files of a crawler's folder."""

import sqlite3
import zipfile
from contextlib import closing

import pytest

from senticli.errors import SenticliError
from senticli.exports import ReadOptions, read_table


def database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


TABLES = """
    CREATE TABLE "weibo ""note" (note_id TEXT, content TEXT, liked_count INTEGER);
    CREATE TABLE comments (comment_id TEXT PRIMARY KEY, note_id, content) WITHOUT ROWID;
    CREATE TABLE unused (content); CREATE TABLE creators (user_id, fans, desc);
    INSERT INTO "weibo ""note" VALUES ('5', '今晚停电', 3);
    INSERT INTO creators VALUES (1, 2, '爱生活');
"""


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_database_is_read_and_left_as_it_was(tmp_path, journal):
    path = database(tmp_path / "a #1.db", f"PRAGMA journal_mode = {journal}; {TABLES}")
    before = path.read_bytes()
    posts = read_table(path).posts
    assert (posts.texts, posts.ids, posts.attributes) == (["今晚停电"], ["5"], {"likes": [3]})
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_of_several_tables_the_user_picks_one(tmp_path):
    path = database(tmp_path / "a.db", TABLES + "INSERT INTO comments VALUES ('6', '5', '又停？');")
    with pytest.raises(SenticliError, match=r'--sheet: weibo "note, comments\.$'):
        read_table(path)
    posts = read_table(path, ReadOptions(sheet="Comments")).posts
    assert (posts.texts, posts.threads) == (["又停？"], ["5"])


def archive(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return path


def test_an_archive_is_read_like_a_folder(tmp_path, save):
    files = {
        "爬虫/7.csv": "id,bid,正文\n1,A,好吃\n".encode("gbk"),
        "爬虫/b.xlsx": save("b.xlsx", [["text"], ["还行"]]).read_bytes(),
        "../c.jsonl": '{"text": "难吃"}\n',
        "d.db": database(tmp_path / "d.db", TABLES).read_bytes(),
        "__MACOSX/._7.csv": b"\0\5",
        "users.csv": "用户id,简介\n7,爱生活\n",
    }
    posts = read_table(archive(tmp_path / "a.zip", files)).posts
    assert posts.texts == ["难吃", "今晚停电", "好吃", "还行"]
    assert posts.authors[2] == "7"


def test_an_archive_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr("senticli.formats.limits.UNPACKED_BYTES", 1000)
    with pytest.raises(SenticliError, match="unpacks to more"):
        read_table(archive(tmp_path / "a.zip", {"a.csv": "text\n" + "好\n" * 999}))


def test_a_bundle_beside_other_files_is_named_and_left_out(tmp_path, save):
    archive(tmp_path / "a.zip", {"a.csv": "text\n好\n"})
    assert read_table(tmp_path).posts.texts == ["好"]
    save("a.csv", "text\n好\n")
    table = read_table(tmp_path)
    assert table.posts.texts == ["好"] and "a.zip" in table.notes.lines()[0]


def test_twins_are_read_once_unless_they_differ(save, tmp_path):
    save("u/70.csv", "id,bid,正文\n1\t,A,好吃\n")
    save("u/70.json", {"user": {"id": 70, "gender": "m"}, "weibo": [{"id": 1, "text": "好吃"}]})
    save("u/u_comments.csv", "id,weibo_id,text\n5,1,同感\n6,2,不对\n")
    save("u/u_1_comments.csv", "id,weibo_id,text\n5,1,同感\n")
    assert read_table(tmp_path).posts.texts == ["好吃", "同感", "不对"]
    save("u/u_3_comments.csv", "id,weibo_id,text\n7,3,路过\n")
    assert "路过" in read_table(tmp_path).posts.texts
