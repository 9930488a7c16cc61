import json
import shutil
import subprocess

import openpyxl
import pandas as pd
import pytest

import senticli
from senticli.errors import SenticliError


@pytest.fixture
def sheet(population, tmp_path):
    return senticli.sample(population, tmp_path / "sheet.xlsx").path


def column(path, name):
    return pd.read_excel(path, dtype=str, engine="openpyxl")[name].tolist()


def test_a_sheet_has_drop_downs_and_no_predictions(labeled_examples, tmp_path):
    path = senticli.sample(labeled_examples, tmp_path / "sheet.xlsx", n=40).path
    sheet = openpyxl.load_workbook(path).active
    header, *rows = sheet.values
    assert header[:4] == ("row", "text", "sentiment", "emotion")
    assert len(rows) == 40 and {row[2:4] for row in rows} == {(None, None)}
    assert not [name for name in header if "pred" in name or "confidence" in name]
    lists = {str(rule.sqref): rule.formula1 for rule in sheet.data_validations.dataValidation}
    assert lists["C2:C41"] == '"negative,neutral,positive"'


def test_classes_that_a_plain_list_cannot_hold(post, tmp_path):
    path = senticli.sample([post("=1+1", "yes, but"), post(label="no")], tmp_path / "a.xlsx").path
    workbook = openpyxl.load_workbook(path)
    name, cells = workbook.active.data_validations.dataValidation[0].formula1.split("!")
    listed = workbook[name.strip("'")][cells.replace("$", "")]
    assert [cell.value for (cell,) in listed] == ["no", "yes, but"]
    assert {cell.data_type for cell in workbook.active["B"]} == {"s"}


def test_it_draws_from_exactly_the_posts_that_a_report_counts(population, post, tmp_path):
    records = [*population, *population[:500], post("", None, id="x", time="2025-03-20")]
    drawn = senticli.sample(records, tmp_path / "a.xlsx", n=5000, since="2025-03-19")
    expected = [str(record["id"]) for record in population if record["time"] >= "2025-03-19"]
    assert sorted(column(drawn.path, "id")) == sorted(expected) != column(drawn.path, "id")
    assert drawn.counts == senticli.report(records, since="2025-03-19").counts


def test_the_draw_is_seeded_and_even(post, save, tmp_path):
    path = save([post(id=number) for number in range(30_000)])  # several blocks
    ids = [
        column(senticli.sample(path, tmp_path / "a.xlsx", seed=seed, force=True).path, "id")
        for seed in (0, 0, 1)
    ]
    assert ids[0] == ids[1] != ids[2]
    assert 13_000 < sum(map(int, ids[0])) / 300 < 17_000


def test_a_coded_sheet_corrects_the_shares(population, sheet, code, tables):
    result = senticli.report(population, checked=code(sheet))
    raw, corrected = (
        shares["sentiment"]["negative"] for shares in (result.shares, result.corrected)
    )
    assert raw.high < corrected.low < 0.3 < corrected.high
    assert sum(share.share for share in result.corrected["sentiment"].values()) == pytest.approx(1)

    from sklearn.metrics import cohen_kappa_score

    guesses = [population[int(number)]["pred_sentiment"] for number in column(sheet, "id")]
    kappa = cohen_kappa_score(column(sheet, "sentiment"), guesses)
    assert result.kappa["sentiment"] == pytest.approx(kappa)
    _, negative, positive = tables(population, checked=sheet)["Sentiment: coder against model"]
    assert (negative[1], positive[1]) == (guesses.count("negative"), 0)


def test_spelling_order_and_format_change_nothing(population, sheet, code, tmp_path):
    expected = senticli.report(population, checked=code(sheet)).corrected
    frame = pd.read_excel(sheet, engine="openpyxl").sort_values("text")
    frame["sentiment"] = frame["sentiment"].map({"negative": " Negative　", "positive": "正面"})
    frame.to_csv(tmp_path / "sheet.csv", index=False, encoding="gb18030")
    for checked in (frame, tmp_path / "sheet.csv"):
        assert senticli.report(population[::-1], checked=checked).corrected == expected


def test_a_coder_may_stop_early(population, sheet, code):
    code(sheet, edit=lambda cells: [cells.cell(row, 3, " ") for row in range(122, 302)])
    assert "random sample of 120 posts" in senticli.report(population, checked=sheet).methods


def test_a_sheet_serves_a_shorter_period(population, sheet, code):
    inside = sum(time >= "2025-03-11" for time in column(code(sheet), "time"))
    result = senticli.report(population, checked=sheet, since="2025-03-11")
    assert f"random sample of {inside} posts" in result.methods


