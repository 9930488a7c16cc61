"""The workbook that `label` writes, read by other libraries."""

import errno
import json
import zipfile
from datetime import UTC, date, datetime, time
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import given
from hypothesis import strategies as st

from senticli.formats import xlsx_writer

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


@given(
    st.lists(st.text(" \n\t_x0<&\0a好", max_size=4))
    | st.lists(st.sampled_from([0, -7, 10**11 - 1, 10**11, -(10**11), 10**15, True]))
)
def test_a_column_at_once_is_the_same_as_cell_by_cell(cells):
    one_by_one = "".join("\0" + xlsx_writer._cell_xml(cell) for cell in cells)
    assert xlsx_writer._column_xml(cells, "a") == one_by_one


def test_an_update_keeps_each_cell_in_its_column_and_format(label):
    Path("a.csv").write_text(",text\n,好\n,坏\n", "utf-8")
    Path("b.jsonl").write_text('{"id": 123456789012, "likes": 5, "text": "好"}\n' * 2, "utf-8")
    for source in map(Path, ("a.csv", "b.jsonl")):
        label(source, "-o", "updated.xlsx", "--force")
        lines = source.read_bytes().splitlines(keepends=True)
        source.write_bytes(b"".join([*lines, lines[-1]]))
        assert "afresh" not in label(source, "-o", "updated.xlsx", "--update").err
        label(source, "-o", "fresh.xlsx", "--force")
        updated, fresh = (
            [(cell.value, cell.number_format) for row in book.active.rows for cell in row]
            for book in map(openpyxl.load_workbook, ("updated.xlsx", "fresh.xlsx"))
        )
        assert updated == fresh


def test_blocks_of_an_older_form_are_not_resumed(
    label, interrupt, write, read, posts, small_blocks
):
    write("a.jsonl", posts(200))
    interrupt("a.jsonl", "a.xlsx")
    checkpoint = Path("a.xlsx.partial.checkpoint")
    saved = json.loads(checkpoint.read_bytes())
    del saved["blocks"]
    checkpoint.write_text(json.dumps(saved))
    assert "Resuming" not in label("a.jsonl", "-o", "a.xlsx", "--workers", 1).err
    assert len(read("a.xlsx")) == 200


def test_a_full_disk_stops_the_workbook(label, write, posts, monkeypatch):
    write_member = zipfile._ZipWriteFile.write

    def fill_up(member, data):
        if data.startswith(b'<row r="2"'):
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_member(member, data)

    monkeypatch.setattr(zipfile._ZipWriteFile, "write", fill_up)
    write("a.jsonl", posts(3))
    assert "No space left" in label("a.jsonl", "-o", "a.xlsx", status=1).err
    assert not Path("a.xlsx").exists()
