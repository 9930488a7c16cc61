import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from senticli.datasets.dataset import read_dataset
from senticli.datasets.labels import read_labels
from senticli.errors import SenticliError, UsageError
from senticli.exports.options import ReadOptions

SENTIMENT = ["negative", "neutral", "positive"]
WEIBO = {"sentiment": SENTIMENT, "emotion": ["neutral", "happiness", "anger", "sadness"]}


def names(labels):
    return [labels.classes[code] if code >= 0 else None for code in labels.codes]


def rows(column, values):
    return [{"text": f"第{at}条", column: value} for at, value in enumerate(values)]


def read(sources, *arguments, **options):
    return read_dataset(sources, ReadOptions(), *arguments, **options)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ([-1, "0", 1.0, " 1", "－1"], ["negative", "neutral", "positive", "positive", "negative"]),
        (["负面", "中性 ", "正面", "Positive"], [*SENTIMENT, "positive"]),
        (["消极", "积极"], ["negative", "positive"]),
        ([-1, 1], ["negative", "positive"]),
        ([0, 1, "1.0", " 1", "0.0"], ["0", "1", "1", "1", "0"]),
        ([-2, -1, 0, 1], ["-2", "-1", "0", "1"]),
        (["支持", "中立", "反对"], ["支持", "中立", "反对"]),
        (["正面", "负面", "无关"], ["正面", "负面", "无关"]),
        (["happy", "sad"], ["happy", "sad"]),
        (["Pro", "pro\u3000", "Pro", "No  View\u200b"], ["Pro", "Pro", "Pro", "No View"]),
        (["none", None, "", " ", float("nan"), "NA"], ["none", None, None, None, None, "NA"]),
        ([True, 1, "TRUE"], ["True", "1", "True"]),
        ([["a"], [], "b"], ["a", None, "b"]),
    ],
)
def test_labels_as_people_write_them(written, expected):
    assert names(read_labels(written)) == expected


@given(st.lists(st.sampled_from(["pro", "con", "无关", "7"]), min_size=1), st.randoms())
def test_case_and_spaces_make_no_new_class(values, random):
    typed = [random.choice([v.upper(), f" {v}", f"{v}\t", v.title()]) for v in values]
    assert [name.lower() for name in names(read_labels(typed))] == values


def test_classes_have_a_natural_order():
    assert read_labels(["positive", "negative", "neutral"]).classes == SENTIMENT
    assert read_labels([10, 2, 1]).classes == ["1", "2", "10"]


def test_given_classes_rename_merge_and_leave_out():
    labels = read_labels([1, "2.0", 3, 5], {"1": "bad", "2": "bad", "3": "", "5": "good"})
    assert names(labels) == ["bad", "bad", None, "good"]
    assert names(read_labels([-1, 1], {"-1": "con", "1": "pro"})) == ["con", "pro"]
    assert names(read_labels(["正面", "负面"], {"正面": "正面"})) == ["正面", "负面"]


@pytest.mark.parametrize(
    ("values", "classes"), [([0, 1, 2], {"0": "no", "1": "yes"}), (["positive", 0, 1], {})]
)
def test_a_code_left_beside_named_classes_is_refused(values, classes):
    with pytest.raises(SenticliError, match="--classes"):
        read_labels(values, classes)


def test_a_models_classes_come_first_and_match_by_meaning():
    labels = read_labels(["愤怒", "Happy", "bored"], known=WEIBO["emotion"])
    assert labels.classes == [*WEIBO["emotion"], "bored"]
    assert names(labels) == ["anger", "happiness", "bored"]
    assert names(read_labels(["正面", "negative"], known=["无关", "正面", "负面"])) == [
        "正面",
        "负面",
    ]
    assert names(read_labels([-1, 0], known=["-1", "0", "1", "2"])) == ["-1", "0"]
    assert names(read_labels([0, 1], known=SENTIMENT)) == ["0", "1"]


def test_a_column_of_texts_is_not_labels():
    with pytest.raises(SenticliError, match="500 different values"):
        read(rows("label", range(500)))


def test_the_mapping_and_the_blank_rows_are_reported():
    dataset = read(rows("label", [-1, 0, None, 1]))
    assert len(dataset) == 3
    assert "Classes of label: -1 -> negative, 0 -> neutral, 1 -> positive." in dataset.notes
    assert "Left out 1 of 4 rows: no label." in dataset.notes


