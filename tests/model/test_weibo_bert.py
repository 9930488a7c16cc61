"""The shipped transformer."""

import pytest

import senticli


def test_a_post_scores_the_same_in_any_batch(labeled):
    model, texts = senticli.load("weibo-bert"), [post["text"] for post in labeled[:40]]
    together = model.predict(texts, probabilities=True)
    for text, row in zip(texts[:8], together, strict=False):
        assert model.predict(text, probabilities=True) == [pytest.approx(row, abs=0.02)]


def test_it_is_suggested_while_it_would_take_minutes(cli, examples, monkeypatch):
    command = ("label", examples / "posts.jsonl", "-o", "out.csv", "--force")
    assert "weibo-bert" in cli(*command).err
    monkeypatch.setattr("senticli.labeling.summary._FEW_POSTS", 3)
    assert "weibo-bert" not in cli(*command).err
