"""What a training run must achieve. Each test fails if one mechanism of the loop is removed."""

import random

import pytest

import senticli
from senticli.datasets.dataset import read_dataset
from senticli.exports.options import ReadOptions
from senticli.training.config import TrainingConfig
from senticli.training.fit import fit_split

NGRAMS = {"char-ngrams.bits": 10, "train.least_steps": 0}


def posts(text, **counts):
    return [{"text": text, "label": label} for label, n in counts.items() for _ in range(n)]


def train(tmp_path, rows, validation, *, settings=(), **options):
    options = {"recipe": "ngrams", "start": "none", "lr": 0.02, "epochs": 12} | options
    settings = NGRAMS | {"train.least_steps": 1000} | dict(settings)
    return senticli.train(rows, tmp_path / "m", validation=validation, settings=settings, **options)


@pytest.mark.parametrize("average", [False, True])
def test_the_best_epoch_is_kept_and_not_the_last(labeled, average):
    rng = random.Random(0)
    noisy = [r | {"label": rng.choice(labeled)["label"]} for r in labeled[:200]] + labeled[200:400]
    training, validation = (
        read_dataset(rows, ReadOptions(), attributes=()) for rows in (noisy, labeled[400:700])
    )
    settings = NGRAMS | {"train.lr": 0.03, "train.average": average}
    trained = fit_split(
        training, validation, TrainingConfig("ngrams", settings=settings, start="none")
    )
    losses = [epoch.validation_loss for epoch in trained.history]
    assert losses[-1] > min(losses) + 0.005
    assert trained.validation.losses.mean() == pytest.approx(min(losses), abs=1e-3)


def test_confidence_is_calibrated_on_the_validation_posts(tmp_path):
    certain = posts("甲", a=100) + posts("乙", b=100)
    doubtful = posts("甲", a=350, b=150) + posts("乙", a=150, b=350)
    model = train(tmp_path, certain, doubtful, lr=0.005)
    assert model.predict("甲")[0]["pred_label_confidence"] == pytest.approx(0.7, abs=0.04)


@pytest.mark.parametrize(("balance", "expected"), [(0, "common"), (1, "rare")])
def test_class_weights_favor_the_rare_class(tmp_path, balance, expected):
    rows = posts("甲", common=70, rare=30) + posts("乙", common=300)
    model = train(tmp_path, rows, rows, settings={"train.balance": balance})
    assert model.predict("甲")[0]["pred_label"] == expected


def test_a_model_learns_what_a_missing_attribute_means(tmp_path):
    rows = [row | {"gender": "m"} for row in posts("甲", a=340)]
    rows += [row | {"gender": "f"} for row in posts("甲", b=60)]
    model = train(tmp_path, rows, rows + posts("甲", a=340, b=60), attrs="gender")
    known, missing = model.predict(["甲", "甲"], gender=["f", None], probabilities=True)
    assert known["pred_label"] == "b"
    assert missing["pred_label_p_a"] == pytest.approx(0.85, abs=0.07)
