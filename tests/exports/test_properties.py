"""For any table and format, every record is read once, in order, with its fields unchanged."""

import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from senticli.errors import SenticliError
from senticli.exports.export import Export
from senticli.exports.options import ReadOptions
from senticli.exports.tables import iter_tables, read_table
from senticli.formats.csv_dialect import Dialect

pytestmark = pytest.mark.usefixtures("small_blocks")
many = settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])

cells = st.text(',;\t|"\\\n\r {}[]:好乗a1\ufeff😀', max_size=8) | st.text(max_size=8)
tables = st.lists(st.tuples(cells, cells), min_size=1, max_size=12).map(
    lambda rows: [
        {"id": str(number), "text": text, "other": other}
        for number, (text, other) in enumerate(rows)
    ]
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | cells | st.just("\ud83d"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(cells, inner, max_size=3),
    max_leaves=5,
)


def records_of(path, **options):
    tables = iter_tables(path, ReadOptions(**options))
    return [record for table in tables if table.block for record in table.block.records.values()]


@many
@given(
    tables,
    st.sampled_from(",\t;|"),
    st.sampled_from(["utf-8", "gb18030", "utf-16"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_delimited(save, to_csv, table, delimiter, encoding, quoting):
    rows = [list(table[0]), *(row.values() for row in table)]
    text = to_csv(rows, delimiter=delimiter, quoting=quoting)
    assert records_of(save("a.csv", text.encode(encoding)), encoding=encoding) == table


@many
@given(st.lists(st.tuples(cells, values), min_size=1, max_size=8), st.sampled_from([0, None, 1]))
def test_json(save, pairs, indent):
    records = [{"text": text, "other": other} for text, other in pairs]
    text = (
        "\n".join(map(json.dumps, records)) if indent == 0 else json.dumps(records, indent=indent)
    )
    path = save("a.jsonl" if indent == 0 else "a.json", text)
    assert json.dumps(records_of(path)) == json.dumps(records)


@settings(many, max_examples=25)
@given(tables)
def test_parquet_and_xlsx(save, tmp_path, table):
    pq.write_table(pa.Table.from_pylist(table), tmp_path / "a.parquet")
    assert records_of(tmp_path / "a.parquet") == table
    path = save("a.xlsx", [list(table[0]), *(row.values() for row in table)])
    assert records_of(path) == table


@settings(many, max_examples=400)
@given(st.text(',"\n\r a好\ufeff', max_size=60))
def test_broken_csv_reads_the_same_in_any_blocks_and_loses_no_line(save, body):
    export = Export(save("a.csv", "text,b\n" + body), ReadOptions())
    parsed = [export.parser.decoder(block, None) for block in export.blocks()]
    split = Dialect().split(body)
    rows = [row for at, row in enumerate(split.rows) if at not in split.unclosed]
    found = [row for records in parsed for row in records.rows]
    assert found == [row for row in rows if "".join(row).strip()]
    assert sum(len(records.rejects) for records in parsed) == len(split.unclosed)
    # What a writer appends to is well-formed, and holds the same cells.
    written = "".join(f"{text},x\r\n" for records in parsed for text in records.texts)
    again = csv.reader(io.StringIO(written, newline=""), strict=True)
    assert list(again) == [[*row, "x"] for row in found]


pieces = [*'{}[]",:\n\r\t\\ 1好', '"text"', "text", "id", '{"text":"a"}', "user", "null", "\0"]


@settings(many, max_examples=400)
@given(
    st.lists(st.sampled_from(pieces), max_size=30).map("".join).map(str.encode) | st.binary(),
    st.sampled_from(["a.csv", "a.json", "a.jsonl", "a.txt"]),
)
def test_any_bytes_are_read_or_refused(save, data, name):
    try:
        table = read_table(save(name, data))
    except SenticliError as error:
        assert 1 <= len(str(error).split("\n")) <= 2
    else:
        assert len(table.posts.ids) == len(table) == table.notes.counts["records"]
