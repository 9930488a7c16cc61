import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from senticli.datasets.dataset import Dataset
from senticli.datasets.labels import Labels, read_labels
from senticli.datasets.splits import author_groups, folds, holdout
from senticli.errors import SenticliError
from senticli.posts import Posts


def dataset(labels, authors=None, texts=None):
    texts = texts or [f"第{at}条" for at in range(len(labels))]
    return Dataset(Posts(texts, authors=authors or []), {"label": read_labels(labels)})


def apart(values, train, test):
    return not {values[row] for row in train} & {values[row] for row in test}


def test_authors_and_texts_that_clean_alike_share_a_group():
    texts = ["這很好 http://t.cn/a", "这很好 http://t.cn/b", "另一条", *map(str, range(50))]
    group = author_groups(Posts(texts, authors=["a", "b", "b", *[None] * 50]))
    assert group[0] == group[1] == group[2]
    assert len(set(group)) == 51


@given(st.integers(0, 999), st.integers(15, 200), st.integers(60, 2000))
def test_nothing_is_on_both_sides(seed, writers, phrases):
    random = np.random.default_rng(seed)
    authors = [f"u{n}" for n in random.integers(writers, size=300)]
    texts = [f"第{n}条" for n in random.integers(phrases, size=300)]
    texts[::2] = [f"独{at}" for at in range(150)]
    data = dataset(random.choice(["a", "b", "c"], 300), authors, texts)
    dealt = folds(data, 5, seed)
    assert sorted(np.concatenate([test for _, test in dealt])) == list(range(300))
    for train, test in [*dealt, holdout(data, 0.2, seed)]:
        assert len(train) and len(test)
        assert apart(authors, train, test) and apart(texts, train, test)


def test_splits_are_stratified_and_seeded():
    data = dataset(["rare"] * 50 + ["common"] * 950)
    assert [(test < 50).sum() for _, test in folds(data, 5, 0)] == [10] * 5
    _, validation = holdout(data, 0.1, 0)
    assert (len(validation), (validation < 50).sum()) == (100, 5)
    assert list(validation) == list(holdout(data, 0.1, 0)[1]) != list(holdout(data, 0.1, 1)[1])


def test_a_large_author_trains_whole():
    authors = ["big"] * 600 + [f"u{n}" for n in range(400)]
    _, validation = holdout(dataset(["a", "b"] * 500, authors), 0.1, 0)
    assert len(validation) == 100 and validation.min() >= 600


@pytest.mark.parametrize("others", [0, 10])
def test_a_file_by_one_author_is_split_by_text(others):
    data = dataset(["a", "b"] * 100, ["me"] * (200 - others) + [f"u{n}" for n in range(others)])
    assert len(holdout(data, 0.1, 0)[1]) == 20
    assert [len(test) for _, test in folds(data, 5, 0)] == [40] * 5


@pytest.mark.parametrize("seed", range(5))
def test_a_class_of_one_post_stays_in_training(seed):
    train, validation = holdout(dataset(["x", "y", "z", *["a"] * 7]), 0.5, seed)
    assert {0, 1, 2} <= set(train) and len(validation) == 5


def test_soft_labels_are_stratified_by_their_likeliest_class():
    data = dataset(["a"] * 100)
    data.targets["label"] = Labels(["a", "b"], np.repeat([[0.4, 0.6], [0.7, 0.3]], [20, 80], 0))
    assert (holdout(data, 0.2, 0)[1] < 20).sum() == 4


def test_one_repeated_text_cannot_be_split():
    data = dataset(["a", "b"] * 20, texts=["好"] * 40)
    for split in (lambda: holdout(data, 0.1, 0), lambda: folds(data, 5, 0)):
        with pytest.raises(SenticliError, match="Too few different"):
            split()
