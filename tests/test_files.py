"""Outputs that can't be written: a scanner holds them, or the disk is full. All is injected."""

import errno
import os
from pathlib import Path

import pytest

import senticli
from senticli import files
from senticli.model import folder

MODEL = {"model.json": b"new", "weights.safetensors": b"new"}


@pytest.fixture
def refuse(monkeypatch):
    """Refuse to move anything whose name starts so, `times` times."""
    monkeypatch.setattr(files.time, "sleep", lambda seconds: None)
    replace = Path.replace

    def install(start, times, winerror=32):
        left = [times]

        def held(source, target):
            if source.name.startswith(start) and left[0]:
                left[0] -= 1
                error = PermissionError(13, "The file is in use")
                error.winerror = winerror
                raise error
            return replace(source, target)

        monkeypatch.setattr(Path, "replace", held)

    return install


@pytest.fixture
def old_model(tmp_path):
    folder.write_files(tmp_path / "m", dict.fromkeys(MODEL, b"old"), force=False)
    return tmp_path / "m"


@pytest.mark.parametrize("winerror", [5, 32])
def test_label_waits_for_a_held_file(refuse, examples, tmp_path, winerror):
    refuse("out.jsonl.partial", 3, winerror)
    summary = senticli.label(examples / "posts.jsonl", tmp_path / "out.jsonl", model="weibo-fast")
    assert len(summary.output.read_bytes().splitlines()) == summary.counts.records


def test_a_model_waits_for_a_held_folder(refuse, old_model, tmp_path):
    refuse("new", 3)
    folder.write_files(old_model, MODEL, force=True)
    assert (old_model / "model.json").read_bytes() == b"new"
    assert list(tmp_path.iterdir()) == [old_model]


@pytest.mark.parametrize("held", ["m", "new"])
def test_a_lasting_refusal_loses_neither_model(refuse, old_model, tmp_path, held):
    refuse(held, 100)
    with pytest.raises(senticli.SenticliError, match="new model is kept in") as raised:
        folder.write_files(old_model, MODEL, force=True)
    assert (old_model / "model.json").read_bytes() == b"old"
    (kept,) = tmp_path.glob(".m.*/new")
    assert str(kept) in str(raised.value)
    assert (kept / "model.json").read_bytes() == b"new"


@pytest.fixture
def commands(cli, examples):
    cli("label", examples / "labeled.jsonl", "-o", "in.jsonl", "--model", "weibo-fast")
    return {
        "report": ("report", "in.jsonl", "--tables", "out.xlsx", "-o", "out.html"),
        "sample": ("sample", "in.jsonl", "-n", 5, "-o", "out.xlsx"),
        "train": (
            "train",
            examples / "labeled.jsonl",
            "--epochs",
            1,
            "--attrs",
            "none",
            "-o",
            "out",
        ),
    }


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_an_unwritable_folder_is_found_before_the_work(cli, commands, monkeypatch, code):
    def refuse(**where):
        raise OSError(code, os.strerror(code), "tmpk3x9")

    monkeypatch.setattr(files.tempfile, "TemporaryFile", refuse)
    for command in commands.values():
        message = cli(*command, status=1).err
        assert message.startswith("Error: out") and os.strerror(code) in message


@pytest.mark.parametrize("name", ["report", "sample", "train"])
def test_a_disk_that_fills_up_leaves_nothing_half_written(cli, commands, monkeypatch, name):
    before, write = set(Path().iterdir()), Path.write_bytes

    def fill(path, data):
        if "xlsx" in path.name or path.name == "model.json":
            write(path, data[:10])
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        return write(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill)
        message = cli(*commands[name], status=1).err.partition("Error: ")[2]
    assert "can't be written: No space" in message and "partial" not in message
    assert set(Path().iterdir()) == before
    cli(*commands[name])
