import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from senticli.model.prepared import Preparation
from senticli.posts import Posts
from senticli_plugins.hashing import NgramEncoder, TfidfEncoder


def ngrams(*texts):
    encoder = NgramEncoder({"longest": 3, "bits": 18}, {})
    return encoder.encode(Preparation()(Posts(list(texts))))["ngrams"].values


@given(st.lists(st.text("好坏#/ ", max_size=8), min_size=1, max_size=6))
def test_ngrams_never_depend_on_neighboring_posts(texts):
    assert np.array_equal(ngrams(*texts), np.concatenate([ngrams(text) for text in texts]))


def test_quoted_and_tagged_characters_are_told_from_the_authors():
    own = ngrams("好")[0, 0]
    characters = ngrams("好#好#好#好//好")[:, 0]
    assert (characters[[0, 2, 4, 6, 9]] == own).tolist() == [True, False, True, True, False]


def test_tfidf_keeps_only_ngrams_that_two_posts_share():
    encoder = TfidfEncoder({"longest": 1, "max_ngrams": 100}, {})
    encoder.fit(Preparation()(Posts(["好好密密", "好"])))
    assert encoder.encode(Preparation()(Posts(["密好"])))["ngrams"].values.tolist() == [[0], [1]]
