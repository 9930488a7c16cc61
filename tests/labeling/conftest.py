import csv
import gzip
import io
import json
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

import senticli
from senticli.formats import blocks
from senticli.progress import Listener

TEXTS = ["今天真开心", "太让人失望了，再也不来了", "明早六点发车", "吓死我了[泪]", "转发微博"]


@pytest.fixture(scope="session")
def posts():
    """Synthetic posts, numbered from `start`."""

    def make(count, start=0):
        numbers = range(start, start + count)
        return [{"id": str(n), "text": f"{TEXTS[n % 5]}{n if n % 7 else ''}"} for n in numbers]

    return make


@pytest.fixture(scope="session")
def write():
    """Save records in the format of the path's suffix."""

    def save(path, records, mode="w"):
        path = Path(path)
        with path.open(mode, encoding="utf-8", newline="") as file:
            if path.suffix == ".csv":
                table = csv.DictWriter(file, list(records[0]))
                if mode == "w":
                    table.writeheader()
                table.writerows(records)
            elif path.suffix == ".json":
                json.dump(records, file, ensure_ascii=False, indent=1)
            else:
                file.writelines(json.dumps(r, ensure_ascii=False) + "\n" for r in records)
        return path

    return save


@pytest.fixture(scope="session")
def read():
    """An output's records, by other means than senticli's reader."""

    def load(path, delimiter=","):
        path = Path(path)
        if path.suffix == ".parquet":
            import pyarrow.parquet

            return pyarrow.parquet.read_table(path).to_pylist()
        if path.suffix == ".xlsx":
            from python_calamine import CalamineWorkbook

            workbook = CalamineWorkbook.from_path(path)
            header, *rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
            return [dict(zip(header, row, strict=True)) for row in rows]
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        if ".jsonl" in path.suffixes[-2:]:
            return [json.loads(line) for line in data.split(b"\n")[:-1]]
        text = io.StringIO(data.decode("utf-8-sig"), newline="")
        header, *rows = csv.reader(text, delimiter=delimiter, strict=True)
        return [dict(zip(header, row, strict=True)) for row in rows]

    return load


@pytest.fixture
def label(cli):
    return partial(cli, "label", "--model", "weibo-fast")


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_RECORDS", 20)


@pytest.fixture
def interrupt(cli):
    """Run the API, and press Ctrl-C once `after` records are done."""

    def run(source, output=None, after=50, **options):
        class Impatient(Listener):
            def progress(self, task, done, total):
                if int(task.split()[-2].replace(",", "")) >= after:  # "posts.jsonl: 1,200 posts"
                    raise KeyboardInterrupt

        options = {"model": "weibo-fast", "workers": 1, **options}
        with pytest.raises(KeyboardInterrupt):
            senticli.label(source, output, listener=Impatient(), **options)

    return run


@pytest.fixture(scope="session")
def attribute_model(tmp_path_factory, labeled):
    folder = tmp_path_factory.mktemp("model") / "model"
    senticli.train(labeled, folder, attrs=["age", "gender"], start="none", epochs=1)
    return folder


@pytest.fixture(scope="session")
def large(tmp_path_factory, posts, write):
    """An export of some thirty blocks, and the bytes that one worker makes of it."""
    path = write(tmp_path_factory.mktemp("large") / "posts.jsonl", posts(120_000))
    return path, senticli.label(path, workers=1).output.read_bytes()


@pytest.fixture
def spawn(tmp_path):
    """Start `python -m MODULE ...` in the test's folder. None is left running afterwards."""
    started = []

    def start(*arguments, module="senticli", **options):
        options = {"cwd": tmp_path, "stderr": subprocess.PIPE, **options}
        started.append(
            psutil.Popen([sys.executable, "-m", module, *map(str, arguments)], **options)
        )
        return started[-1]

    yield start
    for process in started:
        with suppress(psutil.Error):
            process.kill()
        process.wait()


@pytest.fixture(scope="session")
def until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return wait


@pytest.fixture
def underway(tmp_path, until):
    """Wait until the unfinished output is larger than `size` bytes."""

    def wait(name, size=0):
        partial = tmp_path / f"{name}.partial"
        until(lambda: partial.exists() and partial.stat().st_size > size)

    return wait
