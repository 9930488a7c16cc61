"""Each planted post comes out once with its own text, or is in the rejects.

The files are written, and the results checked, without any of the reader's code. A post is known by
the number in its text, and no other cell has such a number.
"""

import csv
import io
import json
import random
import re
import sqlite3
import zipfile
from contextlib import closing

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from senticli.exports import iter_tables

OPENINGS = [
    "太失望了，再也不来",
    "好吃",
    '他说"真棒"！',
    "第一行\n第二行。",
    "等了很久,还行",
    "评论",
]
HEADERS = [
    ["id", "正文", "日期", "点赞数"],
    ["昵称", "text", "time", "位置"],
    ["发布时间", "用户昵称", "likes", "content"],
]


def plant(count, draw):
    return [f"{draw.choice(OPENINGS)}第{number}帖" for number in range(count)]


def row_of(header, text, number):
    cells = {
        "id": str(4_400_000_000_000_000 + number),
        **dict.fromkeys(("正文", "text", "content"), text),
        **dict.fromkeys(("日期", "time", "发布时间"), f"2024-03-{number % 28 + 1:02} 10:00"),
        **dict.fromkeys(("点赞数", "likes"), str(number % 7)),
        **dict.fromkeys(("昵称", "用户昵称"), f"路人{'甲乙丙'[number % 3]}"),
        "位置": "杭州",
    }
    return [cells[name] for name in header]


def damaged_rows(texts, draw, damage):
    """Return a table whose rows, from some row on, have gained or lost cells."""
    header = draw.choice(HEADERS)
    rows = [row_of(header, text, number) for number, text in enumerate(texts)]
    start = draw.randrange(len(rows) // 2)
    for row in rows[start:] if damage else ():
        if damage == "leading":
            row[:0] = ["1234567890", "示例用户"]
        elif damage == "trailing":
            row += ["True", "https://example.org/a.jpg"]
        elif damage == "short":
            del row[0]
    if damage == "header below":
        return [*rows[:2], header, *rows[2:]]
    if damage == "header again":
        rows.insert(start, header)
    return [["舆情导出"], [], header, *rows]


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def pages(texts, draw):
    """Return JSON values of every shape, as if several crawlers had written to one file."""
    values, left = [], list(enumerate(texts))
    while left:
        size, key = draw.randint(1, 4), draw.choice(["text", "text", "text_raw", "content"])
        posts = [{"id": n, key: text, "created_at": "2024-03-01"} for n, text in left[:size]]
        del left[:size]
        values += draw.choice(
            [
                posts,
                [{"ok": 1, "data": {"list": posts}}],
                [{"statuses": posts}, {"ok": 0, "errors": [{"title": "rate limit"}]}],
                [{f"K{post['id']}": post for post in posts}],
                [posts],
            ]
        )
    return values


def json_file(texts, draw, shape):
    values = pages(texts, draw)
    posts = [{"id": number, "text": text} for number, text in enumerate(texts)]
    dump = lambda value: json.dumps(value, ensure_ascii=False)  # noqa: E731
    if shape == "array":
        return dump(values)
    if shape == "keyed":
        return dump({f"50{post['id']}": post for post in posts})
    if shape == "two lists":
        return dump({"top": [{"content": texts[0]}], "weibo": posts[1:], "user": {"id": 7}})
    lines = list(map(dump, values))
    if shape == "cut lines":
        lines = [line[:-1] if number % 5 == 4 else line for number, line in enumerate(lines)]
    return "\n".join(lines) + "\n"


def check(path, texts):
    found, rejected = [], ""
    for table in iter_tables(path):
        found += table.posts.texts
        rejected += "".join(reject.data.decode() for reject in table.notes.rejects)
    assert set(found) <= set(texts)
    numbers = re.findall(r"第(\d+)帖", "".join(found) + rejected)
    assert sorted(map(int, numbers)) == list(range(len(texts)))
    return found


@pytest.fixture(params=[False, True], ids=["one block", "many blocks"])
def draws(request):
    if request.param:
        request.getfixturevalue("small_blocks")
    return [random.Random(seed) for seed in range(12)]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx", "a.zip"])
@pytest.mark.parametrize(
    "damage", [None, "leading", "trailing", "short", "header below", "header again"]
)
def test_tables(save, draws, name, damage):
    for draw in draws[: 4 if name in ("a.xlsx", "a.zip") else None]:
        texts = plant(draw.randint(6, 30), draw)
        rows = damaged_rows(texts, draw, damage)
        path = save(name, rows if name == "a.xlsx" else as_csv(rows, ",\t"[name == "a.tsv"]))
        if name == "a.zip":
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("crawl/posts.csv", as_csv(rows))
        found = check(path, texts)
        assert damage in ("leading", "short") or found == texts


@pytest.mark.parametrize("shape", ["lines", "cut lines", "array", "keyed", "two lists"])
def test_json(save, draws, shape):
    for draw in draws:
        texts = plant(draw.randint(6, 30), draw)
        name = "a.jsonl" if "lines" in shape else "a.json"
        found = check(save(name, json_file(texts, draw, shape)), texts)
        assert shape in ("cut lines", "two lists") or found == texts


def test_text_files(save, draws):
    for draw in draws:
        texts = [text.replace("\n", " ") for text in plant(draw.randint(6, 30), draw)]
        lines = texts.copy()
        lines.insert(draw.randrange(len(lines) + 1), draw.choice(["评论,转发", "点赞，评论", "id"]))
        found = [
            text
            for table in iter_tables(save("a.txt", "\n".join(lines)))
            for text in table.posts.texts
        ]
        assert found == lines


def test_parquet_and_sqlite(tmp_path, draws):
    for number, draw in enumerate(draws[:3]):
        texts = plant(draw.randint(6, 30), draw)
        pq.write_table(pa.table({"正文": texts}), tmp_path / "a.parquet")
        with closing(sqlite3.connect(tmp_path / f"{number}.db")) as database, database:
            database.execute("CREATE TABLE posts (content TEXT)")
            database.executemany("INSERT INTO posts VALUES (?)", zip(texts))
        assert (
            check(tmp_path / "a.parquet", texts) == check(tmp_path / f"{number}.db", texts) == texts
        )


def test_a_file_that_is_cut_off_anywhere(save, draws):
    for draw in draws:
        texts = plant(12, draw)
        whole = json.dumps(
            [{"id": n, "text": text} for n, text in enumerate(texts)], ensure_ascii=False
        )
        cut = whole[: draw.randrange(60, len(whole))]
        check(save("a.json", cut), texts[: len(re.findall(r"第\d+帖", cut))])
