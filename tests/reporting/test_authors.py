"""Intervals, tests and small-group marks go by author."""

import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

import senticli
from senticli.errors import UsageError
from senticli.posts import Posts
from senticli.reporting.labeled.factors import Factor
from senticli.reporting.labeled.packing import PackedPosts
from senticli.reporting.labeled.posts import LabeledPosts
from senticli.reporting.statistics.breakdown import GroupCounter
from senticli.reporting.statistics.estimates import holm


@pytest.fixture
def crawl(post):
    """Posts from (author, number of posts, how many are negative, further fields)."""

    def make(authors):
        rows = [
            (author, "negative" if n < negative else "positive", fields)
            for author, posts, negative, fields in authors
            for n in range(posts)
        ]
        return [
            post(f"第{number}条", label, id=number, user_id=author, **fields)
            for number, (author, label, fields) in enumerate(rows)
        ]

    return make


def negative(result):
    share = result.shares["sentiment"]["negative"]
    return share.share, share.low, share.high


@pytest.mark.parametrize("unit", ["post", "author"])
def test_authors_of_one_post_get_wilsons_interval(crawl, unit):
    result = senticli.report(crawl((n, 1, n % 4 == 0, {}) for n in range(200)), unit=unit)
    assert negative(result) == pytest.approx(
        (0.25, *binomtest(50, 200).proportion_ci(method="wilson"))
    )


def test_posts_that_repeat_their_authors_view_add_nothing(crawl):
    result = senticli.report(crawl((n, 10, 10 * (n % 4 == 0), {}) for n in range(200)))
    expected = binomtest(50, 200).proportion_ci(method="wilson")
    assert negative(result) == pytest.approx((0.25, *expected), abs=0.001)


def test_a_group_of_few_authors_is_small_however_many_posts(crawl, tables):
    few = [
        ("fan", 147, 0, {"device": "魅族"}),
        *((f"m{n}", 1, 1, {"device": "魅族"}) for n in range(5)),
    ]
    many = [(f"a{n}", 2, n % 2, {"device": "iPhone"}) for n in range(40)]
    header, *rows = tables(crawl(few + many))["Sentiment by Device"]
    assert header[:3] == ("Device", "Posts", "Authors")
    assert [(*row[:3], row[-1]) for row in rows] == [
        ("Meizu", 152, 6, "† small group"),
        ("Apple", 80, 40, None),
    ]
    assert rows[0][header.index("95% margin (±)")] > 0.5


def test_every_table_of_shares_has_authors(crawl, tables):
    records = crawl((n, 3, 1, {"gender": "女", "time": f"2025-03-0{1 + n % 2}"}) for n in range(9))
    found = tables(records)
    for title, authors in [
        ("Sentiment, all posts", 9),
        ("Sentiment by Day", 5),
        ("Sentiment by Gender", 9),
    ]:
        assert found[title][0][2] == "Authors"
        assert found[title][1][2] == authors


def test_each_author_may_count_once(crawl):
    records = crawl([("loud", 300, 300, {}), *((n, 2, n % 2, {}) for n in range(99))])
    by_post, by_author = (senticli.report(records, unit=unit) for unit in ("post", "author"))
    assert negative(by_post)[0] == pytest.approx(349 / 498)
    assert negative(by_author)[0] == pytest.approx((1 + 49 / 2) / 100)
    for result in (by_post, by_author):
        assert "is 70% of posts, but 26% when each author counts once" in result.html
    assert "means of each author" in by_author.methods


def test_the_unit_is_checked(post):
    with pytest.raises(UsageError, match="needs the posts' authors"):
        senticli.report([post()], unit="author")
    with pytest.raises(UsageError, match="author"):
        senticli.report([post()], unit="authors")


def test_a_real_difference_is_named_and_one_authors_is_not(crawl):
    women = [(f"f{n}", 1, n % 5 == 0, {"gender": "女"}) for n in range(200)]
    men = [(f"m{n}", 1, n % 2, {"gender": "男"}) for n in range(200)]
    sentence = "The share of “negative” is lower for “female” (20%) than for “male” (50%)."
    assert senticli.report(crawl(women + men)).html.count(sentence) == 2
    assert (
        "“女”的“负面”占比为 20%，低于“男”的 50%。"
        in senticli.report(crawl(women + men), lang="zh").html
    )

    men = [(f"m{n}", 1, n % 5 == 0, {"gender": "男"}) for n in range(200)]
    html = senticli.report(crawl([*women, *men, ("loud", 120, 120, {"gender": "男"})])).html
    assert "No group differs from the rest" in html
    assert "is lower for" not in html


def test_the_page_says_when_the_unit_changes_a_verdict(crawl):
    women = [(f"f{n}", 1, n % 5 == 0, {"gender": "女"}) for n in range(400)]
    men = [(f"m{n}", 1, n % 5 == 0, {"gender": "男"}) for n in range(400)]
    loud = [(f"l{n}", 20, 20, {"gender": "男"}) for n in range(30)]
    html = senticli.report(crawl(women + men + loud)).html
    assert "This does not hold when each author counts once." in html
    assert "changes the verdict on: female" in html


def test_many_groups_without_a_difference_show_none(post):
    draw, claims = random.Random(0), 0
    for _ in range(10):
        labels = draw.choices(["negative", "neutral", "positive"], k=1500)
        records = [post(label=label, shop=f"s{n % 30}") for n, label in enumerate(labels)]
        claims += "than for the other groups" in senticli.report(records, by="shop").html
    assert claims <= 1


def test_holm_stops_at_the_first_failure():
    assert holm(np.array([0.04, 0.001, 0.03, 0.016])).tolist() == [False, True, False, True]


rows = st.tuples(
    st.sampled_from([None, *"abcdefg"]), st.sampled_from([None, 0, 1, 2]), st.sampled_from("xy")
)


@settings(max_examples=50)
@given(st.lists(rows, min_size=1, max_size=60), st.integers(1, 20))
def test_counts_are_exact_in_memory_and_on_disk(rows, room):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("senticli.reporting.statistics.ledger._MOST_ROWS", room)
        counter = GroupCounter()
        for start in range(0, len(rows), 7):
            authors, groups, labels = map(list, zip(*rows[start : start + 7], strict=True))
            keys = np.arange(start, start + len(labels), dtype=np.uint64)
            posts = Posts([""] * len(labels), authors=authors)
            counter.add(
                Factor.of(groups),
                LabeledPosts(PackedPosts.of(posts), keys, {"t": Factor.of(labels)}, {}),
            )
        found = counter.breakdown({"t": ["x", "y"]}, [0, 1], home=lambda group: group % 2)
    for group in (0, 1):
        inside = [
            (a or n, label)
            for n, (a, g, label) in enumerate(rows)
            if g is not None and g % 2 == group
        ]
        outputs, of_x = (
            Counter(a for a, _ in inside),
            Counter(a for a, label in inside if label == "x"),
        )
        assert (found.sizes[group], found.authors[group]) == (len(inside), len(outputs))
        assert found.sums["t"].yn[group, 0] == sum(y * outputs[a] for a, y in of_x.items())
