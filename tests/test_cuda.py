"""`--device cuda`. These tests skip on a machine without a GPU."""

import numpy as np
import pytest
import torch

import senticli
from senticli.errors import SenticliError
from senticli.progress import Listener
from senticli.registry import registry
from senticli.training import checkpoint

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def probabilities(posts, **options):
    rows = senticli.label(posts, probabilities=True, **options)
    return np.array([[value for key, value in row.items() if "_p_" in key] for row in rows], float)


@pytest.mark.parametrize(
    ("model", "attrs"), [("weibo", None), ("weibo", "all"), ("weibo-fast", None)]
)
def test_a_shipped_model_agrees_with_the_cpu(labeled, model, attrs):
    on_gpu = probabilities(labeled, model=model, attrs=attrs, device="cuda")
    assert on_gpu == pytest.approx(probabilities(labeled, model=model, attrs=attrs), abs=2e-4)


def test_label_and_eval_run_on_it(cli, examples, tmp_path):
    cli("label", examples / "labeled.jsonl", "-o", "out.csv", "--device", "cuda", "--workers", 2)
    assert "pred_sentiment" in (tmp_path / "out.csv").read_text("utf-8")
    model = tmp_path / "m"
    cli("train", examples / "labeled.jsonl", "-o", model, "--device", "cuda")
    scores = senticli.evaluate(examples / "labeled.jsonl", model=model, device="cuda")
    assert scores["targets"]["label"]["accuracy"] > 0.7


@pytest.mark.parametrize("recipe", sorted(set(registry().names("recipe")) - {"bert"}))
def test_a_recipe_trains_on_it_and_labels_anywhere(tmp_path, labeled, recipe):
    options = {"recipe": recipe, "attrs": "all", "epochs": 2, "settings": {"train.vectors": "none"}}
    model = senticli.train(labeled[:300], tmp_path / "m", device="cuda", **options)
    on_gpu = probabilities(labeled[300:400], model=tmp_path / "m", device="cuda")
    assert on_gpu == pytest.approx(probabilities(labeled[300:400], model=model), abs=2e-4)


def test_a_transformer_learns_on_it(tmp_path, labeled, tiny_bert):
    settings = {"transformer.model": str(tiny_bert), "transformer.lr_scale": 1}
    options = {"recipe": "bert", "attrs": "all", "settings": settings, "lr": 0.01, "epochs": 5}
    model = senticli.train(labeled[:600], tmp_path / "m", device="cuda", **options)
    assert model.manifest.provenance["validation"]["label"]["accuracy"] > 0.55
    on_gpu = probabilities(labeled[600:700], model=tmp_path / "m", device="cuda")
    assert on_gpu == pytest.approx(probabilities(labeled[600:700], model=model), abs=0.05)


def test_training_resumes_on_it(tmp_path, labeled, monkeypatch):
    class Interrupt(Listener):
        def progress(self, task, done, total):
            if (task, done) == ("Epoch 2", 2):
                raise KeyboardInterrupt

    options = {"epochs": 3, "device": "cuda"}
    whole = senticli.train(labeled[:200], tmp_path / "whole", **options)
    monkeypatch.setattr(checkpoint, "SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        senticli.train(labeled[:200], tmp_path / "m", listener=Interrupt(), **options)
    resumed = senticli.train(labeled[:200], tmp_path / "m", **options)
    expected = probabilities(labeled[200:300], model=whole)
    assert probabilities(labeled[200:300], model=resumed) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("device", ["cuda:99", "cuda:first"])
def test_a_device_that_is_not_there_is_refused(device):
    with pytest.raises(SenticliError, match="device"):
        senticli.label(["今天真开心"], device=device)
