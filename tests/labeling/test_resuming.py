import errno
from pathlib import Path

import pytest
from filelock import FileLock

from senticli.labeling.meta import read_meta
from senticli.labeling.spool import Spool

pytestmark = pytest.mark.usefixtures("small_blocks")

SUFFIXES = ["jsonl", "csv", "xlsx", "parquet", "jsonl.gz", "csv.gz"]


@pytest.fixture
def label(label):
    return lambda *arguments, **options: label(*arguments, "--workers", 1, **options)


@pytest.fixture
def is_as_fresh(label, read):
    def check(source, output, *options, exactly=True):
        fresh = f"fresh-{output}"
        label(source, "-o", fresh, "--force", *options)
        assert read_meta(output)["counts"] == read_meta(fresh)["counts"]
        assert not list(Path().glob("*.partial*"))
        rejects = [Path(f"{name}.rejects.txt") for name in (output, fresh)]
        assert len({path.read_bytes() if path.exists() else None for path in rejects}) == 1
        load = Path.read_bytes if exactly else read
        return load(Path(output)) == load(Path(fresh))

    return check


def append(path, data):
    with Path(path).open("ab") as file:
        file.write(data)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("source", ["a.jsonl", "a.csv"])
def test_an_interrupted_run_resumes(label, interrupt, is_as_fresh, write, posts, source, suffix):
    write(source, posts(10))
    append(source, b"broken\n")
    write(source, posts(200, 10), "a")
    interrupt(source, f"out.{suffix}")
    assert not Path(f"out.{suffix}").exists()
    append(f"out.{suffix}.partial", b"written after the checkpoint")
    assert "Resuming" in label(source, "-o", f"out.{suffix}").err
    assert is_as_fresh(source, f"out.{suffix}")


def test_a_merged_run_resumes(label, interrupt, is_as_fresh, write, posts):
    Path("in").mkdir()
    for name in ("a.csv", "b.json", "c.jsonl"):
        write(f"in/{name}", posts(60))
    interrupt("in", "out.csv", after=130)
    assert "Resuming" in label("in", "-o", "out.csv").err
    assert is_as_fresh("in", "out.csv")


def test_a_run_over_many_files_goes_on_after_the_finished_ones(label, interrupt, write, posts):
    write("a.jsonl", posts(10))
    write("b.jsonl", posts(200))
    interrupt(["a.jsonl", "b.jsonl"])
    error = label("a.jsonl", "b.jsonl").err
    assert "Resuming b.labeled.jsonl" in error
    assert "210 records" in error
    assert "--force" in label("a.jsonl", "b.jsonl", status=1).err


@pytest.mark.parametrize("again", [[], ["--force"]])
def test_a_forced_run_resumes_with_or_without_force(label, interrupt, write, posts, again):
    write("a.jsonl", posts(200))
    Path("out.jsonl").write_text("older")
    interrupt("a.jsonl", "out.jsonl", force=True)
    assert Path("out.jsonl").read_text() == "older"
    assert "Resuming" in label("a.jsonl", "-o", "out.jsonl", *again).err


def test_a_checkpoint_is_no_leave_to_replace_another_file(label, interrupt, write, posts):
    write("a.jsonl", posts(200))
    interrupt("a.jsonl", "out.jsonl")
    Path("out.jsonl").write_text("mine")
    assert "--force" in label("a.jsonl", "-o", "out.jsonl", status=1).err
    assert Path("out.jsonl").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "file", "cause"),
    [
        (["--model", "weibo"], None, "model"),
        (["--probabilities"], None, "options"),
        ([], "a.jsonl", "input"),
        ([], "out.jsonl.partial", "damaged"),
    ],
)
def test_a_change_starts_afresh(label, interrupt, is_as_fresh, write, posts, options, file, cause):
    write("a.jsonl", posts(200))
    interrupt("a.jsonl", "out.jsonl")
    if file:
        Path(file).write_bytes(Path(file).read_bytes().replace(b'"3"', b'"x"'))
    error = label("a.jsonl", "-o", "out.jsonl", *options).err
    assert cause in error.partition("Starting afresh")[2].splitlines()[0]
    assert is_as_fresh("a.jsonl", "out.jsonl", *options)


