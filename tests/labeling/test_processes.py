"""The real program, with real workers, signals and pipes."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from senticli import processes
from senticli.model.lookup import find_model

#: Raise it for a longer trial.
KILLS = int(os.environ.get("SENTICLI_TEST_KILLS", "2"))


def all_gone(family):
    for process in family:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


def heed_ctrl_c():
    """A shell starts background jobs with Ctrl-C ignored, and their children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def finish(process, status=0):
    out, error = process.communicate(timeout=120)
    assert process.returncode == status, error
    assert b"Traceback" not in error
    return out, error.decode()


def test_any_worker_count_gives_the_same_bytes(cli, large, tmp_path):
    source, expected = large
    cli("label", source, "-o", "out.jsonl", "--workers", 3)
    assert (tmp_path / "out.jsonl").read_bytes() == expected


def test_small_inputs_start_no_workers(label, write, posts, monkeypatch):
    monkeypatch.setattr(processes, "Processes", None)
    label(write("a.jsonl", posts(2000)), "--workers", 4)
    assert "10,000 records" in label(write("b.jsonl", posts(10_000))).err


def test_killed_runs_resume_and_leave_no_process(spawn, large, until, underway, tmp_path):
    (source, expected), draw = large, random.Random(0)
    command = ("label", source, "-o", "out.jsonl", "--workers", 2)
    for share in sorted(draw.uniform(0, 0.7) for _ in range(KILLS)):
        process = spawn(*command, stderr=subprocess.DEVNULL)
        underway("out.jsonl", share * len(expected))
        time.sleep(draw.uniform(0, 0.1))
        family = process.children(recursive=True)
        process.kill()
        until(lambda: all_gone([process, *family]))  # noqa: B023
        assert not (tmp_path / "out.jsonl").exists()
    assert "Resuming" in finish(spawn(*command))[1]
    assert (tmp_path / "out.jsonl").read_bytes() == expected
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.jsonl", "out.jsonl.meta.json"]


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
def test_ctrl_c_and_a_dead_worker_end_the_run_and_it_resumes(
    spawn, large, until, underway, tmp_path
):
    source, expected = large
    command = ("label", source, "-o", "out.jsonl", "--workers", 2)
    process = spawn(*command, start_new_session=True, preexec_fn=heed_ctrl_c)
    underway("out.jsonl", len(expected) / 10)
    family = process.children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    assert "resume" in finish(process, 130)[1]

    process = spawn(*command)
    underway("out.jsonl", len(expected) / 2)
    family += process.children(recursive=True)
    max(process.children(), key=lambda child: child.memory_info().rss).kill()
    assert "worker process died" in finish(process, 1)[1]
    until(lambda: all_gone(family))

    assert "Resuming" in finish(spawn(*command))[1]
    assert (tmp_path / "out.jsonl").read_bytes() == expected


def test_a_damaged_model_is_told_from_inside_a_worker(cli, large, tmp_path):
    shutil.copytree(find_model("weibo-fast").folder, tmp_path / "mine")
    (tmp_path / "mine/weights.safetensors").write_bytes(b"cut")
    result = cli("label", large[0], "-o", "out.csv", "--model", "mine", "--workers", 2, status=1)
    assert "is damaged" in result.err
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]


def test_a_closed_pipe_ends_quietly(spawn, large):
    with large[0].open("rb") as source:
        process = spawn("label", "-", "--workers", 2, stdin=source, stdout=subprocess.PIPE)
        assert process.stdout.readline() == large[1].partition(b"\n")[0] + b"\n"
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
        assert process.wait() == 0


def test_it_needs_no_torch_and_no_home(write, posts, tmp_path):
    home = tmp_path / "home"
    home.mkdir(mode=0o500)
    places = dict.fromkeys(("HOME", "USERPROFILE", "XDG_CACHE_HOME"), str(home))
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "senticli", "label", "-"],
        input=write(tmp_path / "a.csv", posts(3)).read_bytes(),
        env=os.environ | places,
        capture_output=True,
        check=True,
    )
    assert result.stdout.decode("utf-8-sig").startswith("id,text,pred_sentiment,")
    assert len(result.stdout.splitlines()) == 4
    imported = {line.rpartition(b"|")[2].strip() for line in result.stderr.splitlines()}
    assert b"onnxruntime" in imported
    assert not imported & {b"torch", b"pandas", b"joblib", b"pyarrow"}
    assert not list(home.iterdir())


def test_a_killed_study_leaves_no_worker(spawn, until):
    process = spawn("ablate", "--attrs", "age", "--workers", 2, stderr=subprocess.DEVNULL)
    until(lambda: sum("LokyProcess" in str(child.cmdline()) for child in process.children()) == 2)
    family = process.children(recursive=True)
    process.kill()
    until(lambda: all_gone(family))
    assert all_gone(family)
