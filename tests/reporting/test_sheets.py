import json
import random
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


def test_the_sheet_of_a_model_without_folds_is_refused_but_a_new_one_is_not(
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


@pytest.fixture
def export(population):
    """The population before it was labeled."""
    return [{key: record[key] for key in ("id", "time", "text")} for record in population]


CODEBOOK = [
    {"变量": "立场", "类别": "", "定义": "作者对此事的立场"},
    {"变量": "立场", "类别": "支持", "定义": "=赞成"},
    {"变量": "立场", "类别": "反对", "定义": "不赞成"},
]


def stance(text):
    return "反对" if "糟糕" in text else "支持"


def test_a_codebook_and_an_export_make_a_sheet(export, tmp_path):
    records = [*export[:30], export[0], {"id": "x", "text": "转发微博"}]
    drawn = senticli.sample(records, tmp_path / "a.xlsx", codebook=CODEBOOK, lang="zh")
    assert (drawn.drawn, drawn.counts.duplicates, drawn.counts.skipped.total()) == (30, 1, 1)
    workbook = openpyxl.load_workbook(drawn.path)
    assert next(workbook.active.values)[:3] == ("row", "text", "立场")
    assert workbook.active.data_validations.dataValidation[0].formula1 == '"支持,反对"'
    header, *rows = workbook["类别定义"].iter_rows()
    assert [cell.value for cell in header] == list(CODEBOOK[0])
    assert [[cell.value or "" for cell in row] for row in rows] == [
        list(entry.values()) for entry in CODEBOOK
    ]
    assert rows[1][2].data_type == "s"


@pytest.mark.parametrize(("lang", "name"), [("en", "negative"), ("zh", "负面")])
def test_without_labels_or_codebook_a_sheet_asks_for_sentiment(
    export, population, code, tmp_path, lang, name
):
    path = senticli.sample(export, tmp_path / "a.xlsx", target="sentiment", lang=lang).path
    definitions = list(openpyxl.load_workbook(path).worksheets[-1].values)
    assert {row[0] for row in definitions[1:]} == {"sentiment"}
    assert name in [row[1] for row in definitions]
    share = senticli.report(population, checked=code(path), model="weibo").corrected["sentiment"]
    assert share["negative"].low < 0.3 < share["negative"].high


def test_a_sheet_for_other_targets_says_what_to_do(export, population, code, tmp_path):
    path = senticli.sample(export, tmp_path / "a.xlsx", codebook=CODEBOOK).path
    with pytest.raises(SenticliError, match="is for 立场, but the posts are labeled for sentiment"):
        senticli.report(population, checked=code(path, stance))
    clashing = [entry | {"变量": "Text"} for entry in CODEBOOK]
    with pytest.raises(SenticliError, match="own column 'Text'"):
        senticli.sample(export, tmp_path / "b.xlsx", codebook=clashing)


def test_posts_that_a_model_skips_drop_out_of_an_exports_sheet(post, code, tmp_path):
    texts = [f"第{n}条" if n % 3 else f"This is post number {n} of them" for n in range(90)]
    skipped = {"label": None, "pred_skipped": "other language"}
    labeled = [post(text, **({} if n % 3 else skipped)) for n, text in enumerate(texts)]
    path = senticli.sample([{"text": text} for text in texts], tmp_path / "a.xlsx").path
    result = senticli.report(labeled, checked=code(path), model="weibo")
    assert "random sample of 60 posts" in result.methods and not result.notes

    narrow = senticli.sample(labeled, tmp_path / "b.xlsx").path
    with pytest.raises(SenticliError, match="other posts"):
        senticli.report([post(text) for text in texts], checked=code(narrow), model="weibo")


def test_a_sheet_records_its_words(population, code, tmp_path):
    path = senticli.sample(population, tmp_path / "a.xlsx", match="春,夏", exclude="鸟").path
    inside = sum("春" in text and "花" not in text for text in column(code(path), "text"))
    narrower = senticli.report(population, checked=path, match="春", exclude="鸟,花")
    assert f"random sample of {inside} posts" in narrower.methods
    for wider in ({"match": "春,夏"}, {"exclude": "鸟"}, {"match": "春,秋", "exclude": "鸟"}):
        with pytest.raises(SenticliError, match="other posts"):
            senticli.report(population, checked=path, **wider)


def as_format_1(cells):
    for *_, cell in cells.iter_rows(min_row=2):
        draw = json.loads(cell.value)
        kept = ("kind", "targets", "seed", "posts", "labels", "period")
        cell.value = json.dumps({key: draw[key] for key in kept} | {"format": 1})


def without(name):
    return lambda record: {key: value for key, value in record.items() if key != name}


@pytest.fixture
def long_posts(population):
    return [record | {"text": record["text"] * 8} for record in population]


@pytest.mark.parametrize(
    ("as_read_then", "edit"),
    [
        (without("id"), as_format_1),
        (lambda record: without("id")(without("time")(record)), as_format_1),
        (lambda record: record | {"id": record["id"] // 100}, as_format_1),
        (lambda record: record | {"text": record["text"][:61] + "...全文"}, as_format_1),
        (lambda record: record | {"text": "RT @某人: " + record["text"][:40] + "…"}, None),
    ],
)
def test_a_sheet_outlives_a_change_in_how_posts_are_read(
    long_posts, code, tmp_path, as_read_then, edit
):
    then = list(map(as_read_then, long_posts))
    sheet = code(senticli.sample(then, tmp_path / "a.xlsx", n=100).path, edit=edit)
    expected = senticli.report(then, checked=sheet)
    result = senticli.report(long_posts, checked=sheet, model="weibo")
    assert result.kappa == expected.kappa and "found by their texts" in result.notes[-1]


@pytest.mark.parametrize(
    ("then", "now"),
    [
        (slice(1800), slice(None)),  # the export has grown
        (slice(200, None), slice(None)),
        (slice(None), slice(1900)),  # some rows' posts are gone
    ],
)
def test_a_stored_sheet_of_other_posts_is_still_refused(population, code, tmp_path, then, now):
    sheet = senticli.sample(population[then], tmp_path / "a.xlsx").path
    with pytest.raises(SenticliError, match="other posts"):
        senticli.report(population[now], checked=code(sheet, edit=as_format_1), model="weibo")


def test_a_stored_sheet_that_leans_to_some_posts_is_refused(population, code, tmp_path):
    sheet = senticli.sample(
        population[:1000] + population[1000::2], tmp_path / "a.xlsx", n=600
    ).path
    with pytest.raises(SenticliError, match="other posts"):
        senticli.report(population, checked=code(sheet, edit=as_format_1), model="weibo")


def test_a_new_sheet_also_knows_how_many_posts_there_were(population, code, tmp_path):
    sheet = senticli.sample(population[::2], tmp_path / "a.xlsx").path
    with pytest.raises(SenticliError, match="other posts"):
        senticli.report(population, checked=code(sheet), model="weibo")


def test_labels_that_were_edited_after_the_draw_are_refused(labeled_examples, code, tmp_path):
    for ending in ("", ".meta.json"):
        shutil.copy(f"{labeled_examples}{ending}", tmp_path / f"a.jsonl{ending}")
    path = tmp_path / "a.jsonl"
    sheet = code(senticli.sample(path, tmp_path / "a.xlsx", n=20).path)
    path.write_bytes(path.read_bytes().replace(b'"neutral"', b'"positive"'))
    with pytest.raises(SenticliError, match="was edited"):
        senticli.report(path, checked=sheet)


def test_refused_posts_are_drawn_and_corrected_for(post, code, tmp_path):
    """The model is always right, but refuses half of the negative posts."""
    records = [
        post(f"第{n}条糟糕", "negative", id=n) if n % 5 < 2 else post(f"第{n}条", id=n)
        for n in range(2000)
    ]
    for record in records[::5]:
        record |= {"pred_sentiment": None, "pred_skipped": "refused"}
    sheet = code(senticli.sample(records, tmp_path / "a.xlsx", n=400).path)
    assert 50 < sum(int(id) % 5 == 0 for id in column(sheet, "id")) < 110
    result = senticli.report(records, checked=sheet)
    corrected = result.corrected["sentiment"]["negative"]
    assert (
        result.shares["sentiment"]["negative"].share == 0.25 < corrected.low < 0.4 < corrected.high
    )
    assert (result.counts.unanswered, result.kappa["sentiment"]) == (400, 1)
    assert "refused or failed to answer 20.0% of the posts" in result.methods


def test_one_sheet_trains_and_corrects(cli, save, code, tmp_path):
    """The codes are noise, which a model can only learn by heart, and one text has many copies."""
    draw = random.Random(0)
    texts = ["".join(chr(draw.randrange(0x4E00, 0x5E00)) for _ in range(12)) for _ in range(700)]
    truth = {text: draw.choice(["支持", "反对"]) for text in texts} | {"坚决抵制到底": "反对"}
    texts += ["坚决抵制到底"] * 300
    draw.shuffle(texts)
    export = save([{"text": text} for text in texts], "posts.jsonl")
    pd.DataFrame(CODEBOOK).to_excel(tmp_path / "codebook.xlsx", index=False)
    cli("sample", export, "--codebook", "codebook.xlsx", "-n", 150, "--lang", "zh")
    cli("train", code("sheet.xlsx", truth.get), "-o", "mine")
    cli("label", export, "--model", "mine", "-o", "labeled.csv")
    assert (
        cli("eval", "sheet.xlsx", "--model", "mine", "--json").json["targets"]["立场"]["n"] == 150
    )

    result = senticli.report("labeled.csv", checked="sheet.xlsx")
    singles = sum(text != "坚决抵制到底" for text in column("sheet.xlsx", "text"))
    assert f"so {singles} coded posts were compared" in result.methods
    assert result.kappa["立场"] < 0.5
    share = result.corrected["立场"]["反对"]
    assert share.low < sum(truth[text] == "反对" for text in texts) / 1000 < share.high


def test_an_llms_codebook_reaches_the_sheet_and_the_methods(
    labeled_examples, code, tmp_path, monkeypatch
):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    meta = json.loads(labeled_examples.with_suffix(".jsonl.meta.json").read_bytes())
    rows = [["sentiment", name, f"算作{name}的"] for name in ("negative", "neutral", "positive")]
    meta["model"] |= {"name": "llm:some", "codebook": rows}
    path = shutil.copy(labeled_examples, tmp_path / "a.jsonl")
    (tmp_path / "a.jsonl.meta.json").write_text(json.dumps(meta))
    sheet = code(senticli.sample(path, tmp_path / "a.xlsx", n=20).path)
    assert list(openpyxl.load_workbook(sheet)["Definitions"].values)[1:] == list(map(tuple, rows))
    methods = senticli.report(path, checked=sheet, model="llm:some").methods
    assert "“llm:some”" in methods and "neutral (“算作neutral的”)" in methods
