import re
import tomllib
from datetime import datetime, timedelta
from importlib.resources import files

import pytest
from scipy.stats import binomtest

import senticli
from senticli.errors import UsageError
from senticli.text.privacy import masked


def test_shares_have_wilson_intervals(population):
    result = senticli.report(population)
    share = result.shares["sentiment"]["negative"]
    expected = binomtest(400, 2000).proportion_ci(method="wilson")
    assert (share.share, share.low, share.high) == pytest.approx((0.2, *expected))
    assert "leave out model error" in result.html


@pytest.mark.parametrize(
    ("hours", "step"), [(20, "Hour"), (24 * 20, "Day"), (24 * 300, "Week"), (24 * 1500, "Month")]
)
def test_the_step_fits_the_span_despite_a_stray(post, tables, hours, step):
    times = [datetime(2021, 3, 1) + timedelta(hours=hours * n / 3000) for n in range(3000)]
    records = [post(id=n, time=str(time)) for n, time in enumerate([*times, "2010-01-01 10:00"])]
    rows = tables(records)[f"Sentiment by {step}"][1:]
    assert sum(row[1] for row in rows) == 3001
    assert len(rows) < 100


def test_a_day_without_posts_has_no_share(post, tables):
    records = [post(time="2025-03-01"), post(time="2025-03-03")]
    rows = tables(records)["Sentiment by Day"][1:]
    assert [row[:3] for row in rows] == [
        ("2025-03-01", 1, 1),
        ("2025-03-02", 0, None),
        ("2025-03-03", 1, 1),
    ]


def test_groups(post, tables):
    author = {"gender": "女", "age": 26, "followers": "3.4万", "device": "小明的iPhone客户端"}
    records = [post("#高考# 加油 #高考#", id=n, location="广东 深圳", **author) for n in range(30)]
    records += [post("#Exam #高考#", "negative", location="发布于 美国"), post()]
    found = tables(records)

    def groups(name):
        return [(row[0], row[1], row[-1]) for row in found[f"Sentiment by {name}"][1:]]

    small = "† small group"
    assert groups("Province") == [("Guangdong 广东", 30, None), ("other or overseas", 1, small)]
    assert groups("Hashtag") == [("#高考#", 31, None), ("#exam#", 1, small)]
    firsts = [groups(name)[0][0] for name in ("Gender", "Age", "Device", "Followers")]
    assert firsts == ["female", "25-29", "Apple", "10k-100k"]


def test_pairs_and_own_columns(post, tables):
    records = [post(time="2025-03-02", location="北京", 星级=10), post(星级=9)]
    records += [post(label="negative", time="2025-03-01", location="北京", 星级=10)]
    found = tables(records, by=["day,location", "星级"])
    assert [row[:5] for row in found["Sentiment by Day × Location"][1:]] == [
        ("2025-03-01", "Beijing 北京", 1, 1, 0),
        ("2025-03-02", "Beijing 北京", 1, 0, 1),
    ]
    assert [row[:2] for row in found["Sentiment by 星级"][1:]] == [("9", 1), ("10", 2)]


def test_sections_without_data_take_one_line(post):
    html = senticli.report([post()]).html
    assert html.count("Left out for") == 1
    assert (
        "lack of data: Over time, Themes, Province, Gender, Age, Device, Followers, Hashtag" in html
    )
    assert "By group" not in html


def test_too_many_groups(post, tables, monkeypatch):
    monkeypatch.setattr("senticli.reporting.sections.by_group._MOST_GROUPS", 50)
    records = [post(f"#常见# #话题{n}#", code=f"c{n}") for n in range(100)]
    assert [row[:2] for row in tables(records)["Sentiment by Hashtag"][1:]] == [("#常见#", 100)]
    with pytest.raises(UsageError, match="too many groups"):
        senticli.report(records, by="code")


def test_words_and_most_shared_posts(population, tables):
    for record in population:
        record["text"] = record["text"].replace("糟糕", "，糟糕")
    population[7]["reposts"], population[9]["reposts"] = "1.2万", 900
    found = tables(population)
    assert found["Sentiment, words by class"][1][:3] == ("negative", "糟糕", 1)
    shared = next(rows for title, rows in found.items() if title.startswith("Most-shared"))
    assert shared[1:] == [
        (population[7]["text"], "Reposts: 12,000 · positive"),
        (population[9]["text"], "Reposts: 900 · positive"),
    ]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("回复@张三丰:好//@李四-1 :差", "回复@…:好//@… :差"),
        ("@张三丰这家店太差了，真的", "@…，真的"),
        ("看＠张三丰 吧", "看@… 吧"),
        ("<a href='/n/张三丰'>@张三丰</a> 好<img alt=[泪] src='a.png'>", "@… 好[泪]"),
        ("转发理由:好\n原始用户: 张三丰\n转发内容: 差", "转发理由:好 @… 转发内容: 差"),
        ("好 L张三丰的微博视频", "好"),
        ("见https://weibo.com/u/1234567890了", "见 了"),
        ("电话13800138000 zhang@example.com", "电话… …"),
        ("1<2 <b>好</b>", "1<2 <b>好</b>"),
    ],
)
def test_masking(text, shown):
    assert masked(text) == shown


def test_no_author_appears(post, save, tables):
    who = {"user_id": 7654321098, "screen_name": "张三丰", "source": "张三丰的iPhone", "reposts": 5}
    records = [
        post(
            f"第{n}次 @张三丰 {mood} #和@张三丰 吃饭# 张三丰记",
            label,
            id=4988001122334400 + n,
            **who,
        )
        for n, (mood, label) in enumerate([("糟糕", "negative"), ("不错", "positive")] * 20)
    ]
    path = save(records, "7654321098.labeled.jsonl")
    everything = senticli.report(path, by="source").html + str(tables(path, by="source"))
    assert "糟糕" in everything
    assert not re.search(r"张三|\\u5f20|7654321098|49880011223344", everything)
    for column in ("user_id", "screen_name", "id", "text", "day,screen_name"):
        with pytest.raises(UsageError, match="names or ids"):
            senticli.report(path, by=column)


def test_a_text_is_no_formula_in_the_tables(post, tmp_path):
    import openpyxl

    records = [post("=1+1", "=A1", reposts=2, kind="<r>a</r>"), post("<r>&</r>", "b", reposts=1)]
    senticli.report(records, tables=tmp_path / "t.xlsx", by="kind")
    sheets = openpyxl.load_workbook(tmp_path / "t.xlsx")
    cells = [cell for sheet in sheets for row in sheet for cell in row]
    assert {"=1+1", "=A1", "<r>&</r>"} <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}


def test_both_languages_have_the_same_phrases():
    def fields(lang):
        return {
            key: set(re.findall(r"\{.*?\}", phrase))
            for file in (files("senticli.reporting") / "phrases").iterdir()
            if file.name.endswith(f"{lang}.toml")
            for key, phrase in tomllib.loads(file.read_text("utf-8"))["phrases"].items()
        }

    assert fields("en") == fields("zh")
