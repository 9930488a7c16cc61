import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, cohen_kappa_score, f1_score

import senticli
from senticli.studies.synthetic import synthetic_posts

POSTS = [{"text": post["text"], "label": post["label"]} for post in synthetic_posts(90)]
TRUTH = [post["label"] for post in POSTS]


@pytest.fixture(scope="module")
def model():
    return senticli.load("weibo")


def test_scores_are_those_of_the_models_labels(cli, jsonl, model):
    guess = [row["pred_sentiment"] for row in model.predict([post["text"] for post in POSTS])]
    card = cli("eval", jsonl("a.jsonl", POSTS), "--json").json["targets"]["sentiment"]
    assert card["n"] == 90 == np.sum(card["confusion"]["matrix"])
    assert card["accuracy"] == pytest.approx(accuracy_score(TRUTH, guess))
    assert card["macro_f1"] == pytest.approx(f1_score(TRUTH, guess, average="macro"))
    assert card["kappa"] == pytest.approx(cohen_kappa_score(TRUTH, guess))
    assert card["accuracy_low"] < card["accuracy"] < card["accuracy_high"]
    assert senticli.evaluate(pd.DataFrame(POSTS), model=model)["targets"]["sentiment"] == card


def test_a_skipped_post_is_wrong(model):
    rows = [
        {"text": text, "label": "positive"} for text in ("太开心了，真棒", "", "转发微博", "Nice")
    ]
    card = senticli.evaluate(rows, model=model)["targets"]["sentiment"]
    assert (card["n"], card["skipped"], card["accuracy"]) == (4, 3, 0.25)
    assert card["trained_on"] == 0


def test_only_chooses_among_its_classes(model):
    rows = [post | {"sentiment": post["label"], "label": None, "emotion": "fear"} for post in POSTS]
    rows.append({"text": "别的", "sentiment": "irrelevant"})
    targets = senticli.evaluate(rows, model=model, only=["正面", "Negative"])["targets"]
    polar = [post for post in POSTS if post["label"] != "neutral"]
    judged = model.predict([post["text"] for post in polar], probabilities=True)
    right = [
        (row["pred_sentiment_p_positive"] > row["pred_sentiment_p_negative"])
        == (post["label"] == "positive")
        for row, post in zip(judged, polar, strict=True)
    ]
    assert list(targets) == ["sentiment"] and targets["sentiment"]["n"] == len(polar)
    assert targets["sentiment"]["accuracy"] == pytest.approx(np.mean(right))


@pytest.mark.parametrize(
    ("labels", "arguments", "status", "message"),
    [
        ([0, 1], [], 1, "--classes 0=CLASS,1=CLASS"),
        (["positive", "postive"], [], 1, "'postive'"),
        (["positive"], ["--only", "positive,negatve"], 2, "Did you mean 'negative'"),
        (["positive"], ["--only", "positive"], 2, "two or more"),
        (["neutral"], ["--only", "positive,negative"], 1, "No row"),
        ([], [], 1, "no posts"),
    ],
)
def test_what_cannot_be_scored_is_explained(cli, jsonl, labels, arguments, status, message):
    path = jsonl("a.jsonl", [{"text": "很好", "label": label} for label in labels])
    assert message in cli("eval", path, *arguments, status=status).err


def test_codes_are_scored_once_they_are_named(cli, jsonl):
    path = jsonl("a.jsonl", [{"text": "太开心了", "y": 1}, {"text": "气死我了", "y": 0}])
    result = cli("eval", path, "--target", "y", "--classes", "0=负面,1=positive", "--json")
    assert result.json["targets"]["sentiment"]["accuracy"] == 1
    assert "0 -> negative, 1 -> positive" in result.err


def test_rows_that_were_trained_on_are_noticed(cli, jsonl, tmp_path):
    senticli.train(POSTS[:60], tmp_path / "own", attrs="none", epochs=1)
    path = jsonl("a.jsonl", POSTS)
    card = cli("eval", path, "--model", "own", "--json").json["targets"]["label"]
    fresh = senticli.evaluate(POSTS[60:], model=tmp_path / "own")["targets"]["label"]
    assert (card["trained_on"], fresh["trained_on"]) == (60, 0)
    assert card["without_trained_on"]["accuracy"] == fresh["accuracy"]
    assert "trained on 60 of these 90" in cli("eval", path, "--model", "own").out


def test_two_coders_agreement(cli, jsonl):
    other = [*["neutral"] * 20, *TRUTH[20:80]]
    second = [post | {"label": label.upper()} for post, label in zip(POSTS, other, strict=False)]
    paths = jsonl("a.jsonl", POSTS), jsonl("b.jsonl", second[::-1])
    (pair,) = cli("eval", *paths, "--json").json["targets"]["sentiment"]["agreement"]
    assert pair["n"] == 80
    assert pair["agreement"] == pytest.approx(accuracy_score(TRUTH[:80], other))
    assert pair["kappa"] == pytest.approx(cohen_kappa_score(TRUTH[:80], other))
    assert "agreement" in cli("eval", *paths).out


def test_files_of_different_posts_are_pooled(jsonl, model):
    paths = [jsonl("a.jsonl", POSTS[:46]), jsonl("b.jsonl", POSTS[44:])]
    card = senticli.evaluate(paths, model=model)["targets"]["sentiment"]
    assert (card["n"], card["agreement"]) == (92, [])


@pytest.mark.parametrize("targets", [["立场"], ["立场", "话题"]])
def test_coders_agreement_on_an_own_question_needs_no_model(cli, jsonl, targets):
    first = ["支持", "质疑", "质疑"] * 30
    second = ["支持"] * 15 + first[15:]
    paths = [
        jsonl(name, [p | dict.fromkeys(targets, c) for p, c in zip(POSTS, codes, strict=True)])
        for name, codes in (("a.jsonl", first), ("b.jsonl", second))
    ]
    flags = [part for name in targets for part in ("--target", name)]
    (pair,) = cli("eval", *paths, *flags, "--json").json["agreement"]["立场"]
    assert pair["kappa"] == pytest.approx(cohen_kappa_score(first, second))
    assert "立场: Coders' agreement" in cli("eval", *paths, *flags).out
    with pytest.raises(senticli.SenticliError, match="a model for them with --model"):
        senticli.evaluate(paths[0], target=targets)
