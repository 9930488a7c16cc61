from datetime import datetime, timedelta

import numpy as np
import pytest

from senticli.posts import Posts
from senticli.reporting.labeled.factors import Factor
from senticli.reporting.labeled.hashes import copy_hashes
from senticli.reporting.labeled.packing import PackedPosts
from senticli.reporting.labeled.posts import LabeledPosts
from senticli.reporting.statistics.change_points import find_changes
from senticli.reporting.statistics.turns import TurnCounter

START = datetime(2025, 6, 1)


def changes(levels, seed, posts=100):
    levels = np.clip(levels, 0, 1)
    shares = np.stack([levels, (1 - levels) / 2, (1 - levels) / 2], axis=1)
    return find_changes([np.random.default_rng(seed).multinomial(posts, shares)], 3)


def event(levels, step=timedelta(days=1), posts=100):
    """Rows of (time, text, author, class), each with a text and an author of its own."""
    draw = np.random.default_rng(0)
    return [
        (START + at * step, f"帖子{at}-{n}", f"{at}-{n}", "negative" if low else "positive")
        for at, level in enumerate(levels)
        for n, low in enumerate(draw.random(posts) < level)
    ]


def turns(rows):
    counter = TurnCounter()
    for start in range(0, len(rows), 1000):
        times, texts, authors, labels = map(list, zip(*rows[start : start + 1000], strict=True))
        posts = PackedPosts.of(Posts(texts, {"time": times}, authors=authors))
        batch = LabeledPosts(
            posts, np.zeros(len(texts), np.uint64), {"sentiment": Factor.of(labels)}, {}
        )
        counter.add(batch)
    return counter.turns({"sentiment": ["negative", "positive"]})


@pytest.mark.parametrize(("wobble", "posts"), [(0, 100), (0.05, 100), (0.05, 5000)])
def test_a_steady_level_seldom_turns(wobble, posts):
    levels = 0.3 + wobble * np.random.default_rng(0).normal(size=(60, 30))
    assert sum(bool(changes(row, seed, posts)) for seed, row in enumerate(levels)) <= 3


def test_a_change_of_15_points_is_found_within_two_days():
    found = [changes([0.3] * 12 + [0.45] * 18, seed) for seed in range(50)]
    assert sum(any(abs(change.row - 12) <= 2 for change in each) for each in found) >= 45


def test_a_rise_and_its_end_are_two_turns():
    rise, fall = turns(event([0.1] * 15 + [0.6] * 6 + [0.2] * 15))
    assert (rise.time, fall.time) == (datetime(2025, 6, 16), datetime(2025, 6, 22))
    assert (rise.step, rise.target, rise.name) == ("day", "sentiment", "negative")
    assert (rise.before, rise.after, fall.after) == pytest.approx((0.1, 0.6, 0.2), abs=0.06)


def test_a_short_event_turns_by_the_hour():
    (turn,) = turns(event([0.2] * 20 + [0.6] * 20, timedelta(hours=1), posts=30))
    assert (turn.time, turn.step) == (datetime(2025, 6, 1, 20), "hour")


def test_one_odd_day_is_no_turn():
    assert not turns(event([0.2] * 15 + [0.95] + [0.2] * 14))


@pytest.mark.parametrize(
    ("text", "author", "count"),
    [("抵制 @友{n} http://t.cn/{n}", "甲{n}", 0), ("抵制{n}", "甲", 0), ("抵制{n}", "甲{n}", 1)],
)
def test_copies_and_one_authors_bursts_count_once(text, author, count):
    flood = [
        (START + timedelta(day), text.format(n=n), author.format(n=n), "negative")
        for day in range(20, 30)
        for n in range(200)
    ]
    assert len(turns(event([0.2] * 30) + flood)) == count


def test_a_turn_survives_the_sampling_of_busy_days(monkeypatch):
    monkeypatch.setattr("senticli.reporting.statistics.turns._MOST_POSTS", 1500)
    (turn,) = turns(event([0.2] * 10 + [0.6] * 10, posts=400))
    assert turn.time == datetime(2025, 6, 11)


@pytest.mark.parametrize("time", [None, START, START.date()])
def test_too_little_to_turn(time):
    assert turns([(time, "好", None, "positive")]) == []


def test_odd_texts_keep_their_places_among_the_hashes():
    texts = ["a\0b", "", "看@甲", "http://t.cn/a", "\ud83d", "好"]
    assert copy_hashes(Posts(texts)).tolist() == [copy_hashes(Posts([text]))[0] for text in texts]


def test_a_rise_over_a_week_is_marked_within_that_week():
    found = turns(event([0.01] * 12 + list(np.linspace(0.01, 0.52, 8)) + [0.52] * 10, posts=60))
    assert found
    assert all(13 <= turn.time.day <= 21 and turn.after > turn.before for turn in found)
