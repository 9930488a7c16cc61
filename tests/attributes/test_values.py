from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from senticli.attributes.times import TimeContext, zone_named
from senticli.attributes.tokens import attribute_tokens
from senticli.attributes.values import ages, parse_cells, unparsed
from senticli.cells import Memo
from senticli.errors import UsageError
from senticli.posts import ATTRIBUTES


def read(name, cells, *zone):
    return dict(zip(cells, parse_cells(name, list(cells), TimeContext(*zone)), strict=True))


def test_counts_in_every_spelling():
    right = {
        **{"52": 52, 7: 7, "8978.4万": 89_784_000, "3.4万": 34_000, "100万+": 1_000_000},
        **{"1.1亿": 110_000_000, "赞": 0, "转发": 0, "转发 19": 19, "赞[218]": 218, "1.2w": 12_000},
        **{"1,234": 1234, "1\u00a0234": 1234, " 12\t": 12, "１２": 12, "12.0": 12, 13.0: 13},
        **{"1.23E+06": 1_230_000, "1,234.00": 1234, "999+": 999, "12粉丝": 12},
    }
    assert read("likes", right) == right
    assert parse_cells("likes", [{"$numberInt": "664"}, np.int64(3), {"$numberInt": "0"}]) == [
        664,
        3,
        0,
    ]


@pytest.mark.parametrize(
    "cell",
    [True, -1, "-1", "1.234", "1.000", "1,23", "1 2", "杭州", "2025-05-01", 4988001122334457],
)
def test_what_is_no_count_is_missing_and_counted(cell):
    values = parse_cells("following", [1, cell])
    assert values == [1, None]
    assert unparsed("following", [1, cell], values) == [cell]


def test_times_in_every_spelling():
    cells = [
        *("2020-06-04 23:57", "2020-06-04 23:57\u00a0", "2020-06-04 23:57\n", "2020/6/4 23:57"),
        *("2020-06-04T23:57:00", "2020-06-04 23:57:00+08:00", "2020-06-04T15:57:00.000Z"),
        *("Thu Jun 04 23:57:00 +0800 2020", "Thu Jun 04 15:57:00 +0000 2020", "20200604235700"),
        *("2020年06月04日 23:57", "2020年6月4日23时57分", "2020/6/4 下午11:57", "2020.6.4 23：57"),
        *("2020-06-04 23:57 来自 HUAWEI P20 Pro", "2020-06-04 23:57 转赞人数超过100"),
        *("Jun 4, 2020 11:57 PM", "Thu, 04 Jun 2020 15:57:00 GMT", "2020-06-04 10:57:00 -0500"),
        *(1591286220, "1591286220", 1591286220000, 1591286220.0, 43986.997917),
        *(datetime(2020, 6, 4, 23, 57), pd.Timestamp("2020-06-04 15:57", tz="UTC")),
        *(np.datetime64("2020-06-04T23:57"), {"$date": {"$numberLong": "1591286220000"}}),
    ]
    for cell, time in zip(cells, parse_cells("time", cells), strict=True):
        assert time.isoformat() == "2020-06-04T23:57:00+08:00", cell


def test_a_bare_date_has_no_hour():
    cells = ["2020-09-15", "2020/9/15", 44089, 44089.0, "20200915", "15/09/2020", "9/15/2020"]
    assert parse_cells("time", [*cells, date(2020, 9, 15)]) == [date(2020, 9, 15)] * 8


def test_partial_ambiguous_and_impossible_times_are_not_guessed():
    cells = [
        *("01月01日 23:38", "06-27", "昨天 12:25", "今天 18:03", "20秒前", "刚刚", "01/02/2024"),
        *("2020-02-30", "2020-06-04 25:00", "杭州", 0, 3, "1.59129E+12", 4988001122334457),
    ]
    values = parse_cells("time", cells)
    assert values == [None] * len(cells)
    assert unparsed("time", cells, values) == cells


def test_the_zone_is_china_unless_the_value_or_the_option_says_otherwise():
    assert {t.isoformat() for t in parse_cells("time", [1735689600, 1735689600000])} == {
        "2025-01-01T08:00:00+08:00"
    }
    for name in ("America/New_York", "america/new_york", "-05:00", "UTC-5"):
        naive, stated = parse_cells(
            "time", ["2025-01-01 08:00", "2025-01-01T13:00Z"], TimeContext(zone_named(name))
        )
        assert naive == stated == datetime(2025, 1, 1, 13, tzinfo=UTC)
        assert naive.hour == stated.hour == 8


@pytest.mark.parametrize("name", ["Asia/Shanghi", "+99", "../etc", "Asia"])
def test_an_unknown_zone_is_a_usage_error(name):
    with pytest.raises(UsageError, match=r"\+08:00"):
        zone_named(name)


