import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from senticli.training.calibration import share_offsets, temperature


def test_the_temperature_undoes_overconfidence():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(5000, 3)) * 2
    labels = rng.multinomial(1, softmax(logits, axis=1))
    assert temperature(3 * logits, labels) == pytest.approx(3, rel=0.05)


def test_a_few_right_answers_dont_make_a_model_certain():
    labels = np.eye(2)[[0, 1] * 5]
    assert softmax(labels[0] / temperature(labels, labels)).max() < 0.9


@given(st.integers(0, 2**32 - 1), st.integers(2, 6))
def test_offsets_make_predicted_shares_the_labeled_ones(seed, classes):
    rng = np.random.default_rng(seed)
    labels = np.eye(classes)[rng.choice(classes, 1000, p=rng.dirichlet([2] * classes))]
    logits = labels + rng.normal(size=labels.shape) + rng.normal(size=classes)
    predicted = (logits + share_offsets(logits, labels)).argmax(axis=1)
    assert np.bincount(predicted, minlength=classes) == pytest.approx(labels.sum(axis=0), abs=12)
