import json
import os
import shlex
import sys
from pathlib import Path

import pandas as pd
import pytest

import senticli
from senticli.datasets.splits import folds
from senticli.errors import SenticliError
from senticli.exports.options import ReadOptions
from senticli.progress import Listener
from senticli.registry import Part
from senticli.studies import comparison, fingerprint
from senticli.studies.comparison import balanced_subsets
from senticli.studies.corpus import read_corpus
from senticli.studies.leaks import screen_attribute
from senticli.studies.runner import RunResult
from senticli.studies.synthetic import synthetic_posts
from senticli.studies.variants import ablation_variants
from senticli.training.config import TrainingConfig

CONTRACT = {"name", "attrs", "baseline", "accuracy", "macro_f1", "delta", "delta_low", "delta_high"}
POSTS = synthetic_posts(150)
QUICK = {"train.epochs": 1, "train.vectors": "none", "bilstm.hidden": 8}
QUICK_OPTIONS = ["--workers", 1, *(w for k, v in QUICK.items() for w in ("--set", f"{k}={v}"))]


class Counting(Listener):
    def __init__(self, stop_after=None):
        self.trained, self.first, self.stop_after = 0, None, stop_after

    def progress(self, task, done, total):
        if self.first is None:
            self.first = done
        self.trained = done - self.first
        if self.trained == self.stop_after:
            raise KeyboardInterrupt


def quick_ablation(posts=POSTS, **options):
    defaults = {"attrs": ["age"], "start": "none", "settings": QUICK, "workers": 1}
    return senticli.ablate(posts, **defaults | options)


def corpus_of(posts, attrs=None):
    return read_corpus(posts, ReadOptions(), (), None, attrs, Listener())


def test_the_demo_recovers_what_was_planted(cli):
    result = cli("ablate", "--attrs", "age,location", "--json", "--workers", 1)
    found = result.json
    verdicts = {tuple(row["attrs"]): row["verdict"] for row in found["variants"]}
    assert verdicts == {
        (): "no evidence",
        ("age",): "helps",
        ("location",): "no evidence",
        ("age", "location"): "helps",
    }
    by_name = {row["name"]: row for row in found["variants"]}
    for row in found["variants"]:
        assert row.keys() >= CONTRACT and row["delta_low"] <= row["delta"] <= row["delta_high"]
        assert row["delta"] == pytest.approx(row["macro_f1"] - by_name[row["baseline"]]["macro_f1"])
    assert found["synthetic"] and not found["warnings"]
    assert "Training 20 models" in result.err and "For your own" in result.err
    for suffix in ("json", "csv", "html"):
        content = Path(found["folder"], f"results.{suffix}").read_text(encoding="utf-8")
        assert "synthetic" in content and "So age should help" in content

    again = cli("ablate", "--attrs", "age,location")
    assert "20 of 20 runs are done" in again.err and "is ruled out" in " ".join(again.out.split())
    *table, command = again.out.splitlines()
    assert max(map(len, table)) <= 80 and command.endswith("--attrs age")
    cli(*shlex.split(command, posix=os.name != "nt")[1:], "--epochs", 1)
    assert senticli.load("my-model").attributes == ["age"]


@pytest.mark.parametrize(
    ("attrs", "expected"),
    [
        ("a", ["", "a"]),
        ("ab", ["", "a", "b", "ab"]),
        ("abc", ["", "a", "b", "c", "abc", "bc<abc", "ac<abc", "ab<abc"]),
    ],
)
def test_each_subset_is_studied_once(attrs, expected):
    variants = ablation_variants(TrainingConfig(attrs=tuple(attrs)), ["ucrnn"])
    spelled = {one.name: "".join(one.config.attrs) for one in variants}
    pairs = [f"{spelled[one.name]}<{spelled[one.baseline]}".removesuffix("<") for one in variants]
    assert pairs == expected


def test_other_recipes_get_all_attributes_and_the_settings_that_fit():
    config = TrainingConfig(
        attrs=("age", "gender"), settings={"attribute-cnn.lr_scale": 2, "train.epochs": 2}
    )
    *_, mlp, text = ablation_variants(config, "ucrnn-mlp, textcnn")
    assert (mlp.baseline, mlp.config.attrs, text.config.attrs) == ("text + all", config.attrs, ())
    assert mlp.config.settings == {"train.epochs": 2}
    assert (
        ablation_variants(TrainingConfig("attrs-only", attrs=("age",)), [])[0].recipe == "textrnn"
    )


def test_without_evidence_the_advice_is_text_only(cli, jsonl):
    path = jsonl("my posts.jsonl", [post | {"=x<b>": at % 2} for at, post in enumerate(POSTS)])
    result = cli("ablate", path, "--attrs", "=x<b>", "--from", "none", "-o", "out", *QUICK_OPTIONS)
    command = result.out.splitlines()[-1]
    assert "--attrs none" in command and "--from none" in command and path.name in command
    assert "synthetic" not in result.out
    assert pd.read_csv("out/results.csv")["attrs"][1] == "'=x<b>"
    assert "=x<b>" not in Path("out/results.html").read_text(encoding="utf-8")


