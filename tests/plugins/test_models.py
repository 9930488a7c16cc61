"""Models that arrive through the hook `senticli_models`."""

import json
from pathlib import Path

import numpy as np
import pytest

import senticli
from senticli.model import lookup, prepared
from senticli.model.predictions import read_answers
from senticli.progress import Listener

TEXTS = ["今天真开心", "地铁又晚点了", "转发微博", "我拒绝回答"]


@pytest.fixture(scope="session")
def own_site(pip_install):
    return pip_install(Path(__file__).with_name("own_models"))


@pytest.fixture
def own(own_site, activate):
    activate(own_site)


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "posts.jsonl"
    posts = ({"id": n, "text": f"{TEXTS[n % 2]}{n}"} for n in range(15_000))
    path.write_text("".join(json.dumps(post) + "\n" for post in posts))
    return path


def test_probabilities_become_labels_and_confidences(own):
    good, bad, bare, _ = senticli.label(TEXTS, model="marks")
    assert (good["pred_sentiment"], good["pred_sentiment_confidence"]) == ("positive", 0.9)
    assert (bad["pred_sentiment"], bare["pred_skipped"]) == ("negative", "bare repost")


def test_classes_alone_get_no_confidence_and_no_answer_is_a_skip(own):
    rows = senticli.label(TEXTS, model="has:地铁", probabilities=True)
    assert [row["pred_topic"] for row in rows] == ["off", "on", None, None]
    assert {(row["pred_topic_confidence"], row["pred_topic_p_on"]) for row in rows} == {
        (None, None)
    }
    assert rows[3]["pred_skipped"] == "no answer"


def test_a_model_gets_the_attributes_that_it_names(own):
    posts = [{"text": "你好", "年龄": "19岁"}, {"text": "你好", "年龄": ""}]
    assert [row["pred_group"] for row in senticli.label(posts, model="by-age")] == [
        "young",
        "other",
    ]


def test_workers_and_resuming_give_the_same_bytes(own, export, tmp_path):
    class Impatient(Listener):
        def progress(self, task, done, total):
            if done > 0.4:
                raise KeyboardInterrupt

    whole = senticli.label(export, tmp_path / "whole.jsonl", model="marks", workers=2)
    with pytest.raises(KeyboardInterrupt):
        senticli.label(export, model="marks", workers=1, listener=Impatient())
    resumed = senticli.label(export, model="marks", workers=1)
    assert 0 < resumed.new < 15_000
    assert resumed.output.read_bytes() == whole.output.read_bytes()


@pytest.mark.parametrize(
    ("model", "classes"), [("marks", ["positive", "negative"]), ("has:开心", ["on", "off"])]
)
def test_every_command_takes_it(cli, own, model, classes):
    rows = [{"id": n, "text": TEXTS[n % 2], "label": classes[n % 2]} for n in range(40)]
    Path("coded.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (card,) = cli("eval", "coded.jsonl", "--model", model, "--json").json["targets"].values()
    assert card["accuracy"] == 1
    assert ("Calibration" in cli("eval", "coded.jsonl", "--model", model).out) == (model == "marks")

    (why,) = cli("explain", TEXTS[0], "--model", model, "--json").json["targets"].values()
    assert [word["name"] for word in why["words"] if word["contribution"] > 0] == ["开心"]
    assert classes[0] in cli("explain", TEXTS[0], "--model", model).out

    cli("label", "coded.jsonl", "--model", model)
    report = senticli.report("coded.labeled.jsonl")
    assert [shares[classes[0]].share for shares in report.shares.values()] == [0.5]
    assert model in report.methods
    assert "senticli-own-models" in cli("models", model).out
    assert (
        "is no trained network"
        in cli("train", "coded.jsonl", "-o", "m", "--from", model, status=2).err
    )


def test_it_is_listed_and_checked(cli, own):
    assert {"weibo", "marks", "by-age"} <= {row["name"] for row in cli("models", "--json").json}
    assert "Probabilities" in cli("models").out
    checked = cli("plugins", "check", "own").out
    assert "ok    model marks" in checked
    assert "skip  model has:" in checked


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({}, "it is missing"),
        ({"t": ["a"]}, "shape"),
        ({"t": ["a", "c"]}, "'c' is none of its classes"),
        ({"t": [(0.5, 0.9), (1, 0)]}, "don't add up to 1"),
        ({"t": [(float("nan"), 1), (1, 0)]}, "don't add up to 1"),
    ],
)
def test_bad_answers_are_refused(answers, cause):
    with pytest.raises(senticli.SenticliError, match=cause):
        read_answers("m", {"t": ["a", "b"]}, answers, np.zeros(2, np.uint8))


def test_snownlp_is_scored_beside_weibo(cli, pip_install, activate, examples):
    snownlp = pytest.importorskip("snownlp")
    activate(pip_install(examples / "senticli-snownlp"))
    text = "这个东西真心很赞"
    (row,) = senticli.label([text], model="snownlp", probabilities=True)
    assert row["pred_sentiment_p_positive"] == round(snownlp.SnowNLP(text).sentiments, 4)
    coded = [{"text": text, "label": "正面"}, {"text": "太差了，非常失望", "label": "负面"}]
    for model in ("snownlp", "weibo"):
        scores = senticli.evaluate(coded, model=model, only="positive,negative")
        assert scores["targets"]["sentiment"]["accuracy"] == 1
    assert "checks passed" in cli("plugins", "check", "snownlp").out


def test_a_predictor_is_built_once_and_its_posts_are_cleaned_once(own, monkeypatch):
    calls = []

    def counted(name, function):
        return lambda *arguments: calls.append(name) or function(*arguments)

    monkeypatch.setattr(lookup, "_build", counted("build", lookup._build))
    monkeypatch.setattr(prepared, "clean_block", counted("clean", prepared.clean_block))
    rows = senticli.label(["", *reversed(TEXTS)], model="has:地铁")
    assert [row["pred_topic"] for row in rows] == [None, None, None, "on", "off"]
    assert calls == ["build", "clean"]
