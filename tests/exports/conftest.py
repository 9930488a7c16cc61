import csv
import io
import json

import pytest

from senticli.exports.options import ReadOptions
from senticli.exports.tables import read_table
from senticli.reading import find_labeling_columns


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture(scope="session")
def to_csv():
    return as_csv


@pytest.fixture
def save(tmp_path):
    """Write text, bytes, or rows and records in the format that the name's suffix says."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            if path.suffix == ".xlsx":
                return workbook(path, content if isinstance(content, dict) else {"Sheet": content})
            if path.suffix == ".jsonl":
                content = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in content)
            else:
                content = json.dumps(content) if path.suffix == ".json" else as_csv(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def workbook(path, sheets):
    import xlsxwriter

    options = {"strings_to_formulas": False, "default_date_format": "yyyy-mm-dd hh:mm"}
    with xlsxwriter.Workbook(path, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


@pytest.fixture
def read(save):
    """Save a file, and read it with these options."""

    def run(name, content, columns=(), **options):
        options = ReadOptions(**options, find_added=find_labeling_columns)
        return read_table(save(name, content), options, columns=columns)

    return run


@pytest.fixture
def small_blocks(monkeypatch):
    """Blocks of a few records, so that short files have boundaries everywhere."""
    monkeypatch.setattr("senticli.formats.blocks.BLOCK_RECORDS", 2)
    monkeypatch.setattr("senticli.formats.sqlite.BLOCK_RECORDS", 2)
    monkeypatch.setattr("senticli.formats.json_documents._BLOCK", 40)
    monkeypatch.setattr("senticli.formats.json_documents._WHOLE", 80)