def test_age_is_at_posting_time():
    born = ["1996-04-09 白羊座", "1996/4/9", date(1996, 4, 9), 35164, "1996-04-09"]
    times = parse_cells(
        "time", ["2020-04-08 10:00", "2020-04-09", "2020-05-01", "2020-03-31", "刚刚"]
    )
    assert ages(born, times) == [23, 24, 24, 23, None]
    false = ["双鱼座", " ", "", "01-01", "0001-00-00", "null", "1900-01-01", "2019-12-31"]
    assert ages(false, [date(2020, 1, 1)] * 8) == [None] * 8
    assert parse_cells("age", [25, "25岁", 25.0, 0, 999]) == [25, 25, 25, None, None]


def test_genders():
    assert parse_cells("gender", ["m", "男", "Male", " F", "女", "Female", "Unknown", 1]) == [
        *["male"] * 3,
        *["female"] * 3,
        *[None] * 2,
    ]


def test_a_location_is_its_province_where_it_has_one():
    right = {
        **dict.fromkeys(
            ["发布于 河北", "IP属地：河北", "来自河北", "河北 唐山", "唐山市", 13], "河北"
        ),
        **dict.fromkeys(["北京 东城区", "11", 11.0, "110105", "Beijing, China", "北京市"], "北京"),
        **{"中国香港": "香港", "Hong Kong": "香港", "内蒙古自治区": "内蒙古", "深圳": "广东"},
        **{"Shaanxi Province": "陕西", "Chengdu, Sichuan": "四川", "延边朝鲜族自治州": "吉林"},
        **{"海外 美国": "海外 美国", "IP属地：美国": "美国", "Mzuzu, Malawi": "Mzuzu, Malawi"},
        **{"北海道": "北海道", "Ipswich": "Ipswich", "Route 1, 11": "Route 1, 11", "400": "海外"},
        **dict.fromkeys(["其他", "IP属地：未知", "100", "2025-05-01"]),
    }
    assert read("location", right) == right
    assert unparsed("location", list(right), list(right.values())) == ["2025-05-01"]


def test_places_and_devices_stay_as_written():
    geo = {"type": "Point", "coordinates": [39.98435, 116.30999]}
    assert parse_cells(
        "place", ["南京·大行宫", "2南京·大行宫", "无", geo, {"full_name": "Malawi"}]
    ) == [*("南京·大行宫", "南京·大行宫", None, "39.9,116.3", "Malawi")]
    cells = ["来自 HUAWEI P30", '<a href="http://t.cn/x" rel="nofollow">HUAWEI P30</a>']
    assert parse_cells("device", cells) == ["HUAWEI P30"] * 2


@pytest.mark.parametrize("name", [*ATTRIBUTES, "birthday", "level"])
def test_blanks_are_missing_and_not_counted(name):
    cells = [
        None,
        "",
        " ",
        "\u200b",
        "无",
        "其他",
        "null",
        "NULL",
        "[]",
        [],
        {},
        np.nan,
        pd.NA,
        pd.NaT,
    ]
    values = parse_cells(name, cells)
    assert values == [None] * len(cells)
    assert unparsed(name, cells, values) == []


PIECES = [
    "2020",
    "-",
    "/",
    ":",
    " ",
    "1",
    "99",
    "万",
    "e",
    ".",
    "T",
    "+",
    "jun",
    "<",
    "²",
    "\ud83d",
]
CELLS = st.recursive(
    st.one_of(
        *(st.none(), st.booleans(), st.integers(), st.floats(), st.text(), st.binary()),
        *(st.dates(), st.datetimes(), st.lists(st.sampled_from(PIECES)).map("".join)),
    ),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["$date", "name"]), inner),
    max_leaves=3,
)


@given(st.lists(CELLS, max_size=20))
def test_no_cell_raises_and_a_value_does_not_depend_on_its_neighbors(cells):
    for name in (*ATTRIBUTES, "level"):
        values = parse_cells(name, cells)
        assert values == [parse_cells(name, [cell])[0] for cell in cells]
        assert all(token.startswith(f"{name}=") for token in attribute_tokens(name, values))
        assert len(unparsed(name, cells, values)) <= values.count(None)
    assert len(ages(cells, parse_cells("time", cells))) == len(cells)


@pytest.mark.parametrize("piece", [*PIECES, "2020-06-04 23:57", "9"])
def test_a_huge_cell_is_read_by_its_start_alone(piece):
    for name in (*ATTRIBUTES, "level"):
        assert parse_cells(name, [piece * 1_000_000]) == parse_cells(name, [piece * 1000])


def test_the_memo_is_bounded():
    memo = Memo(str)
    assert memo(list(range(100_000)))[-1] == "99999"
    assert len(memo) <= 30_000


@given(
    st.sampled_from(["time", "likes"]),
    st.lists(
        st.from_regex(r"(19|20|21)[07][01]-0[12]-[023]\d[ T][012]\d[:+]00[:+]08", fullmatch=True)
    )
    | st.lists(st.text("019１", max_size=13)),
)
def test_a_uniform_column_reads_as_a_mixed_one(name, cells):
    quick, slow = parse_cells(name, cells), parse_cells(name, [*cells, None])[:-1]
    assert list(map(repr, quick)) == list(map(repr, slow))