def test_default_columns():
    both = [{"text": "好", "sentiment": "positive", "emotion": "joy", "pred_label": "x"}]
    assert list(read(both).targets) == ["sentiment", "emotion"]
    assert list(read([both[0] | {"label": "a"}]).targets) == ["label"]
    assert list(read([both[0] | {"label": "", "emotion": None}]).targets) == ["sentiment"]
    with pytest.raises(SenticliError, match=r"--target.*\nColumns: text, pred_sentiment"):
        read(rows("pred_sentiment", ["positive"]))
    with pytest.raises(SenticliError, match="blank in every row"):
        read(rows("label", ["", None]))


def test_a_mistyped_or_malformed_target():
    with pytest.raises(UsageError, match="Did you mean 'stance'"):
        read(rows("stance", ["a"]), ["stanse"])
    assert list(read(rows("stance", ["a"]), ["stance", "mood"], lenient=True).targets) == ["stance"]
    with pytest.raises(UsageError, match="NAME=COLUMN"):
        read(rows("stance", ["a"]), ["stance="])


def test_probabilities_and_a_name_given_twice(jsonl):
    people = jsonl("people.jsonl", rows("mood", ["负面", None]))
    soft = {"text": "嗯", "pred": "positive", "pred_p_negative": 0.2, "pred_p_positive": "0.6"}
    teacher = jsonl(
        "teacher.jsonl", [soft, soft | {"mood": "neutral"}, *rows("pred", ["positive"])]
    )
    labels = read([people, teacher], ["mood", "mood=pred"]).targets["mood"]
    assert labels.classes == SENTIMENT
    expected = [[1, 0, 0], [0.25, 0, 0.75], [0, 1, 0], [0, 0, 1]]
    np.testing.assert_allclose(labels.probabilities, expected, atol=1e-6)


@pytest.mark.parametrize("value", ["high", -0.5, [1, 2]])
def test_probabilities_must_be_numbers(value):
    with pytest.raises(SenticliError, match="label_p_a"):
        read([{"text": "好", "label_p_a": value, "label_p_b": 0.5}])


def test_files_may_lack_targets_and_attributes(jsonl):
    first = jsonl("a.jsonl", [{"text": "好", "sentiment": "正面", "age": 20, "user": "u"}])
    second = jsonl("b.jsonl", rows("emotion", ["anger"]))
    third = jsonl("c.jsonl", rows("other", ["x"]))
    dataset = read([first, second, third])
    assert names(dataset.targets["sentiment"]) == ["positive", None]
    assert names(dataset.targets["emotion"]) == [None, "anger"]
    assert (dataset.posts.attributes["age"], dataset.posts.authors) == ([20, None], ["u", None])
    assert any("c.jsonl" in note for note in dataset.notes)


def test_a_column_that_appears_late_is_read(jsonl):
    path = jsonl("late.jsonl", [*rows("x", range(30_000)), *rows("label", ["a", "b"])])
    assert names(read(path).targets["label"]) == ["a", "b"]


def test_one_files_scale_is_no_guess_for_anothers(jsonl):
    paths = [jsonl("a.jsonl", rows("label", [-1, 0, 1])), jsonl("b.jsonl", rows("label", [0, 1]))]
    with pytest.raises(SenticliError, match="--classes"):
        read(paths)


@pytest.mark.parametrize(
    ("values", "target"),
    [
        ([-1, 0, 1], "sentiment"),
        (["neutral", "neutral", "angry"], "emotion"),
        (["中性"], "sentiment"),
    ],
)
def test_a_label_column_goes_to_the_target_that_it_fits(values, target):
    dataset = read(rows("label", values), known=WEIBO)
    assert {name: one.classes for name, one in dataset.targets.items()} == {target: WEIBO[target]}


def test_a_models_own_target_is_found_and_others_are_ignored():
    record = {"text": "好", "stance": "pro", "sentiment": "positive", "emotion": "anger"}
    assert list(read([record], known={"stance": ["con", "pro"]}).targets) == ["stance"]
    assert names(read([record], known={"label": SENTIMENT}).targets["label"]) == ["positive"]


def test_a_sheet_names_its_own_targets():
    draw = json.dumps({"kind": "random", "targets": {"mood": WEIBO["emotion"], "topic": ["a"]}})
    sheet = [row | {"topic": "", "sample_draw": draw} for row in rows("mood", ["愤怒", "", "喜悦"])]
    assert {k: names(v) for k, v in read(sheet).targets.items()} == {"mood": ["anger", "happiness"]}


def test_a_dataframe_with_gaps():
    frame = pd.DataFrame({"text": ["好", "差", "嗯"], "label": [1, 0, None]})
    dataset = read(frame, classes={0: "negative", 1: "positive"})
    assert names(dataset.targets["label"]) == ["positive", "negative"]
