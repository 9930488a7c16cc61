"""Windows refuses a rename while a virus scanner holds the file. These tests inject that."""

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
