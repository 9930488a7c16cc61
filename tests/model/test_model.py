import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

import senticli
from senticli.model import Ragged, folder
from senticli.model.inputs import build_encoders, encode, probabilities_of
from senticli.model.lookup import find_model
from senticli.model.manifest import FORMAT
from senticli.model.network import Network
from senticli.posts import Posts

FORMAT_1 = Path(__file__).parents[1] / "stored" / "format-1" / "model"
weibo = senticli.load("weibo")


@pytest.mark.parametrize("name", ["weibo", "weibo-fast", FORMAT_1])
def test_onnx_runtime_agrees_with_torch(name, labeled):
    model = senticli.load(name, attrs="all")
    posts = Posts([row["text"] for row in labeled[:50]], {"age": list(range(15, 65))})
    encoders = build_encoders(model.manifest)
    network = Network(model.manifest, encoders)
    weights = safetensors.numpy.load_file(find_model(name).folder / folder.WEIGHTS)
    del weights["seen"]
    network.load_weights(weights)
    batch = {key: a[np.arange(50)] for key, a in encode(encoders, model.prepare(posts)).items()}
    for target, expected in probabilities_of(network.run(batch), model.manifest).items():
        np.testing.assert_allclose(model.classify(posts).probabilities[target], expected, atol=1e-4)


@given(st.lists(st.text("今天真好差不开心，#/@[泪] a", max_size=30), min_size=1, max_size=12))
def test_a_post_is_judged_alike_in_any_batch(texts):
    together = weibo.classify(Posts(texts)).probabilities["emotion"]
    alone = [weibo.classify(Posts([text])).probabilities["emotion"][0] for text in texts]
    np.testing.assert_allclose(together, alone, atol=1e-5)


@given(st.lists(st.lists(st.integers(1, 9), max_size=6), min_size=1), st.integers(1, 2), st.data())
def test_a_batch_has_each_posts_own_ids_and_then_zeros(posts, width, data):
    ids = np.array([[step] * width for post in posts for step in post], int).reshape(-1, width)
    rows = data.draw(st.lists(st.integers(0, len(posts) - 1), min_size=1))
    batch = Ragged(ids, np.array(list(map(len, posts))))[np.array(rows)]
    steps = max(1, *(len(posts[row]) for row in rows))
    padded = [[*posts[row], *[0] * steps][:steps] for row in rows]
    assert batch.tolist() == [[[step] * width for step in post] for post in padded]


def test_predict_gives_the_fields_of_label():
    good, *skipped = weibo.predict(["真不错", "", None, float("nan"), "转发微博", "Hello"])
    assert (good["pred_sentiment"], good["pred_skipped"]) == ("positive", None)
    assert 0.5 < good["pred_sentiment_confidence"] <= 1
    assert [row["pred_skipped"] for row in skipped] == [
        *["empty"] * 3,
        "bare repost",
        "other language",
    ]
    assert {(row["pred_emotion"], row["pred_emotion_confidence"]) for row in skipped} == {
        (None, None)
    }
    assert weibo.predict([]) == []


def test_a_mistyped_attribute_is_not_ignored():
    with pytest.raises(senticli.SenticliError, match="Did you mean 'age'"):
        weibo.predict(["真不错"], aeg=[30])


def edited(key, value):
    def edit(copy):
        manifest = json.loads((copy / "model.json").read_bytes())
        (copy / "model.json").write_text(json.dumps(manifest | {key: value}))

    return edit


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda copy: (copy / "model.json").unlink(), "not a model folder"),
        (lambda copy: (copy / "model.json").write_text("{"), "damaged"),
        (lambda copy: (copy / "model.json").write_text("[]"), "damaged"),
        (lambda copy: (copy / "network.onnx").unlink(), "network.onnx is missing"),
        (lambda copy: (copy / "weights.safetensors").write_bytes(b"cut"), "damaged"),
        (edited("targets", {"label": ["only", "two"]}), "damaged"),
        (edited("format", FORMAT + 1), "newer senticli"),
        (edited("packages", {"extractor:moods": ["senticli-moods", "1.0"]}), "senticli-moods"),
    ],
)
def test_a_folder_that_cant_be_used_says_why(tmp_path, damage, message):
    damage(shutil.copytree(FORMAT_1, tmp_path / "m"))
    with pytest.raises(senticli.SenticliError, match=message):
        senticli.load(tmp_path / "m")


def test_a_shipped_name_wins_over_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(FORMAT_1, "weibo")
    assert "emotion" in senticli.load("weibo").targets
    assert list(senticli.load("./weibo").targets) == ["label"]


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        RuntimeError("[ONNXRuntimeError] : 1 : FAIL : Failed to allocate memory for buffer"),
        RuntimeError("Exception during initialization: std::bad_alloc"),
        RuntimeError("DefaultCPUAllocator: can't allocate memory"),
        RuntimeError("CUDA error: out of memory"),
    ],
)
def test_a_lack_of_memory_is_not_called_damage(monkeypatch, error):
    def fail(*arguments):
        raise error

    monkeypatch.setattr("senticli.model.runtime.Session", fail)
    with pytest.raises(senticli.SenticliError, match="doesn't fit in the memory"):
        senticli.load("weibo-fast")
