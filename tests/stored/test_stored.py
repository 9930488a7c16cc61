"""What users stored with an earlier release. Each folder's files were made by that release.

The posts are synthetic, and the sheet's codes are their planted labels.
"""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

import senticli
from senticli.errors import SenticliError
from senticli.model.coder import Coding
from senticli.model.kept_answers import KeptAnswers

FORMAT_1, FORMAT_2, FORMAT_3 = (Path(__file__).with_name(f"format-{n}") for n in (1, 2, 3))


@pytest.mark.parametrize(
    ("folder", "tolerance"), [(FORMAT_1, 2e-4), (FORMAT_2, 0.02), (FORMAT_3, 2e-4)]
)
def test_a_model_gives_the_same_predictions(folder, tolerance):
    stored = json.loads((folder / "model.json").read_text("utf-8"))
    predictions = senticli.load(folder / "model").predict(probabilities=True, **stored["posts"])
    assert predictions == [pytest.approx(row, abs=tolerance) for row in stored["predictions"]]


@pytest.mark.parametrize("model", [None, "weibo"])
def test_labels_of_earlier_weights_give_the_same_corrected_report(model):
    expected = json.loads((FORMAT_1 / "report.json").read_text("utf-8"))
    labeled, sheet = FORMAT_1 / "posts.labeled.csv", FORMAT_1 / "sheet.xlsx"
    report = senticli.report(labeled, checked=sheet, model=model)
    assert report.counts.counted == expected["counted"]
    assert report.kappa == pytest.approx(expected["kappa"])
    for name, share in report.corrected["sentiment"].items():
        stored = expected["corrected"][name]
        assert share.share == pytest.approx(stored["share"])
        # That release treated posts as independent. Intervals by author are a little wider.
        assert 0 <= stored["low"] - share.low < 0.03 and 0 <= share.high - stored["high"] < 0.03


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2])
def test_a_sheet_is_still_labeled_data(folder):
    assert senticli.evaluate(folder / "sheet.xlsx")["targets"]["sentiment"]["n"] == 20


def test_update_with_other_weights_stops_unless_forced(cli, tmp_path):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    output = tmp_path / "posts.labeled.csv"
    before = output.read_bytes()
    update = ("label", "posts.jsonl", "-o", output.name, "--update")
    assert "other weights of 'weibo'" in cli(*update, status=1).err
    assert output.read_bytes() == before
    cli(*update, "--force")
    assert output.read_bytes() != before


def test_a_sheet_outlives_another_reading_of_its_posts():
    expected = json.loads((FORMAT_1 / "report.json").read_text("utf-8"))
    labeled, sheet = FORMAT_1 / "posts.labeled.csv", FORMAT_1 / "sheet.xlsx"
    report = senticli.report(labeled, checked=sheet, map={"id": ""})
    assert report.kappa == pytest.approx(expected["kappa"])
    assert "found by their texts" in report.notes[-1]


def test_a_sheet_of_format_2_keeps_its_words():
    labeled, sheet = FORMAT_1 / "posts.labeled.csv", FORMAT_2 / "sheet.xlsx"
    report = senticli.report(labeled, checked=sheet, exclude="围观")
    assert report.kappa == pytest.approx({"sentiment": 5 / 14})
    with pytest.raises(SenticliError, match="other posts"):
        senticli.report(labeled, checked=sheet)


def test_kept_answers_are_found_again(tmp_path):
    shutil.copy(FORMAT_2 / "senticli.answers", tmp_path)
    with closing(KeptAnswers(tmp_path, "synthetic coder")) as kept:
        found = kept.find(["支持这个方案", "被拒答的帖子", "新的帖子"])
    assert found == {
        "支持这个方案": Coding({"stance": "support"}, {"stance": 0.75}),
        "被拒答的帖子": Coding(refused=True),
    }
