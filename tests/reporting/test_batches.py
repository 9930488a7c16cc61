from datetime import timedelta, timezone

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import senticli
from senticli.posts import Posts
from senticli.reporting.labeled.factors import Factor
from senticli.reporting.labeled.packing import PackedPosts
from senticli.reporting.labeled.posts import LabeledPosts, Reservoir

NAMES = st.none() | st.text(max_size=3)
ZONES = st.sampled_from([timezone(timedelta(hours=hours)) for hours in (0, 8, -3.5)])
TIMES = st.none() | st.dates() | st.datetimes(timezones=ZONES)


@given(st.lists(st.tuples(st.text(), TIMES, st.integers(0, 10**15), NAMES, NAMES), min_size=1))
def test_packed_posts_come_back_as_they_were(rows):
    texts, times, likes, ids, authors = map(list, zip(*rows, strict=True))
    posts = Posts(texts, {"time": times, "likes": likes}, ids, authors, authors[::-1])
    packed = PackedPosts.from_bytes(PackedPosts.of(posts).to_bytes())
    assert packed.unpacked() == posts
    assert list(map(str, packed.unpacked().attribute("time"))) == list(map(str, times))
    same = [row for row, id in enumerate(ids) if id == ids[0]]
    assert packed.with_ids({ids[0]}).unpacked() == posts.take(same)


@pytest.mark.parametrize("odd", [np.str_("12"), "半\ud83d"])
@pytest.mark.parametrize("in_file", [False, True])
def test_odd_strings_are_packed_in_any_field(post, save, odd, in_file):
    fields = dict.fromkeys(("id", "note_id", "user", "nickname", "location", "own", "title"), odd)
    records = [post(odd, **fields)]
    assert senticli.report(save(records) if in_file else records, by="own").counts.counted == 1


@given(st.lists(st.tuples(st.booleans(), st.lists(st.sampled_from("abcd"))), max_size=8))
def test_a_part_of_a_factor_is_the_factor_of_that_part(posts):
    def factor(posts):
        rows = [row for row, (_, tags) in enumerate(posts) for _ in tags]
        return Factor.of([tag for _, tags in posts for tag in tags], rows)

    part = factor(posts)[np.array([kept for kept, _ in posts], bool)]
    right = factor([post for post in posts if post[0]])
    assert (part.levels, part.values(), part.rows.tolist()) == (
        right.levels,
        right.values(),
        right.rows.tolist(),
    )


@given(st.integers(1, 5), st.lists(st.lists(st.sampled_from([0, 1, 2, 3, np.inf]), max_size=6)))
def test_a_reservoir_keeps_the_lowest_scores_and_the_first_of_equals(size, batches):
    reservoir, offered = Reservoir(size), []
    for scores in batches:
        keys = np.arange(len(scores), dtype=np.uint64) + len(offered)
        batch = LabeledPosts(PackedPosts.of(Posts(list(map(str, keys)))), keys, {}, {})
        reservoir.offer(batch, np.array(scores, float))
        offered += scores
    lowest = sorted((score, key) for key, score in enumerate(offered) if score < np.inf)[:size]
    assert [(post.key, post.text) for post in reservoir.posts()] == [
        (key, str(key)) for _, key in lowest
    ]
