"""`--attrs`, on the shipped model that has an attribute branch."""

import pytest

import senticli
from senticli.labeling.meta import read_meta

POSTS = [
    {"text": "今天就这样吧", "gender": "女", "likes": 5000, "time": "2025-03-01 03:00"},
    {"text": "今天就这样吧", "gender": "男", "likes": 0, "time": "2025-03-04 15:00"},
    {"text": "今天就这样吧"},
]


def negative(**options):
    rows = senticli.label(POSTS, probabilities=True, **options)
    return [row["pred_sentiment_p_negative"] for row in rows]


def test_weibo_reads_attributes_only_when_asked():
    (text_only,) = set(negative())
    first, second, without = negative(attrs="all")
    assert len({first, second, text_only}) == 3
    assert without == pytest.approx(text_only, abs=2e-4)


def test_only_the_named_attributes_count():
    assert len(set(negative(attrs="gender")[:2])) == 2
    assert len(set(negative(attrs="age,place"))) == 1


def test_the_command_records_and_suggests_them(cli, examples):
    source = examples / "labeled.jsonl"
    assert "--attrs all would also use: age" in cli("label", source, "-o", "a.jsonl").err
    cli("label", source, "-o", "b.jsonl", "--attrs", "gender")
    assert read_meta("a.jsonl")["model"]["attributes"] == []
    assert read_meta("b.jsonl")["model"]["attributes"] == ["gender"]


def test_an_attribute_that_the_model_never_learned_is_refused():
    with pytest.raises(senticli.SenticliError, match="no attribute of this model named 'age'"):
        senticli.load("weibo-fast", attrs="age")
