import json
import zipfile
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import senticli
from senticli.errors import SenticliError, UsageError
from senticli.posts import Posts
from senticli.reporting.labeled.duplicates import Duplicates, FirstAuthors, identities
from senticli.reporting.labeled.hashes import quick_keys
from senticli.reporting.labeled.packing import PackedPosts

NOON = "2025-03-01 12:00"


@pytest.mark.parametrize(
    ("one", "other", "duplicates"),
    [
        ({"id": 1}, {"id": "1", "user": "b"}, 1),
        ({"id": 1}, {"id": 2}, 0),
        ({"id": 1, "user": "a"}, {"id": 1, "user": "b"}, 0),
        ({"id": "7.4E+18"}, {"id": "7.4E+18"}, 0),
        ({"id": "4.99E+15"}, {"id": "4.99E+15", "text": "另一条"}, 0),
        ({"user": "a", "time": NOON}, {"user": "a", "time": "2025/3/1 12:00"}, 1),
        ({"user": "a", "time": NOON}, {"user": "b", "time": NOON}, 0),
        ({"user": "a", "time": NOON}, {"user": "a", "time": "2025-03-01 12:01"}, 0),
        ({"time": NOON}, {"time": NOON}, 1),
        ({"time": "2025-03-01"}, {"time": "2025-03-01"}, 0),
        ({}, {}, 0),
    ],
)
def test_what_a_duplicate_is(post, one, other, duplicates):
    counts = senticli.report([post(**one), post(**other)]).counts
    assert (counts.read, counts.duplicates, counts.counted) == (2, duplicates, 2 - duplicates)


@pytest.mark.parametrize(
    ("dedupe", "counted"), [("auto", 4), ("none", 5), ("text", 2), ("id", 4), ("author，text", 3)]
)
def test_dedupe_names_the_fields(post, dedupe, counted):
    records = [post(id=1, user="a"), post(id=1, user="a"), post(id=2, user="a")]
    records += [post(user="b"), post("别的", user="b")]
    assert senticli.report(records, dedupe=dedupe).counts.counted == counted


@pytest.mark.parametrize("room", [5, 100])
@given(st.lists(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 3)), max_size=12)))
def test_first_authors_are_a_dict_in_memory_and_on_disk(room, batches):
    seen, model = FirstAuthors(), {}
    with patch("senticli.reporting.labeled.duplicates._LONGEST_RUN", room):
        for records in batches:
            right = [(key not in model, model.setdefault(key, author)) for key, author in records]
            keys, authors = np.array(records, np.uint64).reshape(-1, 2).T
            assert list(zip(*seen.add(keys, authors), strict=True)) == right


def test_every_record_is_accounted_for(post, save, tables):
    first = save([post(id=1, time=NOON), post("", None, id=2), post(id=3)], "a.jsonl")
    second = save([post(id=1, time=NOON), post(id=4, time="2025-02-01")], "b.jsonl")
    second.write_text(second.read_text() + "{broken\n")
    assert dict(tables([first, second], since="2025-03-01")["Records"][1:]) == {
        "Read": 5,
        "Dropped as duplicates": 1,
        "Skipped by the model": 1,
        "of which empty": 1,
        "Outside the chosen period": 1,
        "Without a time to place in the period": 1,
        "Counted in this report": 1,
        "Lines that were no record, not among those read": 1,
    }


def test_until_includes_its_whole_day_in_the_posts_zone(post):
    times = ["2025-03-01 00:00", "2025-03-01 23:59", "2025-03-01", "2025-03-01T16:00:00Z"]
    records = [post(id=number, time=time) for number, time in enumerate(times)]
    day = {"since": "2025-03-01", "until": "2025-03-01"}
    assert senticli.report(records, **day).counts.counted == 3
    assert senticli.report(records, **day, timezone="UTC").counts.counted == 4


