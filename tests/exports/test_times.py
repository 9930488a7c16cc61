"""Times that need their column, or the time of the crawl."""

import io
from datetime import date

import pytest

from senticli.errors import UsageError
from senticli.exports import ReadOptions, read_table


def times(read, cells, **options):
    table = read("a.csv", [["text", "time"], *(["好", cell] for cell in cells)], **options)
    return [time and time.isoformat()[:16] for time in table.posts.attributes["time"]]


@pytest.mark.parametrize(
    ("first", "telling", "day"),
    [
        ("1/2/2024", "1/13/2024", "2024-01-02"),
        ("1.2.2024", "13.1.2024", "2024-02-01"),
        ("1/2/24", "1/13/24", "2024-01-02"),
        ("24-1-2", "24-1-13", "2024-01-02"),
        ("1/2/2024", "1/3/2024", None),
    ],
)
def test_one_late_value_settles_the_column(read, small_blocks, first, telling, day):
    assert times(read, [first] * 40 + [telling])[0] == day


def test_a_column_in_two_orders_settles_nothing(read):
    assert times(read, ["1/2/2024", "1/13/2024", "14/1/2024"]) == [None, "2024-01-13", "2024-01-14"]


def test_a_pipe_cannot_look_ahead(small_blocks, monkeypatch):
    data = "text,time\n" + "好,1/2/2024\n" * 40 + "好,1/13/2024\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data.encode())))
    table = read_table("-")
    assert table.posts.attributes["time"][0] is None
    assert table.posts.attributes["time"][-1] == date(2024, 1, 13)
    assert "didn't parse" in table.notes.lines()[0]


PARTIAL = {
    "10月01日 23:58": "2021-10-01T23:58",
    "01月03日 09:15 来自 iPhone": "2022-01-03T09:15",
    "01月03日 10:01": "2021-01-03T10:01",
    "06-27": "2021-06-27",
    "2-29": "2020-02-29",
    "昨天 12:25": "2022-01-02T12:25",
    "今天08:00": "2022-01-03T08:00",
    "5分钟前": "2022-01-03T09:55",
    "刚刚": "2022-01-03T10:00",
    "编辑于 3天前 广东": "2021-12-31",
    "2021年12月31日 10:00": "2021-12-31T10:00",
}


def test_the_time_of_the_crawl_completes_partial_times(read):
    assert times(read, PARTIAL, crawled="2022-01-03 10:00") == list(PARTIAL.values())
    assert times(read, PARTIAL) == [None] * 10 + ["2021-12-31T10:00"]
    assert times(read, ["5分钟前"], crawled=date(2022, 1, 3)) == ["2022-01-03"]
    with pytest.raises(UsageError, match="--crawled takes a date"):
        ReadOptions(crawled="last week")


def test_another_date_beside_the_time_moves_nothing(read):
    row = "好,Wed May 19 19:56:38 +0800 2021,2015-03-02,f\n"
    table = read("a.csv", "text,created_at,joined,gender\n" + row * 3)
    assert table.posts.attributes["gender"] == ["female"] * 3
    assert (table.posts.attributes["time"][0].year, table.notes.lines()) == (2021, [])
