"""Real exports, read without flags, against the readings that come with them."""

import json
from datetime import datetime, time

import pytest

from senticli.attributes.times import CHINA
from senticli.errors import SenticliError
from senticli.exports.export import Export
from senticli.exports.options import ReadOptions
from senticli.exports.tables import read_table

POSTS = [
    "covid-contest-damaged-gbk.csv",
    "headerless-id-label-text.txt",
    "headerless-one-column.csv",
    "mediacrawler-weibo-posts.json",
    "mediacrawler-xhs-comments.csv",
    "mweibo-api-cards.json",
    "nghuyong/tweets.jsonl",
    "octoparse-search.xlsx",
    "superspider-comments.csv",
    "superspider-header-only-twice.csv",
    "twarc2-flat.jsonl",
    "twarc2-stream-cut-off.jsonl",
    "weibo-crawler-reposts-junk-line.csv",
    "weibo-crawler-tab-id.csv",
    "weibo-crawler-user-and-posts.json",
    "weibo-crawler/1234567890.csv",
    "weibo-search.csv",
    "weiboscope-damaged-utf8.csv",
]
USERS = ["nghuyong/users.jsonl", "weibo-crawler/users.csv"]


@pytest.fixture(scope="module")
def folder(shared):
    return shared / "exports"


@pytest.fixture(scope="module")
def expected(folder):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))


def first_record(table):
    record = {name: values[0] for name, values in table.posts.attributes.items()}
    record |= {"id": table.posts.ids[0], "author_key": table.posts.authors[0]}
    if (day := record.get("time")) and not isinstance(day, datetime):
        record["time"] = datetime.combine(day, time(), CHINA)
    return {name: value for name, value in record.items() if value is not None}


def test_no_sample_is_left_out(expected):
    assert sorted(expected) == sorted(POSTS + USERS)


@pytest.mark.parametrize("name", POSTS)
def test_sample_reads_as_expected(folder, expected, name):
    entry = expected[name]
    options = ReadOptions(
        users=folder / entry["users_file"] if "users_file" in entry else None,
    )
    export = Export(folder / name, options)
    table = read_table(export)

    assert (export.reader.encoding or "xlsx") == entry["encoding"].removesuffix("-sig")
    if isinstance(entry["text_column"], str):
        assert export.mapping["text"] == entry["text_column"]
    assert len(table) == entry["records"]
    assert sum(not text.strip() for text in table.posts.texts) == entry["empty_texts"]
    if wanted := dict(entry.get("first_record", {})):
        assert table.posts.texts[0].startswith(wanted.pop("text_prefix"))
        if "time" in wanted:
            wanted["time"] = datetime.fromisoformat(wanted["time"])
        found = first_record(table)
        # The readings have the device as written, and posts have its brand.
        assert ("device" in found) <= ("device" in wanted)
        if device := wanted.pop("device", None):
            assert export.parser.parse(next(export.blocks())).raw("device")[0] == device
        found.pop("device", None)
        assert found == wanted


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("weibo-crawler-reposts-junk-line.csv", "Skipped line 2 "),
        ("twarc2-stream-cut-off.jsonl", "Skipped line 8 "),
        ("weibo-crawler-tab-id.csv", "1 row has more or fewer cells"),
        ("superspider-header-only-twice.csv", "holds no data"),
        ("weiboscope-damaged-utf8.csv", "3 bytes are undecodable"),
        ("covid-contest-damaged-gbk.csv", "2 bytes are undecodable"),
    ],
)
def test_faults_are_reported(folder, name, note):
    assert note in "\n".join(read_table(folder / name).notes.lines())


@pytest.mark.parametrize("name", USERS)
def test_users_table_is_refused_as_posts_and_read_as_users(folder, expected, name):
    with pytest.raises(SenticliError, match="--users"):
        Export(folder / name, ReadOptions())
    wanted = expected[name]["first_record"]
    posts = [{"text": "好", "user": wanted["author_key"]}]
    assert first_record(read_table(posts, ReadOptions(users=folder / name))) == wanted
    assert len(Export(posts, ReadOptions(users=folder / name)).users()) == expected[name]["records"]