def test_a_repeated_header_is_no_post_and_a_repeated_post_is_a_duplicate(cli, tmp_path):
    header = "微博id,微博正文\n"
    (tmp_path / "a.csv").write_text(f"{header}Ab1,好吃\n{header}Ab1,好吃\nAb2,难吃\n", "utf-8")
    cli("label", "a.csv")
    assert "Counted 2 of 3 records (duplicates: 1)" in cli("report", ".").err


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet"])
def test_every_format_gives_the_same_report(examples, labeled_examples, tmp_path, name):
    senticli.label(examples / "labeled.jsonl", tmp_path / name, workers=1)
    assert senticli.report(tmp_path / name).html == senticli.report(labeled_examples).html


def test_a_csv_cell_that_was_kept_from_being_a_formula_reads_as_it_was(save, tmp_path):
    path = save([{"id": 1, "text": "@小林 太好了"}], "a.jsonl")
    outputs = [senticli.label(path, tmp_path / name).output for name in ("b.csv", "b.jsonl")]
    assert senticli.report(outputs).counts.duplicates == 1


def test_a_dataframe_gives_the_same_shares(examples, labeled_examples):
    frame = senticli.label(pd.read_json(examples / "labeled.jsonl", lines=True), workers=1)
    assert senticli.report(frame, model="weibo").shares == senticli.report(labeled_examples).shares


def test_it_reads_as_label_did_from_any_folder(cli, save, tmp_path, monkeypatch, tables):
    save([{"说": "太好了", "谁": 7, "time": "2025-03-01T23:00:00Z"}], "a.jsonl")
    (tmp_path / "people.csv").write_text("user_id,gender,level\n7,f,gold\n")
    reading = ("--text-column", "说", "--map", "author=谁", "--users", "people.csv")
    cli("label", "a.jsonl", "-o", "b.csv", *reading, "--prefix", "m_", "--timezone", "UTC")
    monkeypatch.chdir(tmp_path.parent)
    found = tables(tmp_path / "b.csv", by="level", step="day")
    assert found["Sentiment by Gender"][1][:2] == ("female", 1)
    assert found["Sentiment by level"][1][:2] == ("gold", 1)
    assert found["Sentiment by Day"][1][:2] == ("2025-03-01", 1)


def test_authors_are_joined_after_a_change_of_name_or_format(save, tmp_path, tables):
    (tmp_path / "users.csv").write_text("用户id,性别\n1234567890,女\n", "utf-8")
    (tmp_path / "1234567890.csv").write_text("id,bid,正文\n1,a,太好了\n", "utf-8")
    save([{"content": "太好了", "user": {"_id": "1234567890"}}], "nested.jsonl")
    for name in ("1234567890.csv", "nested.jsonl"):
        output = tmp_path / "out.xlsx"
        senticli.label(tmp_path / name, output, users=tmp_path / "users.csv", force=True)
        assert tables(output)["Sentiment by Gender"][1][:2] == ("female", 1)


def test_without_the_meta_file_the_columns_say_enough():
    rows = [("甲", "支持"), ("乙", "反对"), ("丙", " 支持")]
    records = [
        {"text": text, "x_stance": name, "x_stance_confidence": 1, "x_skipped": None}
        for text, name in rows
    ]
    shares = senticli.report(records).shares["stance"]
    assert {name: round(share.share, 2) for name, share in shares.items()} == {
        "支持": 0.67,
        "反对": 0.33,
    }


