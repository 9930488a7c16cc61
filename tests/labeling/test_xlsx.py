"""The workbook that `label` writes, read by other libraries."""

import zipfile
from datetime import UTC, date, datetime, time
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

SHEET = "xl/worksheets/sheet1.xml"


def test_dates_and_long_numbers_are_shown_whole(label, read):
    row = {
        "text": "好",
        "at": datetime(2020, 6, 4, 23, 57, 1, 500_000),
        "on": date(1901, 1, 1),
        "clock": time(8, 30),
        "id": 123_456_789_012,
        "share": 0.1 + 0.2,
        "quoted": 'a s="1"',
    }
    as_text = {"zoned": datetime(2020, 6, 4, tzinfo=UTC), "early": date(1900, 1, 1)}
    pq.write_table(pa.Table.from_pylist([row | as_text]), "a.parquet")
    label("a.parquet", "-o", "a.xlsx")
    texts = {name: value.isoformat() for name, value in as_text.items()}
    assert read("a.xlsx")[0].items() >= (row | texts).items()
    sheet = openpyxl.load_workbook("a.xlsx").active
    shown = ["General", "yyyy-mm-dd hh:mm:ss", "yyyy-mm-dd", "hh:mm:ss", "0", "General", "General"]
    assert [cell.number_format for cell in sheet[2][:7]] == shown
    widened = [(one.min, one.max) for one in sheet.column_dimensions.values() if one.width > 19]
    assert widened == [(2, 5)]
    assert sheet.freeze_panes == "A2"


def test_any_text_comes_back(label, write, read):
    texts = ["\0\x01", " a\r\n", "_x0041_x0042_", "_x0041\x01", "<r>&amp;</r>", "]]>", "\t"]
    write("a.jsonl", [{"text": "好", "<a>\0": text} for text in texts])
    label("a.jsonl", "-o", "a.xlsx")
    assert [row["<a>\0"] for row in read("a.xlsx")] == texts


def test_what_xml_forbids_is_not_in_the_sheet(label, write):
    write("a.jsonl", [{"text": "好", "all": "".join(map(chr, [*range(128), 0xFFFE, 0xFFFF]))}])
    label("a.jsonl", "-o", "a.xlsx")
    with zipfile.ZipFile("a.xlsx") as workbook:
        texts = list(ElementTree.fromstring(workbook.read(SHEET)).itertext())
    assert any(text.endswith("\x7f_xFFFE__xFFFF_") for text in texts)


def test_blocks_with_other_columns_line_up(label, write, posts, small_blocks):
    wide = {f"k{number}": number for number in range(30)}
    records = posts(100) + [wide | post for post in posts(100, 100)] + posts(5, 200)
    write("a.jsonl", records)
    label("a.jsonl", "-o", "a.xlsx")
    # In this mode, openpyxl trusts the size that the sheet declares.
    workbook = openpyxl.load_workbook("a.xlsx", read_only=True)
    header, *rows = workbook.active.values
    workbook.close()
    for record, row in zip(records, rows, strict=True):
        cells = zip(header, row, strict=True)
        assert {k: v for k, v in cells if v is not None and "pred_" not in k} == record


def test_a_sheet_beyond_the_plain_zip_format_is_written(label, write, read, posts, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 20_000)
    write("a.jsonl", posts(100))
    label("a.jsonl", "-o", "a.xlsx")
    assert len(read("a.xlsx")) == 100


def test_the_bytes_do_not_depend_on_the_time(label, write, posts):
    write("a.jsonl", posts(3))
    label("a.jsonl", "-o", "a.xlsx")
    with zipfile.ZipFile("a.xlsx") as workbook:
        assert {member.date_time[0] for member in workbook.infolist()} == {1980}
        assert b"2000-01-01" in workbook.read("docProps/core.xml")
    assert sorted(path.name for path in Path().glob("a.xlsx*")) == ["a.xlsx", "a.xlsx.meta.json"]
