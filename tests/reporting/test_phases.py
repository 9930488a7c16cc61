"""The section on time, and the figures that programs read."""

import csv
import json
import random
import re
from datetime import UTC, datetime, timedelta
from itertools import batched
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import senticli
from senticli.errors import SenticliError
from senticli.reporting.labeled.posts import LabeledPost, LabeledPosts
from senticli.reporting.labeled.steps import slot_of
from senticli.reporting.sections import phases
from senticli.reporting.sections.over_time import smoothed


@pytest.fixture
def event(post):
    """A recall on 16 March. From then on 60% are negative, not 10%; the model misses a third."""
    draw, records = random.Random(0), []
    for number in range(3000):
        time = datetime(2025, 3, 1) + timedelta(days=number // 100, minutes=draw.randrange(1440))
        late = time.day >= 16
        bad = draw.random() < (0.6 if late else 0.1)
        topic = "#汽车召回# 刹车，失灵" if late else "新车，发布"
        text = f"{topic}，{'糟糕' * bad}，{''.join(draw.choices('春夏秋冬山水花鸟', k=8))}"
        label = "negative" if bad and draw.random() < 2 / 3 else "positive"
        who = {"user_id": 10**9 + number // 2, "gender": "男女"[number // 2 % 2]}
        records.append(post(text, label, id=number, time=str(time), reposts=number % 7, **who))
    records[10]["reposts"], records[2000]["reposts"] = 900, 5000
    return records


def figures(html):
    return [json.loads(one) for one in re.findall('application/json">(.*?)</script>', html, re.S)]


def test_a_turn_has_its_day_and_its_words_whatever_the_step(event):
    result = senticli.report(event, step="month")
    (turn,) = result.turns
    assert list(turn) == ["time", "target", "class", "before", "after", "words"]
    assert (turn["time"], turn["target"], turn["class"]) == ("2025-03-16", "sentiment", "negative")
    assert (turn["before"], turn["after"]) == pytest.approx((0.067, 0.4), abs=0.04)
    assert {"刹车", "失灵"} <= set(turn["words"])
    assert re.search(
        "From 2025-03-16, the share of “negative” rose from .*? new phase: “", result.html
    )


def test_each_phase_has_its_shares_hashtags_and_posts(event, tables):
    found = tables(event)
    assert [row[:3] for row in found["Sentiment by Phase"][1:]] == [
        ("A: 2025-03-01 to 2025-03-15", 1500, 750),
        ("B: 2025-03-16 to 2025-03-30", 1500, 750),
    ]
    shared = [rows[3][1] for title, rows in found.items() if title.startswith("What set each")]
    assert shared == ["Most shared · Reposts: 900", "Most shared · Reposts: 5,000"]
    _, second = senticli.report(event).html.split("Phase B: 2025")
    assert ">#汽车召回#<" in second.split("Typical post")[0]


def test_a_steady_level_says_so(population):
    result = senticli.report(population)
    assert not result.turns
    assert "No lasting turn" in result.html


def test_smoothing_keeps_a_turn_sharp():
    negative = np.array([0.1, 0.3, 0.2, 0.8, 0.6, 0.0])
    shares = np.column_stack([negative, 1 - negative])
    smooth = smoothed(shares, np.array([1, 1, 2, 1, 1, 0]), [0, 0, 0, 1, 1, 1], 3)
    assert smooth[:, 0] == pytest.approx([0.2, 0.2, 0.7 / 3, 0.7, 0.7, 0.6])


def test_a_bar_spans_its_week(post):
    records = [post(time="2024-11-03"), post(time="2024-11-04")]
    bars = figures(senticli.report(records, step="week").html)[0]["data"][0]
    assert bars["x"] == ["2024-10-31 12:00:00", "2024-11-07 12:00:00"]
    assert bars["width"][0] > 6 * 86_400_000


@pytest.mark.parametrize("unit", ["post", "author"])
def test_phases_and_groups_are_corrected(event, save, code, tmp_path, unit):
    for record in event[:20]:
        record["location"] = "北京"
    path = save(event)
    sheet = code(senticli.sample(path, tmp_path / "sheet.xlsx", n=500).path)
    result = senticli.report(path, checked=sheet, unit=unit)
    rows = {row["group"]: row for row in result.groups if row["class"] == "negative"}
    for group, posts in [
        ("2025-03-16/2025-03-30", event[1500:]),
        ("male", event[::4] + event[1::4]),
    ]:
        truth = np.mean(["糟糕" in record["text"] for record in posts])
        assert rows[group]["high"] < truth
        assert rows[group]["corrected"]["low"] < truth < rows[group]["corrected"]["high"]
    assert rows["北京"]["corrected"] is None


def test_beside_corrected_figures_each_raw_one_is_marked(event, save, code, tables, tmp_path):
    path = save(event)
    sheet = code(senticli.sample(path, tmp_path / "sheet.xlsx").path)
    titles = [title for title in tables(path, checked=sheet) if title.startswith("Sentiment by")]
    assert {"Sentiment by Phase (corrected)", "Sentiment by Gender (raw)"} <= set(titles)
    assert all(title.endswith(("(raw)", "(corrected)")) for title in titles)
    assert re.search(r"rose from \d+% to \d+% \(raw\)", senticli.report(path, checked=sheet).html)


def test_json(event, save, cli, tmp_path):
    printed = json.loads(cli("report", save(event), "-o", tmp_path / "r.html", "--json").out)
    assert list(printed) == ["counts", "shares", "corrected", "kappa", "groups", "turns"]
    assert printed["counts"]["counted"] == 3000
    assert list(printed["shares"]["sentiment"]["negative"]) == ["share", "low", "high"]
    row = next(row for row in printed["groups"] if row["by"] == "gender")
    assert list(row) == [
        "by",
        "group",
        "posts",
        "authors",
        "target",
        "class",
        "share",
        "low",
        "high",
    ]
    assert list(row.values())[1:6] == ["female", 1500, 750, "sentiment", "negative"]
    assert len(printed["turns"]) == 1


def test_data_has_a_row_for_each_counted_post_and_no_names(post, save, tmp_path):
    first = {"user_id": 7654321098, "note_id": "abc", "source": "张三丰的iPhone", "shop": "=A1"}
    records = [
        post("你好呀", comment_id=1, time="2025-03-01 10:00", likes="1.2万", **first),
        post("你好呀", comment_id=1, time="2025-03-01 10:00", likes="1.2万", **first),
        post("跳过", None, comment_id=2, user_id=5),
        post("糟糕", "negative", comment_id=3, user_id=6, note_id="xyz"),
        post("不错", comment_id=4, user_id=7654321098, note_id="xyz"),
    ]
    users = save([{"user_id": 7654321098, "gender": "女", "followers": "3万"}], "users.jsonl")
    senticli.report(save(records), data=tmp_path / "data.csv", users=users, by="shop")
    text = (tmp_path / "data.csv").read_text("utf-8")
    rows = list(csv.DictReader(text.splitlines()))
    assert [
        (row["author"], row["thread"], row["pred_sentiment"], row["gender"]) for row in rows
    ] == [
        ("1", "1", "positive", "female"),
        ("2", "2", "negative", ""),
        ("1", "2", "positive", "female"),
    ]
    names = ("time", "likes", "followers", "device", "shop", "pred_sentiment_confidence")
    assert [rows[0][name] for name in names] == [
        "2025-03-01 10:00:00",
        "12000",
        "30000",
        "Apple",
        "'=A1",
        "0.9",
    ]
    assert not re.search("张三丰|7654321098|abc|你好", text)


def test_a_failed_report_leaves_no_data_file(post, tmp_path):
    with pytest.raises(SenticliError, match="no time of day"):
        senticli.report([post(time="2025-03-01")], data=tmp_path / "data.csv", step="hour")
    assert not list(tmp_path.iterdir())


def test_hashtags_are_masked_and_all_are_counted(post, monkeypatch):
    monkeypatch.setattr("senticli.reporting.sections.by_group._MOST_LISTED_HASHTAGS", 5)
    records = [
        post("#王五五的日常# #求助13812345678#", screen_name="王五五", id=n) for n in range(2)
    ]
    records += [post(f"#话题{n}#", id=f"t{n}") for n in range(20)]
    result = senticli.report(records, by="hashtag")
    assert {"#…的日常#", "#求助…#"} <= {row["group"] for row in result.groups}
    assert not re.search("王五五|13812345678", result.html)
    assert "5 of 22" in result.html


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=40))
def test_the_most_shared_posts_outlast_any_trimming(hours_and_reposts):
    posts = [
        LabeledPost(
            number,
            f"post {number}",
            None,
            None,
            {"time": datetime(2025, 3, 1, hour, tzinfo=UTC), "reposts": reposts},
            {"sentiment": "neutral"},
            {"sentiment": 1.0},
        )
        for number, (hour, reposts) in enumerate(hours_and_reposts)
    ]
    with patch.object(phases, "_SPARE_POSTS", 3):
        most_shared = phases.MostShared()
        for batch in batched(posts, 3, strict=False):
            most_shared.add(LabeledPosts.of(batch))
    early = [post for post in posts if post.attributes["time"].hour < 2]
    ranked = sorted(early, key=lambda post: (-post.attributes["reposts"], post.attributes["time"]))
    found = most_shared.within([slot_of(post.attributes["time"]) for post in early])
    assert found == [post for post in ranked if post.attributes["reposts"]][:2]
