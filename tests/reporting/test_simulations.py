"""Quick versions of benchmarks/report.py."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import integers

from senticli.reporting.statistics import corrected_estimate


@pytest.fixture(scope="module")
def benchmark():
    return runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "report.py"))


@pytest.mark.parametrize(
    ("shares", "accuracy"),
    [([0.6, 0.2, 0.2], 0.85), ([0.2, 0.2, 0.3, 0.2, 0.03, 0.07], 0.75), ([0.98, 0.02], 0.97)],
)
def test_corrected_intervals_hold_the_truth_and_are_narrower(benchmark, shares, accuracy):
    random, classes = np.random.default_rng(0), len(shares)
    truth = random.choice(classes, 50_000, p=shares)
    guess = np.where(random.random(len(truth)) < accuracy, truth, (truth + 1) % classes)
    figures = benchmark["simulate_checks"](truth, guess, classes)
    assert 93 <= figures["coverage"] <= 98
    assert figures["width"] < figures["width coded alone"]
    assert figures["error"] < figures["raw error"]


def test_a_useless_model_costs_nothing(benchmark):
    truth, guess = np.random.default_rng(0).integers(3, size=(2, 50_000))
    figures = benchmark["simulate_checks"](truth, guess, 3)
    assert figures["coverage"] >= 93
    assert figures["width"] <= 1.01 * figures["width coded alone"]


def test_the_estimate_is_the_papers():
    random = np.random.default_rng(0)
    truth = random.random(20_000) < 0.3
    guess = truth ^ (random.random(20_000) < 0.15)
    y, f, rest = truth[:2000], guess[:2000], guess[2000:]
    weight = np.cov(y, f)[0, 1] / ((1 + len(y) / len(rest)) * guess.var())
    estimate = y.mean() + weight * (rest.mean() - f.mean())
    error = np.sqrt((y - weight * f).var() / len(y) + weight**2 * rest.var() / len(rest))
    ours = corrected_estimate(np.bincount(2 * y + f).reshape(2, 2), np.bincount(rest)).shares
    expected = (estimate, estimate - 1.96 * error, estimate + 1.96 * error)
    assert [values[1] for values in ours] == pytest.approx(expected, abs=5e-4)


@given(arrays(int, (3, 3), elements=integers(0, 40)), arrays(int, 3, elements=integers(0, 500)))
def test_corrected_shares_are_shares(confusion, rest):
    confusion[0, 0] += 1
    share, low, high = corrected_estimate(confusion, rest).shares
    assert share.sum() == pytest.approx(1)
    assert ((low >= 0) & (low <= share) & (share <= high) & (high <= 1) & (low < high)).all()
