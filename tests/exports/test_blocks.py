"""Resuming, growing files, and the limits."""

import gzip
import json
import pickle
import zipfile

import pytest

from senticli.errors import SenticliError
from senticli.exports.export import Export
from senticli.exports.options import ReadOptions
from senticli.formats import limits

TEXTS = [f"第{number}条\n好" for number in range(30)]


def texts_of(export, blocks):
    parser = pickle.loads(pickle.dumps(export.parser))
    copies = pickle.loads(pickle.dumps(list(blocks)))
    return [text for block in copies for text in parser.parse(block).texts()]


@pytest.fixture(params=["a.jsonl", "a.json", "a.csv", "a.csv.gz"])
def path(request, save, small_blocks):
    name = request.param.removesuffix(".gz")
    path = save(name, [["text"], *zip(TEXTS)] if "csv" in name else [{"text": t} for t in TEXTS])
    return path if name == request.param else save(request.param, gzip.compress(path.read_bytes()))


def test_resuming_gives_the_same_blocks(path):
    blocks = list(Export(path, ReadOptions()).blocks())
    assert len(blocks) > 3 and blocks[-1].done == path.stat().st_size
    for number, block in enumerate(blocks, 1):
        export, position = Export(path, ReadOptions()), json.loads(json.dumps(block.end))
        assert export.unchanged(position)
        assert list(export.blocks(position)) == blocks[number:]


def test_change_in_what_was_read_is_seen(path):
    end = list(Export(path, ReadOptions()).blocks())[2].end
    data = path.read_bytes()
    data = gzip.decompress(data) if path.suffix == ".gz" else data
    path.write_bytes(data.replace(b"text", b"TEXT", 1))
    assert not Export(path, ReadOptions()).unchanged(end)


@pytest.mark.parametrize(
    ("name", "start", "rest"),
    [
        ("a.jsonl", '{"text":"甲"}\n{"text":"乙', '丙"}\n'),
        ("a.csv", "id,text\n1,甲\n2,乙", "丙\n"),
        ("a.csv", 'id,text\n1,甲\n2,"乙\n', '丙"\n'),
    ],
)
def test_file_that_grows(save, name, start, rest):
    export = Export(save(name, start), ReadOptions())
    path = save(name, start + rest)
    blocks = list(export.blocks())
    assert "丙" not in "".join(texts_of(export, blocks))
    whole = [block for block in blocks if block.complete]
    later = Export(path, ReadOptions())
    position = whole[-1].end if whole else None
    assert position is None or later.unchanged(position)
    texts = texts_of(export, whole) + texts_of(later, later.blocks(position))
    assert [text.replace("\n", "") for text in texts] == ["甲", "乙丙"]


@pytest.mark.parametrize(
    ("name", "frame"),
    [
        ("a.jsonl", '{"text":"a"}\n{"text":"%s"}\n'),
        ("a.json", '[{"text":"a"},\n{"text":"%s"}]'),
        ("a.csv", "text\n%s\n"),
        ("a.csv", 'text\n"%s"\n'),
    ],
)
def test_record_over_the_limit(read, name, frame):
    with pytest.raises(SenticliError, match="line 2: a record is over the limit of 16 MB"):
        read(name, frame % ("a" * 19 * limits.MEGABYTE))


def test_workbook_limits(read, save, monkeypatch):
    with pytest.raises(SenticliError, match="stray cells"):
        read("a.xlsx", [["text"], *[[]] * 9000, [None] * 9000 + ["x"]])
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(SenticliError, match="unpacks to more"):
        read("b.xlsx", [["text"], ["好"]])


def test_damaged_files_are_refused(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "text\n好\n")
    for data, message in [
        (gzip.compress(b"text\n" * 99)[:-9], "gzip"),
        (b"PAR1\x15\x04 and no more", "Parquet"),
        (b"PK\x03\x04 and no more", "workbook"),
        ((tmp_path / "a.zip").read_bytes().replace("好".encode(), b"bad"), "ZIP"),
        (b"SQLite format 3\0" + bytes(99), "database"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 20, "not text"),
    ]:
        with pytest.raises(SenticliError, match=message):
            read("a.csv", data)