def test_the_breakdown_by_an_attribute_that_the_model_used_says_so(labeled_examples, tmp_path):
    meta = json.loads(labeled_examples.with_suffix(".jsonl.meta.json").read_bytes())
    meta["model"] |= {"attributes": ["age"], "path": "/home/li/mine", "name": "/home/li/mine"}
    (tmp_path / "a.jsonl").write_bytes(labeled_examples.read_bytes())
    (tmp_path / "a.jsonl.meta.json").write_text(json.dumps(meta))
    html = senticli.report(tmp_path / "a.jsonl").html
    assert html.count("The model used this attribute") == 1
    assert "The model used this attribute (age)" in html.split("<h3>Age</h3>")[1][:100]
    assert "“mine”" in html and "/home/li" not in html


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"since": "yesterday"}, "--since takes a date"),
        ({"since": "2025-03-02", "until": "2025-03-01"}, "later than"),
        ({"match": " ，"}, "--match takes words"),
        ({"dedupe": "txet"}, "Did you mean 'text'"),
        ({"by": "provnce"}, "Did you mean 'province'"),
        ({"by": "day,age,gender"}, "a column or a pair"),
        ({"step": "daily"}, "no step 'daily'"),
        ({"step": "hour"}, "no time of day"),
        ({"lang": "cn"}, "no language"),
        ({"output": "report.csv"}, "ends in .html"),
    ],
)
def test_wrong_usage(post, options, message):
    with pytest.raises(UsageError, match=message):
        senticli.report([post(time="2025-03-01")], **options)


def test_nothing_to_report(post, save):
    with pytest.raises(SenticliError, match="Run `senticli label`"):
        senticli.report([{"text": "好", "sentiment": "positive"}])
    with pytest.raises(SenticliError, match="skipped them all"):
        senticli.report([post("", None)])
    with pytest.raises(SenticliError, match="No post lies in that period"):
        senticli.report([post(time=NOON)], until="2020-01-01")
    with pytest.raises(SenticliError, match="leave none of the 1 posts"):
        senticli.report([post()], match="涨价")
    with pytest.raises(SenticliError, match="holds no posts"):
        senticli.report(save([]))
    other = {"text": "好", "pred_stance": "a", "pred_stance_confidence": 1}
    with pytest.raises(SenticliError, match="one model"):
        senticli.report([save([post()], "a.jsonl"), save([other], "b.jsonl")])


def test_an_output_is_replaced_only_by_force_and_an_input_never(cli, population, save, code):
    path = save(population)
    cli("sample", path, "-o", "sheet.xlsx")
    assert "--force" in cli("sample", path, "-o", "sheet.xlsx", status=1).err
    checked = ("report", path, "--checked", code("sheet.xlsx"))
    assert "an input" in cli(*checked, "--tables", "sheet.xlsx", "--force", status=1).err
    assert "Corrected" in cli(*checked).out
    assert "--force" in cli(*checked, status=1).err
    cli(*checked, "--force")


@pytest.mark.parametrize("for_sheet", [False, True])
@given(st.lists(st.tuples(st.sampled_from("12"), st.sampled_from([None, "a", "b"])), min_size=1))
def test_posts_by_different_authors_are_never_duplicates(for_sheet, records):
    seen, expected = {}, []
    for id, author in records:
        earlier = seen.setdefault(id, [])
        is_new = not earlier or (author and None not in earlier and author not in earlier)
        expected.append(bool(is_new))
        if is_new:
            earlier.append(author)
    duplicates, keys, firsts = Duplicates(), [], []
    for start in range(0, len(records), 3):
        ids, authors = map(list, zip(*records[start : start + 3], strict=True))
        posts = Posts(["支持"] * len(ids), {}, ids, authors)
        found, first = duplicates.identify(
            identities(posts, None, for_sheet), PackedPosts.of(posts), start
        )
        keys += found[first].tolist()
        firsts += first.tolist()
    assert firsts == expected
    assert len(set(keys)) == len(keys)


def test_quick_keys_tell_like_posts_apart():
    numbers = list(map(str, range(200_000)))
    same = ["同一条"] * len(numbers)
    keys = [quick_keys(numbers, same), quick_keys(same, numbers), quick_keys(numbers, numbers)]
    assert len(np.unique(keys)) == 3 * len(numbers)
    assert quick_keys(["1", "长" * 999], ["a", ""])[0] == quick_keys(["1"], ["a"])[0]


def test_spaces_around_the_names_of_columns_change_nothing(post, tmp_path):
    path = tmp_path / "posts.csv"
    pd.DataFrame([post(), post("", None)]).rename(columns=" {} ".format).to_csv(path, index=False)
    result = senticli.report(path)
    assert (list(result.shares), result.counts.skipped) == (["sentiment"], {"empty": 1})


