"""Sheets, Parquet, pipes, folders and tables in memory."""

import gzip
import io
from datetime import datetime

import pandas as pd
import pytest

from senticli.attributes.times import CHINA
from senticli.errors import SenticliError
from senticli.exports.opening import open_exports
from senticli.exports.options import ReadOptions
from senticli.exports.sources import find_inputs
from senticli.exports.tables import read_table

SHEET = [
    ["id", "正文", "发布时间"],
    [4988001122334457, "", datetime(2020, 9, 15, 23, 45)],
    [2, 666],
]


@pytest.mark.parametrize("above", [[], [["舆情导出"], []], [[], []]])
@pytest.mark.parametrize("left", [[], [None]])
def test_sheet(read, above, left):
    table = read("a.xlsx", above + [left + row for row in [*SHEET[:2], [], SHEET[0], SHEET[2]]])
    assert (table.posts.ids, table.posts.texts) == (["4988001122334457", "2"], ["", "666"])
    assert table.posts.attributes["time"] == [datetime(2020, 9, 15, 23, 45, tzinfo=CHINA), None]


def test_first_sheet_with_a_text_column(read):
    book = {"空": [], "说明": [["请先阅读"]], "帖子": SHEET, "评论": [["content"], ["好"]]}
    assert read("a.xlsx", book).notes.lines() == ["Read the sheet 帖子, not 评论: see --sheet."]
    assert read("a.xlsx", book, sheet="评论").posts.texts == ["好"]
    with pytest.raises(SenticliError, match="帖子"):
        read("a.xlsx", book, sheet="x")


def test_sheet_without_a_header(read):
    assert read("a.xlsx", [["好吃"], ["难吃"]]).posts.texts == ["好吃", "难吃"]


FRAME = pd.DataFrame(
    {
        "id": pd.array([1364247701718904004, None], "Int64"),
        "Text": ["好", None],
        "user": [{"id": 7, "gender": "f"}, None],
        "likes": [3.0, float("nan")],
        "time": pd.to_datetime(["2020-09-15 23:45", None]),
    }
)


def check_frame(table):
    assert (table.posts.texts, table.posts.authors) == (["好", ""], ["7", None])
    assert table.posts.ids == ["1364247701718904004", None]
    assert table.posts.attributes == {
        "gender": ["female", None],
        "time": [datetime(2020, 9, 15, 23, 45, tzinfo=CHINA), None],
        "likes": [3, None],
    }


def test_parquet_and_dataframe(read):
    check_frame(read("a.parquet", FRAME.to_parquet()))
    check_frame(read("b.parquet.gz", gzip.compress(FRAME.to_parquet())))
    check_frame(read_table(FRAME))


@pytest.mark.parametrize(
    "make", [list, iter, pd.Series, lambda texts: ({"text": text} for text in texts)]
)
def test_texts_in_memory(make):
    texts = [".", "", "好"] * 3000
    assert read_table(make(texts)).posts.texts == texts


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.xlsx"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input(save, monkeypatch, name, pack):
    texts = [f"{number}" + "好" * 300 for number in range(3000)]
    rows = [{"text": text} for text in texts] if "json" in name else [["text"], *zip(texts)]
    data = pack(save(name, rows).read_bytes())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert read_table("-").posts.texts == texts


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", ""), ("a.jsonl", "\n"), ("a.json", "[]"), ("a.csv", "id,text"), ("a.xlsx", [])],
)
def test_no_data(read, name, content):
    table = read(name, content)
    assert len(table) == 0 and table.notes.lines()[0].endswith("holds no data.")


def test_folder_leaves_out_what_holds_no_posts(save, tmp_path):
    posts = [save(name, "id,正文\n1,好\n") for name in ("a/1.csv", "a/2.CSV", "b/c/3.txt")]
    for name in ("a/1.labeled.csv", "a/~$1.xlsx", "out.csv", "users.csv", ".git/x.csv", "a.jpg"):
        save(name, "id,正文\n1,好\n")
    save("out.csv.meta.json", {})
    save("creators.csv", "user_id,desc,fans\n1,爱生活,3\n")
    save("sheet.csv", "row,text,sample_draw\n1,好,{}\n")
    save("config.json", {"since_date": 1})
    skipped = []
    exports = open_exports([tmp_path, posts[0]], ReadOptions(), skipped.append)
    assert [export.path for export in exports] == posts
    assert len(skipped) == 3


def test_files_with_different_columns(save):
    table = read_table([save("a.csv", "正文,点赞数\n好,1\n"), save("b.csv", "text,sex\n差,m\n")])
    assert table.posts.attributes == {"likes": [1, None], "gender": [None, "male"]}


def test_missing_file_has_a_near_match_and_patterns_expand(save, tmp_path, monkeypatch):
    save("posts.csv", "text\n好\n")
    monkeypatch.chdir(tmp_path)
    assert [path.name for path in find_inputs(["*.csv"])] == ["posts.csv"]
    with pytest.raises(SenticliError, match=r"Did you mean posts\.csv"):
        find_inputs(["post.csv"])


def test_a_sheet_of_notes_holds_posts_and_a_bare_header_does_not(read):
    header, comments = ["note_id", "title", "desc"], [["comment_id", "content"], ["1", "差"]]
    notes = read("a.xlsx", {"Contents": [header, ["a", "", "好"]], "Comments": comments})
    assert notes.posts.texts == ["好"]
    assert "not Comments" in notes.notes.lines()[0]
    assert read("b.xlsx", {"Contents": [header], "Comments": comments}).posts.texts == ["差"]
