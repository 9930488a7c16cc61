import codecs
import gzip
import json
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import senticli
from senticli.formats import parquet
from senticli.formats.xlsx_writer import XlsxWriter

OUTPUTS = ["jsonl", "csv", "tsv", "xlsx", "parquet", "jsonl.gz", "csv.gz"]

PIECES = [*'好a1 ,"\n\r\t=-@\\;😀', "\r\n", "<r>", "</r>", "_x0041_", "NA", "007", "\x01", "\u2028"]
CELLS = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
VALUES = st.one_of(
    *(
        CELLS,
        st.none(),
        st.booleans(),
        st.integers(),
        st.floats(allow_nan=False, allow_infinity=False),
    ),
    *(st.lists(CELLS, max_size=2), st.dictionaries(CELLS, st.integers(), max_size=2)),
)


def own(row):
    return {key: value for key, value in row.items() if not key.startswith("pred_")}


def save(path, rows, write):
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
    elif path.suffix == ".xlsx":
        import xlsxwriter

        with xlsxwriter.Workbook(path) as workbook:
            sheet, plain = workbook.add_worksheet(), workbook.add_format()
            for number, row in enumerate([rows[0], *(row.values() for row in rows)]):
                for column, cell in enumerate(row):
                    if cell.startswith("<r>"):
                        sheet.write_rich_string(number, column, cell[:1], plain, cell[1:])
                    else:
                        sheet.write_string(number, column, cell)
    else:
        write(path, rows)
    return path


@pytest.mark.parametrize("source", ["jsonl", "json", "csv", "xlsx", "parquet"])
@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(cells=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=50))
def test_any_table_comes_out_whole_in_any_format(source, cells, write, read, small_blocks):
    rows = [{"id": f"p{n}", "text": a, "note": b} for n, (a, b) in enumerate(cells)]
    with tempfile.TemporaryDirectory() as folder:
        path, labels = save(Path(folder, f"in.{source}"), rows, write), set()
        for suffix in OUTPUTS[:5]:
            done = senticli.label(path, Path(folder, f"o.{suffix}"), model="weibo-fast", workers=1)
            found, changed = read(done.output, "\t" if suffix == "tsv" else ","), 0
            for row, result in zip(rows, map(own, found), strict=True):
                assert list(result) == list(row)
                for key, cell in row.items():
                    changed += (result[key] or "") != cell
                    assert (result[key] or "") in (cell, f"'{cell}")
            assert changed == done.counts.events["neutralized cells"]
            assert not changed or (source != "csv" and suffix in ("csv", "tsv"))
            labels.add(tuple(row["pred_emotion"] or None for row in found))
        assert len(labels) == 1


def is_same(value, cell):
    """Whether a table's cell holds a JSON value: as it is, or spelled out where it can't be."""
    if value is None or isinstance(value, str):
        return (cell or "") in (value or "", f"'{value}")
    return (json.loads(cell) if isinstance(cell, str) else cell) == value


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(extras=st.lists(st.dictionaries(st.sampled_from("abc"), VALUES), min_size=1, max_size=50))
def test_json_values_and_late_keys_survive_a_table(extras, write, read, small_blocks):
    rows = [{"text": "好", **extra} for extra in extras]
    with tempfile.TemporaryDirectory() as folder:
        path = write(Path(folder, "in.jsonl"), rows)
        for suffix in ("csv", "xlsx", "parquet"):
            done = senticli.label(path, Path(folder, f"o.{suffix}"), model="weibo-fast", workers=1)
            for row, result in zip(rows, read(done.output), strict=True):
                assert row.keys() <= result.keys()
                assert all(is_same(row.get(key), cell) for key, cell in own(result).items())
                assert list(result)[-1] == "pred_skipped"


