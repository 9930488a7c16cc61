import csv
import json
import random
import subprocess
import sys
from datetime import datetime, timedelta

import openpyxl
import pytest

import senticli
from senticli import processes
from senticli.formats import blocks


@pytest.fixture
def pools(monkeypatch):
    """Cut files into small blocks, and list the size of each pool that is started."""
    sizes = []

    class Counted(processes.Processes):
        def __init__(self, workers, state):
            sizes.append(workers)
            super().__init__(workers, state)

    monkeypatch.setattr(blocks, "BLOCK_RECORDS", 50)
    monkeypatch.setattr(processes, "Processes", Counted)
    return sizes


@pytest.fixture
def crawl(post, save, tmp_path):
    """A JSONL file, a CSV file and their users table, with every kind of record that is counted."""
    draw, records = random.Random(0), []
    for number in range(600):
        day = draw.randrange(20)
        label = draw.choice([None, "positive", "negative", *["negative"] * 6 * (day > 10)])
        time = datetime(2025, 3, 1) + timedelta(days=day, minutes=draw.randrange(1440))
        fields = {
            "id": number if number % 9 else None,
            "note_id": draw.choice([None, 1, 2, 3]),
            "user_id": draw.choice([None, *range(1, 60)]),
            "time": draw.choice([str(time), str(time), str(time.date()), "昨天"]),
            "location": draw.choice(["北京", "广东", "美国", None]),
            "reposts": draw.choice([0, "1万", draw.randrange(100)]),
            "source_list": draw.choice("AB"),
        }
        words = "".join(draw.choices(["春天", "山水", "花鸟", "涨价", "#话题#", "@某人 "], k=4))
        records.append(post(words, label, **fields))
    records += draw.sample(records, 40)
    first, second = save(records[:400]), tmp_path / "more.labeled.csv"
    first.write_text(first.read_text() + "not JSON\n")
    with second.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, list(records[0]))
        table.writeheader()
        table.writerows(records[400:])
    users = [{"user_id": n, "gender": "fm"[n % 2], "followers": 10 * n} for n in range(1, 50)]
    return [first, second], save(users, "users.jsonl")


@pytest.mark.parametrize(
    "options",
    [{"by": ["source_list", "day,hashtag"]}, {"since": "2025-03-17", "dedupe": "author,text"}],
)
def test_any_number_of_workers_gives_the_same_report(crawl, pools, tmp_path, options):
    files, users = crawl
    results = []
    for workers in (1, 2):
        data = tmp_path / f"{workers}.csv"
        report = senticli.report(files, users=users, data=data, workers=workers, **options)
        results.append((report, data.read_bytes()))
    assert results[0] == results[1]
    assert report.counts.duplicates and report.counts.skipped and report.counts.rejected
    assert pools == [2]


def test_any_number_of_workers_gives_the_same_sheet(crawl, pools, tmp_path):
    files, users = crawl
    paths = [
        senticli.sample(files, tmp_path / f"{count}.xlsx", n=100, users=users, workers=count).path
        for count in (1, 2)
    ]
    one, other = (list(openpyxl.load_workbook(path).active.values) for path in paths)
    assert len(one) == 101 and one == other
    assert pools == [2]


def test_any_number_of_workers_gives_the_same_inspection(cli, crawl, pools):
    files, users = crawl
    one, other = (
        cli("inspect", *files, "--users", users, "--json", "--workers", count).json
        for count in (1, 2)
    )
    assert [found["records"] for found in one] == [400, 240] and one == other
    assert pools == [2]


def test_a_small_input_starts_no_workers(crawl, pools):
    assert senticli.report(crawl[0]).counts.read == 640
    assert not pools


def test_a_script_needs_no_main_guard(post, save, tmp_path):
    path = save([post(id=number) for number in range(13_000)])
    script = tmp_path / "script.py"
    script.write_text(
        f"import senticli\nprint(senticli.report({json.dumps(str(path))}, workers=2).counts.read)"
    )
    assert subprocess.check_output([sys.executable, script], text=True).split() == ["13000"]
