from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from senticli.packages import is_installed
from senticli.vectors import attribute_vectors
from senticli.vectors import glove as glove_module
from senticli.vectors.glove import cooccurrences, train_glove
from senticli.vectors.word2vec import train_word2vec

needs_gensim = pytest.mark.skipif(not is_installed("gensim"), reason="needs gensim")
word2vec = pytest.param(partial(train_word2vec, subsample=False), marks=needs_gensim)
every_method = pytest.mark.parametrize("method", [word2vec, train_glove, attribute_vectors])


@every_method
def test_a_words_neighbors_are_of_its_topic(method, topics):
    vectors = method(topics, width=16)
    unit = vectors.matrix / np.linalg.norm(vectors.matrix, axis=1, keepdims=True)
    nearest = np.argsort(-unit @ unit.T, axis=1)[:, :10]
    topic = np.array([word[0] for word in vectors.words])
    assert vectors.matrix.shape == (40, 16)
    assert (topic[nearest] == topic[:, None]).all()


@every_method
def test_the_seed_decides_the_vectors(method, topics):
    first, again, other = (method(topics[:100], seed=seed) for seed in (1, 1, 2**40))
    assert first.words == again.words
    assert np.array_equal(first.matrix, again.matrix)
    assert not np.array_equal(first.matrix, other.matrix)


@every_method
@pytest.mark.parametrize(
    ("sentences", "words"),
    [([], []), ([[]], []), ([["once"]], []), ([["a"], ["a"]], ["a"]), ([["a", "b", "a"]], ["a"])],
)
def test_words_seen_once_get_no_vector(method, sentences, words):
    vectors = method(sentences, width=4)
    assert vectors.words == words
    assert vectors.matrix.shape == (len(words), 4)
    assert np.isfinite(vectors.matrix).all()


@given(st.lists(st.lists(st.integers(0, 4), max_size=7), max_size=6), st.integers(1, 8))
def test_cooccurrences_match_the_definition(sentences, window):
    expected = np.zeros((5, 5))
    for sentence in sentences:
        for i, word in enumerate(sentence):
            for j, context in enumerate(sentence):
                if 0 < abs(i - j) <= window:
                    expected[word, context] += 1 / abs(i - j)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(glove_module, "_SENTENCES_AT_ONCE", 2)
        assert np.allclose(cooccurrences(sentences, 5, window).toarray(), expected)