def test_a_full_disk_costs_no_finished_work(label, is_as_fresh, write, posts, monkeypatch):
    write("a.jsonl", posts(200))
    add = Spool.add

    def fill(spool, part, rejects, checkpoint):
        add(spool, part, rejects, checkpoint)
        if checkpoint.tally.records > 100:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Spool, "add", fill)
        assert "resume" in label("a.jsonl", "-o", "out.csv", status=1).err
    assert "Resuming" in label("a.jsonl", "-o", "out.csv").err
    assert is_as_fresh("a.jsonl", "out.csv")


@pytest.mark.parametrize("output", ["out.jsonl", "out.xlsx"])
@pytest.mark.parametrize(
    ("ending", "error", "status"),
    [
        ("", PermissionError(errno.EACCES, "Open in Excel"), 1),
        ("", KeyboardInterrupt(), 130),
        (".rejects.txt", KeyboardInterrupt(), 130),
        (".meta.json", KeyboardInterrupt(), 130),
    ],
)
def test_a_failure_at_any_last_step_costs_no_work(
    label, is_as_fresh, write, posts, monkeypatch, output, ending, error, status
):
    append(write("a.jsonl", posts(100)), b"broken\n")
    replace = Path.replace

    def fail(path, target):
        if target.name == output + ending:
            raise error
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fail)
        label("a.jsonl", "-o", output, status=status)
    assert "(0 new)" in label("a.jsonl", "-o", output).err
    assert is_as_fresh("a.jsonl", output)


def test_two_runs_cannot_write_one_output(label, write, posts):
    write("a.jsonl", posts(3))
    with FileLock("out.csv.partial.lock"):
        assert "Another run" in label("a.jsonl", "-o", "out.csv", "--force", status=1).err


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("source", ["a.jsonl", "a.csv"])
def test_update_labels_what_was_gained(label, is_as_fresh, write, posts, source, suffix):
    output = f"out.{suffix}"
    append(write(source, posts(70)), b"broken\n")
    label(source, "-o", output, "--update")
    assert "(0 new)" in label(source, "-o", output, "--update").err
    write(source, posts(30, 70), "a")
    assert "100 records (30 new)" in label(source, "-o", output, "--update").err
    assert is_as_fresh(source, output, exactly=suffix in ("jsonl", "csv"))


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("source", ["a.jsonl", "a.csv"])
def test_update_rereads_a_half_written_record(label, is_as_fresh, write, posts, source, suffix):
    whole = write(source, [*posts(50), {"id": "x", "text": "ok, 好\n" * 3}, *posts(5)]).read_bytes()
    for cut in (whole.index(b"ok") + 1, whole.rindex(b"ok"), len(whole) - 5, len(whole)):
        Path(source).write_bytes(whole[:cut])
        assert "afresh" not in label(source, "-o", f"out.{suffix}", "--update").err
    assert is_as_fresh(source, f"out.{suffix}", exactly=False)


def test_update_takes_in_a_folders_new_files(label, is_as_fresh, write, posts):
    Path("in").mkdir()
    write("in/a.csv", posts(30))
    label("in", "-o", "out.csv")
    write("in/b.jsonl", [{"text": "好", "late": 1}])
    assert "(1 new)" in label("in", "-o", "out.csv", "--update").err
    assert is_as_fresh("in", "out.csv")


def test_an_interrupted_update_resumes(label, interrupt, is_as_fresh, write, posts):
    label(write("a.jsonl", posts(40)), "-o", "out.csv")
    older = Path("out.csv").read_bytes()
    interrupt(write("a.jsonl", posts(200, 40), "a"), "out.csv", after=100, update=True)
    assert Path("out.csv").read_bytes() == older
    assert "Resuming" in label("a.jsonl", "-o", "out.csv", "--update").err
    assert is_as_fresh("a.jsonl", "out.csv")


def test_update_keeps_an_output_whose_posts_the_input_has_lost(label, is_as_fresh, write, posts):
    label(write("a.jsonl", posts(40)), "-o", "out.jsonl")
    older = Path("out.jsonl").read_bytes()
    write("a.jsonl", posts(60, 1000))
    assert "afresh" in label("a.jsonl", "-o", "out.jsonl", "--update").err
    assert Path("out.jsonl.old").read_bytes() == older
    assert is_as_fresh("a.jsonl", "out.jsonl")


def test_update_leaves_an_edited_output_alone(label, write, posts):
    label(write("a.csv", posts(40)), "-o", "out.csv")
    append("out.csv", b"my notes")
    write("a.csv", posts(5), "a")
    assert "--force" in label("a.csv", "-o", "out.csv", "--update", status=1).err
    assert Path("out.csv").read_bytes().endswith(b"my notes")