def test_an_interrupted_study_resumes_to_the_same_results(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        quick_ablation(output=tmp_path, listener=Counting(stop_after=4))
    assert not (tmp_path / "results.json").exists()
    resumed = quick_ablation(output=tmp_path, listener=(second := Counting()))
    assert second.trained == 6
    pd.testing.assert_frame_equal(resumed, quick_ablation(workers=2))

    with pytest.raises(SenticliError, match="--force"):
        quick_ablation(output=tmp_path, seed=1)
    quick_ablation(output=tmp_path, seed=1, force=True, listener=(third := Counting()))
    assert third.trained == 10
    assert json.loads((tmp_path / "results.json").read_bytes())["seed"] == 1


def test_other_data_settings_or_code_make_another_study(tmp_path, monkeypatch):
    def key(changes=(), **config):
        dataset = corpus_of([POSTS[0] | dict(changes), *POSTS[1:]]).dataset
        return fingerprint.study_key(dataset, [TrainingConfig(**config)])

    (tmp_path / "some_plugin.py").write_text("WIDTH = 1")
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    monkeypatch.setattr(Part, "code_packages", {"some_plugin"})
    other_label = "positive" if POSTS[0]["label"] != "positive" else "neutral"
    edits = [{}, {"text": "别的"}, {"label": other_label}, {"age": 99}, {"user": "else"}]
    keys = [*map(key, edits), key(settings={"train.lr": 0.1})]
    assert key() == keys[0]
    (tmp_path / "some_plugin.py").write_text("WIDTH = 20")
    assert len({*keys, key()}) == 7


def test_a_class_of_one_post_and_several_seeds():
    frame = quick_ablation([POSTS[0] | {"label": "odd"}, *POSTS[1:]], repeats=2)
    assert list(frame["verdict"]) == ["no evidence"] * 2
    assert frame["macro_f1"].between(0.05, 0.75).all()


def test_an_input_is_never_replaced(cli):
    pd.DataFrame(POSTS).to_csv("results.csv", index=False)
    result = cli("ablate", "results.csv", "--attrs", "age", "-o", ".", "--force", status=1)
    assert "is an input" in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ablate", "--attrs", "age,locaton"], "Did you mean 'location'"),
        (["ablate", "--attrs", "none"], "Name the attributes"),
        (["ablate", "--attrs", "age", "--recipes", "ucrnn-mpl"], "Did you mean 'ucrnn-mlp'"),
        (["ablate", "--attrs", "age", "--recipe", "textcnn"], "nothing to ablate"),
        (["compare", "--folds", 1], "--folds"),
        (["compare", "--sizes", "big"], "--sizes"),
        (["compare", "--set", "bilstn.hidden=8"], "bilstn"),
    ],
)
def test_wrong_usage_leaves_nothing_behind(cli, arguments, message):
    assert message in cli(*arguments, status=2).err
    assert not list(Path().iterdir())


def test_leaks_are_pointed_out():
    posts = [
        post
        | {"batch": post["label"], "serial": post["id"]}
        | {"likes": 5 if post["label"] != "negative" else None}
        for post in synthetic_posts(600)
    ]
    corpus = corpus_of(posts, ("batch", "likes", "age", "serial"))
    found = {
        name: screen_attribute(corpus, name, folds(corpus.dataset, 5, 0)) for name in corpus.attrs
    }
    assert "batch alone predicts the label of 100%" in found["batch"]["warning"]
    assert "whether likes is missing" in found["likes"]["warning"]
    assert found["age"]["warning"] is None and found["serial"]["warning"] is None
    assert found["likes"]["coverage"] == pytest.approx(2 / 3, abs=0.05)


def test_subsets_are_balanced_nested_and_held_out():
    posts = synthetic_posts(900)
    corpus = corpus_of([p for at, p in enumerate(posts) if p["label"] != "negative" or at % 2])
    made = balanced_subsets(corpus, folds(corpus.dataset, 5, 0), (), 0)
    assert [(one.size, len(one.classes)) for one in made] == [
        (size, count) for count in (2, 3) for size in ("small", "medium", "large")
    ]
    assert made[0].classes == ["negative", "positive"]
    for subset in made:
        train, test = subset.splits[0]
        for rows in (train, test):
            labels = subset.dataset.take(rows).targets["label"]
            assert set(labels.counts) == {len(rows) / len(subset.classes)}
        assert not set(corpus.groups[train]) & set(corpus.groups[test])
    assert set(made[0].splits[0][0]) < set(made[1].splits[0][0]) < set(made[2].splits[0][0])


def test_the_papers_six_models_are_compared(cli):
    arguments = ["compare", "--sizes", 48, "--folds", 2, "-o", "out", *QUICK_OPTIONS]
    found = cli(*arguments, "--json").json
    six = ["textcnn", "charcnn", "fasttext", "textrnn", "textrcnn", "ucrnn"]
    assert found["synthetic"] and [row["recipe"] for row in found["variants"]] == six * 2
    by_name = {row["name"]: row for row in found["variants"]}
    for row in found["variants"]:
        baseline = by_name[row["baseline"]]
        assert row.keys() >= CONTRACT and len(row["attrs"]) == 12 * (row["recipe"] == "ucrnn")
        assert (baseline["recipe"], baseline["subset"]) == ("textrnn", row["subset"])
        assert row["delta"] == pytest.approx(row["macro_f1"] - baseline["macro_f1"])
        assert row["parameters"] > 0 and row["epochs_to_converge"] == 1 and row["n_train"] == 48
    assert "Validation loss" in Path("out/results.html").read_text(encoding="utf-8")
    shown = cli(*arguments).out
    assert "synthetic" in shown and "Seconds an epoch" in shown


def test_a_model_has_converged_at_its_lowest_validation_loss():
    def run(losses):
        return RunResult([], losses, losses, [2.0] * len(losses), 1, None, None)

    costs = comparison._costs([run([0.9, 0.5, 0.6, 0.7]), run([0.4, 0.5, 0.6, 0.7])])
    assert (costs["epochs_to_converge"], costs["seconds_to_converge"]) == (1.5, 3.0)
