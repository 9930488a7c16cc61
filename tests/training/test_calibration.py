import numpy as np
import pytest
from scipy.special import softmax

from senticli.training.calibration import temperature


def test_the_temperature_undoes_overconfidence():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(5000, 3)) * 2
    labels = rng.multinomial(1, softmax(logits, axis=1))
    assert temperature(3 * logits, labels) == pytest.approx(3, rel=0.05)


def test_a_few_right_answers_dont_make_a_model_certain():
    labels = np.eye(2)[[0, 1] * 5]
    assert softmax(labels[0] / temperature(labels, labels)).max() < 0.9
