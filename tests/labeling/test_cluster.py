"""`--scheduler` on real Dask clusters, on loopback."""

import json
import os
import socket
import subprocess
from pathlib import Path

import pytest

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(spawn, until, tmp_path):
    """A scheduler. Its workers run in a folder of their own, which has no input and no model."""
    elsewhere, card = tmp_path / "elsewhere", tmp_path / "elsewhere/scheduler.json"
    elsewhere.mkdir()
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    quiet = {"module": "dask", "cwd": elsewhere, "stderr": subprocess.DEVNULL}

    class Cluster:
        scheduler = spawn("scheduler", *local, "--port", 0, "--scheduler-file", card, **quiet)
        until(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        client = distributed.Client(address, set_as_default=False)

        def add_worker(self, prelude=""):
            count = len(self.client.nthreads())
            (elsewhere / "prelude.py").write_text(prelude)
            options = ("--no-nanny", "--nthreads", 1, "--preload", "prelude.py")
            worker = spawn("worker", self.address, *local, *options, **quiet)
            self.client.wait_for_workers(count + 1, timeout=60)
            return worker

    yield Cluster()
    Cluster.client.close()


def test_the_bytes_are_the_same_when_workers_come_and_go(cluster, spawn, large, underway, tmp_path):
    source, expected = large
    first = cluster.add_worker()
    killed = spawn("label", source, "-o", "other.jsonl", "--scheduler", cluster.address)
    underway("other.jsonl")
    killed.kill()  # the next client clears away the model that this one leaves on the workers
    run = spawn("label", source, "-o", "out.jsonl", "--scheduler", cluster.address)
    underway("out.jsonl")
    first.suspend()  # with blocks in hand, while its successor starts
    cluster.add_worker()
    assert run.poll() is None
    first.kill()
    error = run.communicate(timeout=120)[1]
    assert run.returncode == 0, error
    assert (tmp_path / "out.jsonl").read_bytes() == expected
    plugins = cluster.client.run(lambda dask_worker: list(dask_worker.plugins))
    assert "senticli" not in str(plugins)


def test_an_unfit_worker_and_a_lost_scheduler_are_told(cluster, cli, spawn, large, underway, until):
    command = ("label", large[0], "-o", "out.jsonl", "--scheduler", cluster.address)
    faults = {
        "lacks senticli": "import sys; sys.modules['senticli'] = None",
        "has senticli 0.0.1": "import senticli; senticli.__version__ = '0.0.1'",
        "needs the": "import os; os.environ['SENTICLI_DISABLE_PLUGINS'] = 'builtin'",
    }
    for words, prelude in faults.items():
        worker = cluster.add_worker(prelude)
        assert words in cli(*command, status=1).err
        worker.kill()
        until(lambda: not cluster.client.nthreads())

    fit = cluster.add_worker()
    run = spawn(*command)
    underway("out.jsonl")
    fit.kill()
    until(lambda: not cluster.client.nthreads())
    worker = cluster.add_worker(faults["lacks senticli"])  # one that joins a run is checked too
    assert b"lacks senticli" in run.communicate(timeout=120)[1]
    worker.kill()
    until(lambda: not cluster.client.nthreads())

    cluster.add_worker()
    done = Path("out.jsonl.partial").stat().st_size
    run = spawn(*command)
    underway("out.jsonl", done)
    cluster.client.close()
    cluster.scheduler.kill()
    error = run.communicate(timeout=120)[1].decode()
    assert run.returncode == 1
    assert "no longer answers" in error
    assert "Traceback" not in error, error
    assert "Resuming" in cli(*command[:4]).err


def test_a_scheduler_that_does_not_answer_is_told(label, write, posts, monkeypatch):
    monkeypatch.setattr("senticli.labeling.cluster.CONNECT_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        error = label(write("a.jsonl", posts(3)), "--scheduler", address, status=1).err
    assert f"No Dask scheduler answers at {address}" in error
    assert os.listdir() == ["a.jsonl"]  # noqa: PTH208
