"""The default for few labels: fold models, their mean, and what is stored of them."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.kernel_ridge import KernelRidge

import senticli
from senticli.datasets import read_dataset
from senticli.exports import ReadOptions
from senticli.progress import Listener
from senticli.training import TrainingConfig, cross_fitting, features, ridge, tuning


def noise(rng, length=12):
    return "".join(chr(0x4E00 + rng.randrange(300)) for _ in range(length))


def rare_posts(count, seed):
    """Synthetic posts of which 8% are rare, with cues that often mislead."""
    rng = random.Random(seed)
    rows = []
    for number in range(count):
        rare = number % 25 < 2
        cues = [cue for cue in "甲乙丙丁戊己" if rng.random() < (0.5 if rare else 0.2)]
        rows.append({"text": noise(rng, 6) + "".join(cues), "label": "rare" if rare else "common"})
    return rows


def texts_of(rows):
    return [row["text"] for row in rows]


@pytest.fixture(scope="module")
def guessed(tmp_path_factory):
    """A model of random labels, each post of which comes twice, and those posts."""
    rng = random.Random(0)
    rows = [{"text": noise(rng), "label": rng.choice("ab")} for _ in range(150)] * 2
    return senticli.train(rows, tmp_path_factory.mktemp("guessed") / "m"), rows


def test_the_solver_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    sparse = csr_array((rng.random((60, 40)) < 0.1).astype("f"))
    blocks = [ridge.Block("a", sparse, 0.7), ridge.Block("b", rng.normal(size=(60, 5)), 0.2)]
    labels, rows = np.eye(3, dtype="f")[rng.integers(3, size=60)], np.arange(50)
    weights, bias = ridge.solve(blocks, rows, labels)

    joined = np.hstack([sparse.toarray(), blocks[1].features])
    scales = np.vstack([block.variances(rows, labels) for block in blocks]) ** 0.5
    expected = np.tile(labels[rows].mean(axis=0), (60, 1))
    for column in range(3):
        scaled = np.c_[joined * scales[:, column], np.ones(60)]
        model = KernelRidge(alpha=2).fit(scaled[rows], (labels - expected)[rows, column])
        expected[:, column] += model.predict(scaled)
    found = sum(block.features @ part for block, part in zip(blocks, weights, strict=True)) + bias
    assert found == pytest.approx(expected, abs=0.005)


def test_an_id_of_one_training_post_gets_no_weight():
    bag = csr_array(np.array([[0, 1, 1, 1], [0, 1, 0, 1], [0, 1, 1, 0]], "f"))
    variances = ridge.Block("a", bag, 1).variances(np.arange(2), np.eye(2, dtype="f")[[0, 1, 1]])
    assert variances.any(axis=1).tolist() == [False, False, False, True]  # id 1 is the unknown one


def test_the_network_is_the_mean_of_the_fold_models(labeled, monkeypatch):
    def recorded(*arguments):
        solutions.append(solve(*arguments))
        return solutions[-1]

    solutions, solve = [], ridge.solve
    monkeypatch.setattr(ridge, "solve", recorded)
    dataset = read_dataset(labeled[:100], ReadOptions())
    config = TrainingConfig("linear", attrs=("gender", "age"))
    trained = cross_fitting.cross_fit(dataset, config, Listener())
    arrays = trained.encode(dataset.posts)
    blocks = features.blocks_of(trained.network, arrays)
    each = 4 * np.array(
        [
            sum(block.features @ part for block, part in zip(blocks, weights, strict=True)) + bias
            for weights, bias in solutions
        ]
    )
    offsets = trained.logits(arrays) - np.mean(each, axis=0)
    assert len(each) == 10
    assert np.ptp(offsets, axis=0).max() < 1e-4
    # Each post's stored logits are those of one fold model, with the same offsets.
    gaps = np.abs(each + offsets[0] - trained.validation.logits).max(axis=2)
    assert gaps.min(axis=0).max() < 1e-4


def test_out_of_fold_predictions_know_nothing_of_their_posts(guessed):
    model, rows = guessed
    truth = np.array([row["label"] for row in rows])
    labels = np.array([guess["pred_label"] for guess in model.predict(texts_of(rows))])
    held_out = model.out_of_fold([*texts_of(rows), "从未见过的一句话"])["label"]
    assert (labels == truth).mean() > 0.85
    assert held_out[:-1].sum(axis=1) == pytest.approx(1, abs=1e-3)
    assert not held_out[-1].any()

    accuracy = (np.array(["a", "b"])[held_out[:-1].argmax(axis=1)] == truth).mean()
    score = model.manifest.provenance["validation"]["label"]
    assert (score["n"], score["folds"]) == (300, 10)
    assert score["accuracy"] == pytest.approx(accuracy, abs=0.01)
    assert score["accuracy_low"] < 0.5 < score["accuracy_high"] < 0.65


def test_damaged_out_of_fold_predictions_are_refused(guessed):
    fields = json.loads(guessed[0].manifest.to_bytes())
    fields["out_of_fold"]["label"]["probabilities"].pop()
    with pytest.raises(senticli.SenticliError, match="damaged"):
        senticli.model.Manifest.from_bytes(json.dumps(fields).encode(), "m")


@pytest.mark.parametrize(("options", "least"), [({}, 0.06), ({"epochs": 3}, 0)])
def test_a_rare_class_is_not_inflated(tmp_path, options, least):
    model = senticli.train(rare_posts(600, 0), tmp_path / "m", **options)
    guesses = model.predict(texts_of(rare_posts(2000, 1)))
    assert least <= np.mean([guess["pred_label"] == "rare" for guess in guesses]) < 0.1


def test_a_row_may_lack_a_target_and_have_probabilities(tmp_path):
    rng = random.Random(0)
    rows = [{"text": "甲" + noise(rng, 2), "a_p_x": 0.8, "a_p_y": 0.2, "b": "u"} for _ in range(60)]
    rows += [{"text": "乙" + noise(rng, 2), "a_p_x": 0.2, "a_p_y": 0.8} for _ in range(60)]
    rows += [{"text": "丙" + noise(rng, 2), "b": "v"} for _ in range(60)]
    model = senticli.train(rows, tmp_path / "m", target=["a", "b"])
    first, second, third = model.predict(["甲一丁", "乙一丁", "丙一丁"], probabilities=True)
    assert (first["pred_a_p_x"], second["pred_a_p_x"]) == pytest.approx((0.8, 0.2), abs=0.1)
    assert (first["pred_b"], third["pred_b"]) == ("u", "v")
    assert model.out_of_fold([rows[-1]["text"]])["a"].any()


def test_a_validation_file_gives_the_score(tmp_path, labeled):
    model = senticli.train(labeled[:60], tmp_path / "m", validation=labeled[60:160], attrs="none")
    score = model.manifest.provenance["validation"]["label"]
    card = senticli.evaluate(labeled[60:160], model=model)["targets"]["label"]
    assert (score["n"], "folds" in score) == (100, False)
    assert score["accuracy"] == pytest.approx(card["accuracy"], abs=0.011)


def test_few_different_posts_take_fewer_folds(tmp_path):
    texts = {"甲甲好": "a", "甲甲妙": "a", "乙乙差": "b", "乙乙糟": "b"}
    rows = [{"text": text, "label": label} for text, label in texts.items()] * 6
    model = senticli.train(rows, tmp_path / "m")
    assert model.manifest.provenance["validation"]["label"]["folds"] == 4
    with pytest.raises(senticli.SenticliError, match="Too few different posts"):
        senticli.train([row | {"text": "甲"} for row in rows], tmp_path / "n")


def test_a_cross_fitted_model_can_be_fine_tuned(tmp_path, guessed):
    model, rows = guessed
    tuned = senticli.train(rare_posts(100, 0), tmp_path / "m", start=model, epochs=1)
    assert list(tuned.manifest.branches) == list(model.manifest.branches)
    assert tuned.trained_on(texts_of(rows)).all()
    assert not tuned.manifest.out_of_fold


@pytest.mark.parametrize(
    ("changes", "posts", "expected"),
    [
        ({}, 400, True),
        ({}, tuning.MOST_CROSS_FITTED + 1, False),
        ({"attrs": ("age",)}, 400, False),
        ({"recipe": "linear", "attrs": ("age",)}, 10**6, True),
        ({"recipe": "ucrnn"}, 400, False),
        ({"start": "weibo"}, 400, False),
        ({"settings": {"train.epochs": 3}}, 400, False),
        ({"extractors": ("textcnn",)}, 400, False),
    ],
)
def test_options_choose_the_procedure(changes, posts, expected):
    assert tuning.is_cross_fitted(replace(TrainingConfig(), **changes), posts, False) == expected
