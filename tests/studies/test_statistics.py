import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as reference

from senticli.evaluation import intervals
from senticli.evaluation.intervals import score_card
from senticli.evaluation.metrics import calibration_error, confusion, scores
from senticli.studies.ablation import best_variant, headline
from senticli.studies.verdicts import Difference, verdicts


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 3)), min_size=1))
def test_scores_equal_scikit_learns(pairs):
    truth, guess = np.array(pairs).T
    ours = scores(confusion(truth, guess, 4))
    assert ours.accuracy == pytest.approx(reference.accuracy_score(truth, guess))
    macro = reference.f1_score(truth, guess, labels=np.unique(truth), average="macro")
    assert ours.macro_f1 == pytest.approx(macro)
    kappa = np.nan_to_num(reference.cohen_kappa_score(truth, guess))
    assert ours.kappa == pytest.approx(kappa, abs=1e-9)
    by_class = reference.precision_recall_fscore_support(truth, guess, labels=range(4))
    np.testing.assert_allclose([ours.precision, ours.recall, ours.f1, ours.support], by_class)


def test_calibration_error():
    confidence = np.array([1.0, 1.0, 0.5, 0.5])
    assert calibration_error(confidence, np.array([1, 0, 1, 0], bool)) == pytest.approx(0.25)


@pytest.mark.parametrize(("right", "posts"), [(20, 20), (160, 200), (7000, 10_000)])
def test_the_interval_of_independent_posts_is_the_binomial_one(right, posts):
    truth = np.arange(posts) % 2
    guess = np.where(np.arange(posts) < right, truth, 1 - truth)
    card = score_card(truth, guess, np.arange(posts), ["a", "b"])
    low, high = stats.beta.interval(0.95, right + 0.5, posts - right + 0.5)  # Jeffreys' interval
    ours = [card["accuracy_low"], card["accuracy_high"]]
    assert ours == pytest.approx([low, high], abs=0.12 * (high - low))


def test_repeating_an_authors_posts_does_not_narrow_the_interval():
    truth, guess = np.random.default_rng(0).integers(2, size=(2, 200))
    once = score_card(truth, guess, np.arange(200), ["a", "b"])
    often = score_card(*(np.repeat(x, 9) for x in (truth, guess, np.arange(200))), ["a", "b"])
    assert often["accuracy_low"] == pytest.approx(once["accuracy_low"], abs=0.01)


def with_p(p, sign=1):
    return Difference(sign * stats.norm.isf(p / 2) / 100, np.array([0.01]), np.array([1e9]))


def test_holms_correction():
    judged = verdicts([with_p(0.04), with_p(0.01), with_p(0.03), with_p(0.012, -1)])
    assert [one["verdict"] for one in judged] == ["no evidence", "helps", "no evidence", "hurts"]
    assert [one["p_holm"] for one in judged] == pytest.approx([0.06, 0.04, 0.06, 0.04])


@given(st.lists(st.floats(1e-4, 0.2), min_size=1, max_size=6))
def test_an_interval_leaves_out_zero_exactly_when_there_is_a_verdict(ps):
    for one in verdicts([with_p(p) for p in ps]):
        if abs(one["delta_low"]) > 1e-9:
            assert (one["delta_low"] > 0) == (one["verdict"] == "helps")


def test_simulated_studies_rarely_see_what_is_not_there_and_find_what_is(monkeypatch):
    monkeypatch.setattr(intervals, "DRAWS", 200)
    script = Path(__file__).parents[2] / "benchmarks" / "studies.py"
    simulate = runpy.run_path(str(script))["simulated_verdicts"]
    null = [simulate(seed, 500, 0.03, 0) for seed in range(200)]
    assert np.mean([set(study) != {"no evidence"} for study in null]) <= 0.05
    assert [simulate(seed, 5000, 0, 0.05)[0] for seed in range(20)].count("helps") >= 18


def variant(name, attrs, f1, low, baseline="text only"):
    verdict = "helps" if low > 0 else "no evidence"
    row = {"name": name, "attrs": attrs, "macro_f1": f1, "delta_low": low, "baseline": baseline}
    return row | {"verdict": verdict, "standard_error": 0.01}


def test_the_best_variant_is_proven_and_simple():
    text = variant("text only", [], 0.70, 0)
    assert best_variant([text, variant("a", ["a"], 0.72, -0.01)]) == text
    alone, both = variant("a", ["a"], 0.80, 0.05), variant("all", ["a", "b"], 0.805, 0.05)
    assert best_variant([text, alone, both]) == alone
    repaired = [variant("all", ["a", "b"], 0.6, -0.12), variant("b", ["b"], 0.7, 0.08, "all")]
    assert best_variant([text, *repaired]) == text


def test_the_headline_gives_the_answer():
    text = variant("text only", [], 0.70, 0)
    helping = headline([text, variant("text + age", ["age"], 0.80, 0.05)])
    assert helping.startswith("“text + age” beats") and "80.0%, against 70.0%" in helping
    unproven = headline([text, variant("a", ["a"], 0.72, -0.01) | {"delta_high": 0.05}])
    assert unproven.startswith("No attribute") and "up to 5.0 points" in unproven
