import json
import random

import numpy as np
import pytest

import senticli
from senticli.datasets.dataset import read_dataset
from senticli.exports.options import ReadOptions
from senticli.progress import Listener
from senticli.training import checkpoint
from senticli.training.config import TrainingConfig
from senticli.training.fit import build_run

QUICK = {"start": "none", "epochs": 2, "settings": {"train.vectors": "none"}}


class Notes(Listener):
    def __init__(self):
        self.text = ""

    def note(self, message):
        self.text += message + "\n"


def save(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def accuracy(model, rows, **attributes):
    guesses = model.predict([row["text"] for row in rows], **attributes)
    return np.mean([g["pred_label"] == row["label"] for g, row in zip(guesses, rows, strict=True)])


def test_the_command_starts_from_weibo_and_says_so(cli, tmp_path, labeled):
    result = cli("train", save(tmp_path / "d.jsonl", labeled[:200]), "-o", "m", "--attrs", "none")
    assert "starting from weibo, on 200 posts, in 10 folds" in result.err
    model = senticli.load(tmp_path / "m")
    assert model.targets == {"label": ["negative", "neutral", "positive"]}
    assert accuracy(model, labeled[200:]) > 0.6
    assert model.trained_on([labeled[0]["text"], "从未见过的一句话"]).tolist() == [True, False]
    assert "./m" in cli("models").out


def test_matching_classes_keep_what_the_start_knows(tmp_path, labeled):
    codes = {"negative": "负面", "positive": "正面"}
    rows = [row | {"label": codes[row["label"]]} for row in labeled if row["label"] in codes][:40]
    model = senticli.train(rows, tmp_path / "m", attrs="none", lr=1e-9, epochs=1)
    guesses = [g["pred_label"] for g in model.predict(["太开心了，真棒", "气死我了，真差劲"])]
    assert guesses in (["正面", "负面"], ["positive", "negative"])


def test_from_none_is_the_papers_model(tmp_path, labeled):
    model = senticli.train(labeled[:100], tmp_path / "m", start="none", attrs="all", epochs=1)
    manifest, loop = model.manifest, model.manifest.provenance["settings"]
    assert list(manifest.branches) == ["bilstm", "attribute-cnn"]
    assert manifest.branches["bilstm"].settings["pooling"] == "last"
    assert (loop["batch"], loop["lr"], loop["vectors"]) == (64, 0.001, "glove")
    assert manifest.classifier_settings == {"dropout": 0.5}
    assert len(model.attributes) == 12


def test_other_sizes_start_from_scratch_unless_a_start_is_named(tmp_path, labeled):
    options = {"settings": {"bilstm.hidden": 8}, "epochs": 1, "attrs": "none"}
    model = senticli.train(labeled[:60], tmp_path / "m", **options)
    assert model.manifest.provenance["start"] is None
    with pytest.raises(senticli.SenticliError, match="--from none"):
        senticli.train(labeled[:60], tmp_path / "n", start="weibo", **options)


def test_a_trained_model_gains_classes_words_and_attributes(tmp_path, labeled):
    first = senticli.train(labeled[:100], tmp_path / "a", attrs=["gender"], **QUICK)
    rows = labeled[:100] + [{"text": f"量子计算 {n}", "label": "science"} for n in range(20)]
    second = senticli.train(rows, tmp_path / "b", start=tmp_path / "a", attrs="all", epochs=4)
    old, new = (m.manifest.branches["bilstm"].state["words"] for m in (first, second))
    assert new[: len(old)] == old
    assert "量子" in new[len(old) :]
    assert second.predict("量子计算")[0]["pred_label"] == "science"
    assert str(tmp_path) not in (tmp_path / "b" / "model.json").read_text("utf-8")


@pytest.mark.parametrize("planted", [True, False])
def test_attributes_are_kept_only_where_they_clearly_help(tmp_path, labeled, planted):
    rng, notes = random.Random(0), Notes()
    rows = [{"text": row["text"], "gender": rng.choice("mf")} for row in labeled[:400]]
    for row, source in zip(rows, labeled, strict=False):
        row["label"] = {"m": "cats", "f": "dogs"}[row["gender"]] if planted else source["label"]
    model = senticli.train(rows, tmp_path / "m", listener=notes)
    assert model.attributes == (["gender"] if planted else [])
    assert ("Kept the attributes" if planted else "Kept text alone") in notes.text
    if planted:
        assert accuracy(model, rows, gender=[row["gender"] for row in rows]) > 0.95


def test_a_target_is_never_its_own_attribute(tmp_path, labeled):
    model = senticli.train(labeled[:60], tmp_path / "m", target="gender", attrs="all", **QUICK)
    assert "age" in model.attributes
    assert "gender" not in model.attributes


@pytest.mark.parametrize(("settings", "batch"), [({}, 96), ({"train.batch": 32}, 32)])
def test_batches_grow_with_the_data_unless_set(labeled, settings, batch):
    dataset = read_dataset(labeled * 9, ReadOptions(), attributes=())
    trained, _, _ = build_run(dataset, TrainingConfig(start="weibo-fast", settings=settings))
    assert trained.settings.batch == batch


def test_english_trains_from_scratch_and_is_labeled(tmp_path):
    rng = random.Random(0)
    words = {"good": ["great", "lovely", "superb"], "bad": ["awful", "late", "rude"]}
    rows = [
        {"text": f"Flight {n} was {rng.choice(words[label])} today", "label": label}
        for n, label in enumerate(rng.choices(list(words), k=300))
    ]
    model = senticli.train(rows, tmp_path / "m")
    assert not model.manifest.chinese
    assert accuracy(model, rows) > 0.95


def test_probabilities_are_labels_and_a_row_may_lack_a_target(tmp_path):
    rows = [{"text": f"甲{n}", "a_p_x": 0.8, "a_p_y": 0.2, "b": "u"} for n in range(100)]
    rows += [{"text": f"乙{n}", "a_p_x": 0.3, "a_p_y": 0.7} for n in range(100)]
    rows += [{"text": f"丙{n}", "b": "v"} for n in range(100)]
    model = senticli.train(rows, tmp_path / "m", target=["a", "b"], start="none", lr=0.01)
    first, second, third = model.predict(["甲", "乙", "丙"], probabilities=True)
    assert (first["pred_a_p_x"], second["pred_a_p_x"]) == pytest.approx((0.8, 0.3), abs=0.1)
    assert (first["pred_b"], third["pred_b"]) == ("u", "v")


def test_a_seed_decides_the_model(tmp_path, labeled):
    models = [
        senticli.train(labeled[:80], tmp_path / str(n), attrs="all", seed=seed, **QUICK)
        for n, seed in enumerate((1, 1, 2))
    ]
    assert models[0].manifest.fingerprint == models[1].manifest.fingerprint
    assert models[0].manifest.checksums != models[2].manifest.checksums


def test_an_interrupted_run_resumes_to_the_same_model(tmp_path, labeled, monkeypatch):
    class Interrupt(Listener):
        def progress(self, task, done, total):
            if (task, done) == ("Epoch 2", 2):
                raise KeyboardInterrupt

    data, notes = labeled[:200], Notes()
    whole = senticli.train(data, tmp_path / "whole", attrs="all", **QUICK)
    monkeypatch.setattr(checkpoint, "SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        senticli.train(data, tmp_path / "m", attrs="all", listener=Interrupt(), **QUICK)
    resumed = senticli.train(data, tmp_path / "m", attrs="all", listener=notes, **QUICK)
    assert "Resuming an interrupted run in epoch 2" in notes.text
    assert resumed.manifest.checksums == whole.manifest.checksums
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m", "whole"]


def test_vectors_bring_their_width_and_words(tmp_path, labeled):
    vectors = tmp_path / "v.txt"
    vectors.write_text("3 4\n今天 1 0 0 1\n我 0 1 0 0\n鲲鹏 0 0 1 0\n", "utf-8")
    model = senticli.train(labeled[:60], tmp_path / "m", vectors=vectors, epochs=1, attrs="none")
    branch = model.manifest.branches["bilstm"]
    assert branch.settings["embedding"] == 4
    assert "鲲鹏" in branch.state["words"]


@pytest.mark.parametrize(
    ("change", "flags", "status", "message"),
    [
        (lambda rows: rows[:5], [], 1, "Too few rows"),
        (lambda rows: [row | {"label": "x"} for row in rows], [], 1, "only one class"),
        (
            lambda rows: [row | {"age": None} for row in rows],
            ["--attrs", "age"],
            1,
            "'age' is missing",
        ),
        (list, ["--recipe", "ucrn"], 2, "Did you mean 'ucrnn'"),
        (list, ["--set", "bilstm.hiden=3"], 2, "Did you mean 'bilstm.hidden'"),
        (list, ["--set", "bilstm.hidden=big"], 2, "can't be 'big'"),
        (list, ["--set", "concat.dropout=2"], 2, "can't be '2'"),
        (list, ["--set", "bilsmt.hidden=3"], 2, "Did you mean 'bilstm'"),
        (list, ["--attrs", "agee"], 2, "Did you mean 'age'"),
        (list, ["--attrs", "label"], 2, "holds the labels"),
        (list, ["--vectors", "nothing.txt"], 1, "no file nothing.txt"),
        (list, ["--lr", "0"], 2, "can't be '0'"),
        (list, ["--lr", "fast"], 2, "can't be 'fast'"),
        (list, ["--recipe", "textrnn", "--attrs", "age"], 2, "reads attributes"),
        (list, ["--from", "wiebo"], 2, "Did you mean 'weibo'"),
    ],
)
def test_faults_are_named_before_training(cli, tmp_path, labeled, change, flags, status, message):
    data = save(tmp_path / "d.jsonl", change(labeled[:60]))
    assert message in cli("train", data, "-o", "m", *flags, status=status).err
    assert not (tmp_path / "m").exists()


def test_only_a_model_is_replaced_and_only_with_force(tmp_path, labeled):
    data, folder = labeled[:60], tmp_path / "m"
    senticli.train(data, folder, attrs="none", **QUICK)
    with pytest.raises(senticli.SenticliError, match="--force"):
        senticli.train(data, folder, attrs="none", **QUICK)
    senticli.train(data, folder, attrs="none", force=True, **QUICK)
    (folder / "thesis.txt").write_text("mine")
    with pytest.raises(senticli.SenticliError, match="never replaced"):
        senticli.train(data, folder, attrs="none", force=True, **QUICK)
    assert (folder / "thesis.txt").read_text() == "mine"