def test_a_parquet_column_whose_type_changes_late_loses_nothing(label, write, read, small_blocks):
    first, last = {"a": 1, "b": 2**60 + 1, "c": 1}, {"a": 0.5, "b": 0.5, "c": "1万"}
    write("a.jsonl", [{"text": "好", **first}] * 50 + [{"text": "好", **last}] * 50)
    label("a.jsonl", "-o", "a.parquet", "--workers", 1)
    rows = read("a.parquet")
    assert own(rows[0]) == {"text": "好", "a": 1.0, "b": str(2**60 + 1), "c": "1"}
    assert own(rows[-1]) == {"text": "好", "a": 0.5, "b": "0.5", "c": "1万"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_any_encoding_gives_the_csv_that_excel_opens(label, encoding):
    Path("a.csv").write_bytes("正文\n天气真好\n".encode(encoding))
    Path("b.csv").write_bytes("正文\r\n天气真好".encode())
    label("a.csv", "b.csv")
    assert Path("a.labeled.csv").read_bytes() == Path("b.labeled.csv").read_bytes()
    assert Path("a.labeled.csv").read_bytes().startswith(codecs.BOM_UTF8 + "正文,".encode())


def test_csv_to_csv_leaves_the_users_cells_and_header_as_they_came(label):
    lines = [b"id;text;;x;x", b'4988001122334457\t;"=1+1";;\xff;4.99E+15']
    Path("a.csv").write_bytes(b"\n".join(lines))
    label("a.csv", "--encoding", "utf-8")
    header, row = Path("a.labeled.csv").read_bytes().removeprefix(codecs.BOM_UTF8).splitlines()
    assert header.startswith(lines[0] + b";pred_sentiment;")
    assert row.startswith(lines[1] + b";")


def test_undecodable_bytes_in_a_converted_file_are_counted(label, read):
    Path("a.csv").write_bytes("id,正文\n1,真好".encode() + b"\xff\n")
    assert "U+FFFD: 1" in label("a.csv", "-o", "a.jsonl", "--encoding", "utf-8").err
    assert read("a.jsonl")[0]["正文"] == "真好\ufffd"


def test_ragged_rows_lose_no_cell_and_keep_predictions_in_place(label, read, small_blocks):
    rows = ["2,不错,,杭州,2025-05-01,iPhone,3"] * 60 + [
        "3,还行",
        "1,真好,,,杭州,2025-05-01,iPhone,3",
    ]
    Path("a.csv").write_text("\n".join(["id,正文,视频url,位置,日期,工具,点赞数", *rows]), "utf-8")
    assert "cells than the header" in label("a.csv", "--workers", 1).err
    *_, short, long = found = read("a.labeled.csv")
    assert {row["pred_sentiment"] for row in found} <= {"negative", "neutral", "positive"}
    assert list(own(long).values()) == rows[-1].split(",")
    assert list(own(short).values()) == ["3", "还行", *[""] * 6]


def test_formulas_are_neutralized_in_a_csv_that_is_made_from_another_format(label, write, read):
    write("a.jsonl", [{"text": "=cmd|' /C calc'!A0", "=key": "@小林", "n": -1, "m": "-1"}])
    label("a.jsonl", "-o", "a.csv")
    assert own(read("a.csv")[0]) == {
        **{"text": "'=cmd|' /C calc'!A0", "'=key": "'@小林", "n": "-1", "m": "-1"}
    }


def test_in_xlsx_texts_and_long_ids_are_strings(label, write):
    record = {"text": "=1+1", "id": 4988001122334457, "url": "http://t.cn/x", "n": 3, "s": "007"}
    write("a.jsonl", [record])
    label("a.jsonl", "-o", "a.xlsx")
    cells = openpyxl.load_workbook("a.xlsx").active[2][:5]
    assert [cell.value for cell in cells] == ["=1+1", "4988001122334457", "http://t.cn/x", 3, "007"]
    assert "".join(cell.data_type for cell in cells) == "sssns"
    assert not any(cell.hyperlink for cell in cells)


def test_workbooks_and_parquet_files_keep_their_types(label, read):
    row = {"text": "好", "at": datetime(2020, 6, 4, 23, 57), "on": date(2020, 6, 4), "ok": True}
    workbook = openpyxl.Workbook()
    workbook.active.append(list(row))
    workbook.active.append(list(row.values()))
    workbook.save("a.xlsx")
    table = pa.Table.from_pylist([row | {"user": {"id": 2**62}, "price": Decimal("1.10")}])
    pq.write_table(table, "b.parquet")
    label("a.xlsx", "b.parquet")
    assert own(read("a.labeled.xlsx")[0]) == row
    assert pq.read_table("b.labeled.parquet").select(table.column_names).equals(table)


def test_what_a_sheet_cannot_hold_is_refused(label, write, posts, monkeypatch):
    write("a.jsonl", [{"text": "😀" * 16_384}])
    assert "32,767" in label("a.jsonl", "-o", "a.xlsx", status=1).err
    monkeypatch.setattr(XlsxWriter, "most_records", 9)
    monkeypatch.setattr(XlsxWriter, "encode", None)  # the count comes before any labeling
    write("a.jsonl", posts(10))
    assert "more than 9 records" in label("a.jsonl", "-o", "a.xlsx", status=1).err
    assert [path.name for path in Path().iterdir()] == ["a.jsonl"]


@pytest.mark.parametrize("suffix", OUTPUTS)
def test_a_header_without_rows_gives_an_output_without_records(label, read, suffix):
    Path("a.csv").write_text("id,正文\n", "utf-8")
    label("a.csv", "-o", f"out.{suffix}")
    assert read(f"out.{suffix}") == []


def test_default_names_follow_the_inputs_format(label, write, read, posts):
    Path("a.jsonl.gz").write_bytes(gzip.compress(write("b.jsonl", posts(2)).read_bytes()))
    write("b.json", posts(2))
    write("c.txt", posts(2))
    Path("d.txt").write_text("真好\n太差了\n", "utf-8")
    label(".")
    outputs = sorted(path.name for path in Path().glob("*.labeled.*") if "meta" not in path.name)
    assert outputs == [
        *("a.labeled.jsonl", "b.json.labeled.jsonl", "b.jsonl.labeled.jsonl"),
        *("c.labeled.jsonl", "d.labeled.csv"),
    ]
    assert {len(read(name)) for name in outputs} == {2}


@pytest.mark.parametrize("suffix", OUTPUTS[:2] + OUTPUTS[3:])
def test_inputs_merge_with_the_union_of_their_columns(label, write, read, suffix):
    Path("in/deep").mkdir(parents=True)
    write("in/a.csv", [{"正文": "真好", "点赞数": "3"}])
    write("in/deep/b.jsonl", [{"text": "太差了"}])
    write("in/users.csv", [{"用户id": 7, "性别": "f"}])
    for _ in range(2):  # the second time, the output is in the folder
        label("in", "-o", f"in/all.{suffix}", "--force")
        rows = [{k: v for k, v in own(row).items() if v} for row in read(f"in/all.{suffix}")]
        assert rows == [
            {"正文": "真好", "点赞数": "3", "source_file": "in/a.csv"},
            {"text": "太差了", "source_file": "in/deep/b.jsonl"},
        ]


def test_every_sample_export_is_labeled_whole(shared, label, read):
    for name, expected in json.loads((shared / "exports/expected.json").read_bytes()).items():
        if expected["expect"].startswith("read") and expected["records"]:
            for suffix in ("jsonl", "xlsx", "parquet"):
                label(shared / "exports" / name, "-o", f"out.{suffix}", "--force")
                assert len(read(f"out.{suffix}")) == expected["records"], name


def test_an_archive_gives_one_output_that_report_reads(label, cli, read):
    with zipfile.ZipFile("crawl.zip", "w") as archive:
        archive.writestr("u/7.csv", "id,bid,正文\n1,A,真好\n")
        archive.writestr("u/more.jsonl", '{"id": 2, "text": "太差了"}\n')
    label("crawl.zip")
    sources = [row["source_file"] for row in read("crawl.labeled.csv")]
    assert sources == ["crawl.zip/u/7.csv", "crawl.zip/u/more.jsonl"]
    assert senticli.report("crawl.labeled.csv").counts.counted == 2


def test_a_database_that_a_crawler_still_writes_to(label, read):
    with closing(sqlite3.connect("a.db", isolation_level=None)) as crawler:
        crawler.executescript("PRAGMA journal_mode = WAL; CREATE TABLE posts (content, likes)")
        for count, text in enumerate(["真好", "太差了"], 1):
            crawler.execute("INSERT INTO posts VALUES (?, 1)", [text])
            label("a.db", "--update")
            assert len(read("a.labeled.csv")) == count


def test_label_names_the_way_out_when_many_times_do_not_parse(label):
    Path("a.csv").write_text("发布时间,正文\n昨天 12:25,真好\n10月01日 23:58,太差了\n", "utf-8")
    assert "--crawled" in label("a.csv").err
    assert "--crawled" not in label("a.csv", "--force", "--crawled", "2022-01-03 10:00").err
    page = senticli.report("a.labeled.csv", since="2022-01-01")
    assert (page.counts.counted, page.counts.outside) == (1, 1)


def test_only_attributes_with_values_are_suggested(cli):
    Path("a.csv").write_text("uid,text\n7,真好\n", "utf-8")
    Path("u.csv").write_text("uid,gender,birthday\n7,f,\n", "utf-8")
    assert "also use: gender." in cli("label", "a.csv", "--users", "u.csv").err


@given(
    st.lists(st.none() | st.text())
    | st.lists(st.none() | st.booleans())
    | st.lists(st.none() | st.integers(-(2**53), 2**53) | st.floats(allow_nan=False))
    | st.lists(st.integers(-(2**63), 2**63 - 1))
)
def test_a_parquet_column_is_the_one_that_arrow_would_make(cells):
    array = parquet._array(cells, Counter())
    array.validate(full=True)
    assert array.equals(pa.array(cells))


@pytest.mark.parametrize("cells", [[2**53 + 1, 0.5], [2**63, 1], [True, 1], [1, "a"]])
def test_a_parquet_column_without_an_exact_type_is_text(cells):
    texts = [json.dumps(cell).strip('"') for cell in cells]
    assert parquet._array([*cells, None], Counter()).to_pylist() == [*texts, None]


@pytest.mark.parametrize("source", ["a.parquet", "a.jsonl"])
def test_labeling_parquet_does_not_import_pandas(source, write, posts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    records = [*posts(3), {"id": "3", "text": "", "likes": 1, "top": True, "lat": 0.5}]
    pq.write_table(pa.Table.from_pylist(records), "a.parquet")
    write("a.jsonl", records)
    call = f"senticli.label('{source}', 'a.labeled.parquet')"
    code = f"import senticli, sys; {call}; sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
    table = pq.read_table("a.labeled.parquet")
    table.validate(full=True)
    assert table["pred_skipped"].to_pylist() == [None, None, None, "empty"]
    assert table["pred_sentiment_confidence"].is_null().to_pylist() == [False] * 3 + [True]
