import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from senticli.model.prepared import Preparation
from senticli.posts import Posts
from senticli.text import END, UNKNOWN, Vocabulary
from senticli_plugins.encoders import WordEncoder


@pytest.mark.parametrize("segmenter", ["rjieba", "jieba"])
def test_emoticons_emoji_and_markers_are_words(segmenter):
    texts = ["今天天气[哈哈][doge]😀//@小林:电影 @小王", "", "\ud83d电影"]
    assert Preparation(segmenter=segmenter)(Posts(texts)).words == [
        ["今天天气", "[哈哈]", "[doge]", "😀", "//", "电影", "@"],
        [],
        ["电影"],
    ]


def test_jieba_takes_a_user_dictionary():
    prepare = Preparation(segmenter="jieba", segmenter_settings={"dictionary": "絕絕子 100\n"})
    assert prepare(Posts(["真是绝绝子"])).words == [["真是", "绝绝子"]]


def test_spaced_languages_keep_their_words():
    words = Preparation(chinese=False)(
        Posts(["Don't go, 42!", "Очень хорошо", "Não é ótimo"])
    ).words
    assert words == [["don't", "go", ",", "42", "!"], ["очень", "хорошо"], ["nao", "e", "otimo"]]


def test_an_unknown_word_is_read_as_its_characters():
    encoder = WordEncoder({"min_count": 2, "max_words": 100}, {"words": ["电", "影", "好看", "h"]})
    words = encoder.encode(Preparation()(Posts(["电影好看", "", "hello 电脑"])))["words"]
    assert words.values.tolist() == [2, 3, 4, 1, 2, 1]
    assert words.lengths.tolist() == [3, 0, 3]


def test_a_word_seen_once_is_not_stored():
    encoder = WordEncoder({"min_count": 1, "max_words": 100}, {})
    encoder.fit(Preparation()(Posts(["电影 秘密", "电影"])))
    assert encoder.state == {"words": ["电影"]}


WORDS = st.lists(st.text("好不a[😀", min_size=1, max_size=3))


@given(WORDS, WORDS, WORDS)
def test_spaced_words_get_the_ids_of_listed_ones(entries, later, words):
    vocabulary, words = Vocabulary([]), [*words, END, *later]
    for added in (entries, [*later, "好 不", ""]):
        vocabulary.add(added)
        ids, unknown = vocabulary.spaced_ids("  ".join(words))
        assert ids.tolist() == vocabulary.ids(words).tolist()
        assert unknown == [word for word, id in zip(words, ids, strict=True) if id == UNKNOWN]


def test_jieba_is_quiet_when_it_is_compiled(monkeypatch, tmp_path, recwarn):
    """pip compiles a package as it installs it, but uv leaves that to the first import."""
    monkeypatch.setattr(sys, "pycache_prefix", str(tmp_path))
    monkeypatch.delitem(sys.modules, "jieba", raising=False)
    assert Preparation(segmenter="jieba")(Posts(["电影"])).words == [["电影"]]
    assert not [one for one in recwarn if one.category is SyntaxWarning]