def swap_texts(cells):
    cells["B2"], cells["B3"] = cells["B3"].value, cells["B2"].value


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda cells: cells.cell(8, 3, ""), r"skipped before its last coded one .*row 7\)"),
        (lambda cells: cells.delete_rows(8), r"skipped before its last coded one .*row 7\)"),
        (lambda cells: cells.append([cell.value for cell in cells[2]]), "added or copied"),
        (lambda cells: cells.cell(8, 3, "unsure"), "Row 7 .* 'unsure'"),
        (lambda cells: cells.delete_cols(4, 20), "drawn at random"),
        (lambda cells: [cells.cell(row, 3, "") for row in range(2, 302)], "no codes"),
        (swap_texts, "Row 1 .* no longer holds"),
    ],
)
def test_a_spoiled_sheet_is_refused(population, sheet, code, edit, message):
    with pytest.raises(SenticliError, match=message):
        senticli.report(population, checked=code(sheet, edit=edit))


@pytest.mark.parametrize(
    ("posts", "options", "message"),
    [
        (2000, {"since": "2025-03-11"}, "other posts"),
        (1000, {}, "other posts"),
    ],
)
def test_a_sheet_that_is_no_random_sample_of_these_posts_is_refused(
    population, tmp_path, code, posts, options, message
):
    sheet = senticli.sample(population[:posts], tmp_path / "a.xlsx", **options).path
    with pytest.raises(SenticliError, match=message):
        senticli.report(population, checked=code(sheet))


def test_new_labels_from_an_unknown_model_are_refused(population, sheet, code):
    population[0]["pred_sentiment"] = "negative"
    with pytest.raises(SenticliError, match="--model"):
        senticli.report(population, checked=code(sheet))


@pytest.fixture
def truth(examples):
    records = map(json.loads, (examples / "labeled.jsonl").read_bytes().splitlines())
    return {record["text"]: record["label"] for record in records}


def test_the_sheet_that_a_model_trained_on_is_refused_but_a_new_one_is_not(
    cli, examples, labeled_examples, code, truth
):
    cli("sample", labeled_examples, "-n", 200, "-o", "first.xlsx")
    cli("train", code("first.xlsx", truth.get), "-o", "mine", "--attrs", "none", "--epochs", 1)
    cli("label", examples / "labeled.jsonl", "-o", "again.jsonl", "--model", "mine")
    assert "trained on 200" in cli("report", "again.jsonl", "--checked", "first.xlsx", status=1).err

    cli("sample", labeled_examples, "-n", 450, "-o", "longer.xlsx")
    longer = code("longer.xlsx", truth.get)
    assert "trained on 200" in cli("report", "again.jsonl", "--checked", longer, status=1).err

    cli("sample", "again.jsonl", "-n", 200, "-o", "new.xlsx")
    assert set(column("new.xlsx", "text")) & set(column("first.xlsx", "text"))
    cli("report", "again.jsonl", "--checked", code("new.xlsx", truth.get))


def test_two_coders_sheets_go_into_eval(cli, labeled_examples, code, truth):
    cli("sample", labeled_examples, "-n", 60, "-o", "a.xlsx", "--lang", "zh")
    shutil.copy("a.xlsx", "b.xlsx")
    chinese = {"negative": "负面", "neutral": "中性", "positive": "正面"}
    code("a.xlsx", lambda text: chinese[truth[text]], lambda cells: cells.cell(5, 3, ""))
    assert cli("eval", "a.xlsx", "--json").json["targets"]["sentiment"]["n"] == 59
    assert "kappa" in cli("eval", "a.xlsx", code("b.xlsx", truth.get)).out.lower()


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice on PATH")
def test_a_sheet_saved_by_libreoffice(cli, labeled_examples, code, truth, tmp_path):
    cli("sample", labeled_examples, "-n", 60, "-o", "a.xlsx")
    expected = senticli.report(labeled_examples, checked=code("a.xlsx", truth.get)).corrected
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", "saved", "a.xlsx"]
    subprocess.run(["soffice", profile, *convert], check=True, capture_output=True)
    assert senticli.report(labeled_examples, checked="saved/a.xlsx").corrected == expected
    assert cli("eval", "saved/a.xlsx", "--json").json == cli("eval", "a.xlsx", "--json").json


def test_awkward_texts_survive_the_sheet(post, tmp_path, code):
    texts = ["甲\r\n乙\x07丙", "_x000D_丁", "=1+1", "666", "<r>戊</r>", " 己\ud83d", "庚" * 40_000]
    records = [post(text, ["positive", "negative"][len(text) % 2]) for text in texts]
    sheet = code(senticli.sample(records, tmp_path / "a.xlsx").path)
    assert senticli.report(records, checked=sheet).corrected["sentiment"]["positive"].share == 1