def test_a_rounded_id_is_no_id(post):
    records = [post(id="7.4E+18", time=f"2025-03-01 12:0{minute}") for minute in (0, 1, 1)]
    assert senticli.report(records).counts.counted == 2
    assert senticli.report(records, dedupe="id").counts.counted == 3


@pytest.mark.parametrize(
    ("options", "counted"),
    [
        ({"match": "涨价"}, 2),
        ({"match": "涨价，iphone"}, 3),
        ({"match": ["涨价"], "exclude": "抽奖"}, 1),
        ({"exclude": "(", "since": "2025-03-02"}, 2),
    ],
)
def test_words_select_posts(post, options, counted, tmp_path):
    texts = ["又涨价了", "涨价抽奖", "新iPhone", "好(真的)"]
    records = [post(text, time=f"2025-03-0{day}") for day, text in enumerate(texts, 1)]
    result = senticli.report(records, **options)
    counts = result.counts
    assert (counts.counted, counts.unmatched + counts.outside) == (counted, 4 - counted)
    assert f"That left {counted}." in result.methods and "contain any of: “" in result.methods
    assert senticli.sample(records, tmp_path / "a.xlsx", **options).counts == counts


@pytest.fixture
def folder(cli, tmp_path):
    """Three exports without ids, of which `label` has reached the first."""
    (tmp_path / "crawl/deep").mkdir(parents=True)
    for name in ("a.csv", "b.csv", "deep/a.csv"):
        (tmp_path / "crawl" / name).write_text(f"正文\n太好了\n太好了\n难吃{name}\n", "utf-8")
    cli("label", "crawl/a.csv")
    return tmp_path / "crawl"


def test_a_folder_with_unlabeled_exports_is_refused(cli, folder):
    with zipfile.ZipFile(folder / "c.zip", "w") as archive:
        archive.writestr("c.csv", "正文\n真不错\n")  # which `label` leaves out beside other files
    error = cli("report", folder, status=1).err
    assert "not labeled (2): b.csv, deep" in error
    cli("label", "crawl")
    assert senticli.report(folder).counts.counted == 9


def test_a_merged_output_covers_its_inputs_and_our_own_files_are_no_exports(cli, folder):
    cli("label", "crawl", "-o", "crawl/all.csv")
    (folder / "codebook.csv").write_text(
        "target,class,definition\nx,a,这是很长的一句定义\n", "utf-8"
    )
    (folder / "mine.teacher.labeled.csv").write_text("text,pred_x\n好,a\n", "utf-8")
    senticli.sample(folder, folder / "sheet.xlsx")
    senticli.report(folder, tables=folder / "tables.xlsx")
    counts = senticli.report(folder.rename(folder.with_name("moved"))).counts
    assert (counts.counted, counts.duplicates) == (9, 3)


def test_one_input_labeled_twice_counts_once(cli, folder):
    cli("label", "crawl/a.csv", "-o", "a.xlsx")
    result = senticli.report([folder / "a.labeled.csv", "a.xlsx"])
    assert (result.counts.counted, result.counts.duplicates) == (3, 3)
    assert "labeled twice" in result.notes[0]


@pytest.mark.parametrize(
    ("edit", "edited"),
    [
        (lambda lines: [lines[0], *lines[:0:-1]], False),
        (lambda lines: lines[:-1], True),
        (lambda lines: [line.replace("positive", "negative") for line in lines], True),
    ],
)
def test_the_page_says_when_labels_were_edited(folder, edit, edited):
    path = folder / "a.labeled.csv"
    path.write_text("\n".join(edit(path.read_text("utf-8").splitlines())), "utf-8")
    result = senticli.report(path)
    assert result.counts.edited == (["a.labeled.csv"] if edited else [])
    assert ("was edited" in result.methods) == ("was edited" in result.html) == edited
