import pytest

import senticli
from senticli.errors import UsageError

TEXT = "等了两个小时，太失望了"


@pytest.fixture(scope="module")
def model():
    return senticli.load("weibo")


@pytest.mark.parametrize("name", ["weibo", "weibo-fast"])
def test_the_telling_word_contributes_most(name):
    verdict = senticli.explain(TEXT, model=name).targets["sentiment"]
    assert verdict.label == "negative"
    assert "".join(part.name for part in verdict.words) == "等了两个小时,太失望了"
    assert max(verdict.words, key=lambda part: part.contribution).name == "失望"


def test_the_figures_are_the_models_own(model):
    verdict = senticli.explain("好开心，好难过", model=model).targets["sentiment"]
    whole, cut = model.predict(["好开心，好难过", "好开心，好"], probabilities=True)
    assert verdict.confidence == pytest.approx(whole["pred_sentiment_confidence"], abs=1e-4)
    without = cut[f"pred_sentiment_p_{verdict.label}"]
    assert verdict.words[-1].without == pytest.approx(without, abs=1e-4)


def test_without_its_only_word_all_classes_are_even(model):
    (word,) = senticli.explain("开心", model=model).targets["sentiment"].words
    assert word.without == pytest.approx(1 / 3, abs=1e-4)


def test_an_attribute_that_the_model_reads(examples, tmp_path):
    model = senticli.train(examples / "labeled.jsonl", tmp_path / "m", attrs="age,gender", epochs=1)
    result = senticli.explain("今天去了图书馆", attr={"age": 20, "likes": 3}, model=model)
    verdict = result.targets["label"]
    (age,), (alone,) = verdict.attributes, model.predict("今天去了图书馆", probabilities=True)
    assert (age.name, result.unused) == ("age", ["likes"])
    assert age.without == pytest.approx(alone[f"pred_label_p_{verdict.label}"], abs=1e-4)
    assert age.contribution != 0


@pytest.mark.parametrize(("attr", "message"), [({"agee": 3}, "'age'"), ({"age": "old"}, "'old'")])
def test_a_wrong_attribute(model, attr, message):
    with pytest.raises(UsageError, match=message):
        senticli.explain(TEXT, attr=attr, model=model)


def test_the_command(cli):
    result = cli("explain", f"{TEXT}[doge][/b]\x1b[2J", "--attr", "age=30")
    assert "sentiment: negative" in result.out and "[doge]" in result.out
    assert "\x1b" not in result.out
    assert "age=30" in result.out
    text_only = cli("explain", TEXT, "--attr", "age=30", "--model", "weibo-fast")
    assert "doesn't read age" in text_only.err
    assert cli("explain", "转发微博", "--json").json["skipped"] == "bare repost"
