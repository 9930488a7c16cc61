"""Quick versions of benchmarks/report.py."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import integers

from senticli.reporting.statistics.estimates import corrected_estimate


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


@pytest.mark.parametrize("authors", [5, 50, 5000])
@pytest.mark.parametrize("output", ["lognormal 1.5", "Pareto 1.2"])
def test_intervals_hold_when_authors_repeat(benchmark, authors, output):
    trials = 200 if authors == 5000 else 2000
    figures = benchmark["simulate_authors"](authors, output, 0.4, 0.3, trials)
    assert min(figures["coverage by post"], figures["coverage by author"]) >= 93
    assert authors == 5 or figures["width"] <= 4 / 3


def test_random_halves_of_real_authors_rarely_differ(benchmark, shared):
    records = benchmark["read"](shared / "data", "recent/train")
    records = [record for record in records if record["topic"] == "user timelines"]
    labels, authors = ([record[key] for record in records] for key in ("sentiment", "author"))
    differing = benchmark["simulate_halves"](labels, authors, 200)
    assert differing["by author"] <= 7 < 40 < differing["as if independent"]


def test_corrected_intervals_hold_by_group_where_the_models_errors_differ(benchmark):
    random = np.random.default_rng(0)
    authors = random.integers(2000, size=6000)
    groups = authors % 3
    truth = (random.random(6000) < random.beta(2, 3, 2000)[authors]).astype(int)
    guess = np.where(random.random(6000) < 0.15 * groups, 0, truth)
    figures = benchmark["simulate_group_checks"](
        truth, guess, groups.tolist(), list(map(str, authors)), draws=100, coded=300
    )
    assert figures["coverage"] >= 93
    assert figures["width"] < 0.9 * figures["width coded alone"]
