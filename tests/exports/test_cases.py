"""Faults that users have reported against other tools, on synthetic files."""

import time
import tracemalloc
from datetime import date, datetime

import pytest

from senticli.attributes.times import CHINA
from senticli.exports.tables import iter_tables


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv"])
def test_empty_texts_are_records(read, name):
    texts = ["", "  ", "\u200b", "真不错"]
    rows = [["text"], *zip(texts)] if name == "a.csv" else [{"text": text} for text in texts]
    assert read(name, rows).posts.texts == texts


def test_null_numbers_and_na_are_texts(read):
    table = read("a.jsonl", '{"text":null}\n{"text":666}\n{"text":"NA"}\n{"text":"好"}\n')
    assert table.posts.texts == ["", "666", "NA", "好"]


def test_long_post_is_one_record(read):
    text = "今天排队。" * 400 + "太失望了"
    assert read("a.txt", text).posts.texts == [text]


def test_many_lines_in_flat_memory_with_the_broken_one_named(save):
    line = '{"text":"好"}\n'
    path = save("a.jsonl", line * 765_431 + '{"text":"坏\n' + line * 234_568)
    tracemalloc.start()
    seen = [(len(table), table.notes.rejects) for table in iter_tables(path, attributes=())]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(count for count, _ in seen) == 999_999
    assert [reject.line for _, rejects in seen for reject in rejects] == [765_432]
    assert peak < path.stat().st_size / 2


def test_ids_keep_their_digits_and_merge_nothing(read):
    table = read("a.csv", "id,正文\n4988001122334457\t,好\n4.99E+15,甲\n4.99E+15,乙\n")
    assert table.posts.ids == ["4988001122334457", "4.99E+15", "4.99E+15"]
    assert table.posts.texts == ["好", "甲", "乙"]


def test_repeated_header_is_no_post(read):
    table = read("a.csv", "微博id,微博正文\nAb1,好吃\n微博id,微博正文\nAb1,好吃\nAb2,难吃\n")
    assert table.posts.ids == ["Ab1", "Ab1", "Ab2"]
    assert table.notes.lines() == ["Left out a repeated header."]


def test_a_cell_too_many_shifts_nothing(read):
    table = read(
        "a.csv", "id,正文,视频url,位置,日期,工具,点赞数\n1,真好,,,杭州,2025-05-01,iPhone,3\n"
    )
    assert table.posts.texts == ["真好"]
    assert table.posts.attributes == {
        "time": [date(2025, 5, 1)],
        "place": ["杭州"],
        "device": ["iPhone"],
        "likes": [3],
    }
    assert table.notes.counts["misfit rows"] == 1


def test_counts(read):
    table = read("a.csv", "正文,点赞数\n好,3.4万\n好,100万+\n好,1.1亿\n好,赞\n")
    assert table.posts.attributes["likes"] == [34_000, 1_000_000, 110_000_000, 0]


def test_unix_times_ignore_the_computers_zone(read, monkeypatch):
    tzset = getattr(time, "tzset", lambda: None)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        tzset()
        table = read("a.csv", "text,time\n好,1735689600\n好,1735689600000\n")
    tzset()
    moment = datetime(2025, 1, 1, 8, tzinfo=CHINA).isoformat()
    assert [time.isoformat() for time in table.posts.attributes["time"]] == [moment] * 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16", "utf-16-be"])
def test_encodings_give_the_same(read, encoding):
    assert read("a.csv", "正文\n天气真好\n".encode(encoding)).posts.texts == ["天气真好"]


@pytest.mark.parametrize("header", ["", "用户id,性别,生日\n", "user_id,gender,birthday\n"])
def test_users_join(read, save, header):
    users = save("users.csv", header + "7,f,1996-04-09 白羊座\n")
    posts = [{"text": "好", "user_id": author, "time": "2020-04-08 10:00"} for author in (7, 8)]
    table = read("a.jsonl", posts, users=users)
    assert table.posts.attributes["gender"] == ["female", None]
    assert table.posts.attributes["age"] == [23, None]
    assert table.notes.lines() == ["The users table matched 1 of 2 posts (50%)."]
