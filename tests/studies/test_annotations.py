"""Exports of annotation tools, as `train` and `eval` read them. All posts are synthetic."""

import csv
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import senticli
from senticli.datasets import read_dataset
from senticli.exports import ReadOptions

WHEN = "2025-03-02T08:00:00.000000Z"


def read(source, **options):
    return read_dataset(source, ReadOptions(), **options)


def annotation(coder, cancelled=False, **choices):
    result = [
        {"from_name": name, "to_name": "text", "type": "choices", "value": {"choices": classes}}
        for name, classes in choices.items()
    ]
    return {"completed_by": coder, "was_cancelled": cancelled, "result": result}


def label_studio_json(path, *tasks):
    tasks = [
        {"id": n, "annotations": list(task), "data": {"text": f"第{n}条"}, "created_at": WHEN}
        for n, task in enumerate(tasks, 1)
    ]
    path.write_text(json.dumps(tasks, indent=1))
    return path


def as_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def test_label_studios_json_names_its_targets_and_skips_what_wasnt_coded(tmp_path):
    path = label_studio_json(
        tmp_path / "export.json",
        [annotation(1, 立场=["支持"], tone=["calm"])],
        [annotation(1, cancelled=True, 立场=["支持"])],
        [],
        [annotation(1, 立场=["反对"]), annotation(2, 立场=["支持"]), {"result": "damaged"}],
    )
    dataset = read(path)
    assert dataset.posts.texts == ["第1条", "第4条"]
    assert dataset.targets["立场"].classes == ["反对", "支持"]
    assert dataset.targets["立场"].probabilities == pytest.approx(np.array([[0, 1], [0.5, 0.5]]))
    assert dataset.targets["tone"].codes.tolist() == [0, -1]
    assert "time" not in dataset.posts.attributes
    assert "Left out 2 of 4 rows: no label." in dataset.notes
    assert list(read(path, targets=["tone"]).targets) == ["tone"]


@pytest.mark.parametrize(
    ("text", "label"), [("text", "label"), ("data", "label"), ("text", "cats")]
)
def test_doccanos_jsonl_needs_no_options(tmp_path, text, label):
    classes = [["正面"], [], ["负面"]]
    rows = [
        {
            "id": n,
            text: f"这是第{n}条要标注的评论，我觉得写得还算清楚，大家怎么看？",
            label: one,
            "Comments": [],
        }
        for n, one in enumerate(classes)
    ]
    (path := tmp_path / "all.jsonl").write_text("\n".join(map(json.dumps, rows)))
    labels = read(path).targets[label]
    assert (labels.classes, labels.codes.tolist()) == (["negative", "positive"], [1, 0])


@pytest.mark.parametrize("column", ["annotator", " Annotator"])
def test_coders_rows_become_one_post_with_their_agreement(tmp_path, column):
    codings = ["aa", "aa", "bb", "ba", "b"]
    rows = [
        {"text": "同一句话", "id": n, "label": label, column: coder}
        for n, post in enumerate(codings)
        for coder, label in enumerate(post, 1)
    ]
    dataset = read(as_csv(tmp_path / "export.csv", rows))
    assert dataset.targets["label"].probabilities[:, 1] == pytest.approx([0, 0, 1, 0.5, 1])
    assert dataset.targets["label"].codes[3] == 1  # the first coder's
    assert "4 posts: agreement 0.750, kappa 0.500. They differ on 1," in dataset.notes[-1]


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=4), min_size=1, max_size=8))
def test_probabilities_are_the_shares_of_votes(posts):
    rows = [
        {"text": f"第{n}条", "id": n, "label": post[coder], "annotator": coder}
        for coder in range(4)
        for n, post in enumerate(posts)
        if coder < len(post)
    ]
    labels = read(rows).targets["label"]
    expected = [[post.count(name) / len(post) for name in labels.classes] for post in posts]
    assert labels.probabilities == pytest.approx(np.array(expected), abs=1e-6)


@pytest.mark.parametrize(
    "cell", ["好#讽", '{"choices": ["好", "讽"]}', "['好', '讽']", ["好", "讽"]]
)
def test_several_classes_are_refused_with_their_rows(cell):
    rows = [{"text": f"第{n}条", "label": cell if n % 2 else "坏"} for n in range(14)]
    with pytest.raises(senticli.SenticliError, match=r"one class.* rows 2, 4, 6, 8, 10 and 2 more"):
        read(rows)
    with pytest.raises(senticli.SenticliError, match="rows with id p1, p3, "):
        read([row | {"id": f"p{n}"} for n, row in enumerate(rows)])
    assert read(rows, classes={"好#讽": "好"}).targets["label"].classes == ["坏", "好"]


@pytest.mark.parametrize("name", ["C#", "#话题#", "[泪]", "{", "[1"])
def test_a_class_may_have_such_signs_in_its_name(name):
    assert read([{"text": "一条", "label": name}]).targets["label"].classes == [name]


def test_a_sheet_keeps_its_classes_in_its_order():
    draw = json.dumps({"targets": {"立场": ["支持", "无关", "反对"]}})
    rows = [{"text": "一条", "立场": label, "sample_draw": draw} for label in ("反对", "支持")]
    assert read(rows).targets["立场"].classes == ["支持", "无关", "反对"]
    assert read(rows, classes={"反对": "其他"}).targets["立场"].classes == ["支持", "其他"]
