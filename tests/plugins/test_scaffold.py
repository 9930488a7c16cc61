import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest


def test_four_commands_from_nothing_to_a_labeled_file(
    cli, pip_install, activate, examples, labeled
):
    cli("plugins", "new", "my-idea")
    activate(pip_install("senticli-my-idea"))
    cli("train", examples / "labeled.jsonl", "--recipe", "my-idea", "-o", "model")
    cli("label", examples / "labeled.jsonl", "--model", "model", "-o", "out.jsonl")

    records = list(map(json.loads, Path("out.jsonl").read_bytes().splitlines()))
    assert sum(record["pred_label"] == record["label"] for record in records) > 0.7 * len(labeled)
    own_tests = [sys.executable, "-m", "pytest", "-q"]
    done = subprocess.run(own_tests, cwd="senticli-my-idea", capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout


def test_the_first_release_s_scaffold_passes_unchanged(cli, pip_install, activate):
    activate(pip_install(Path(__file__).parents[1] / "stored/format-1/senticli-first-release"))
    assert "checks passed" in cli("plugins", "check", "first-release").out


def test_installing_it_fetches_nothing_by_name(cli):
    cli("plugins", "new", "senticli-Mine_2")
    project = tomllib.loads(Path("senticli-Mine_2/pyproject.toml").read_text("utf-8"))["project"]
    assert project["dependencies"] == []
    assert project["entry-points"] == {"senticli": {"Mine_2": "senticli_mine_2"}}


@pytest.mark.parametrize("name", ["../up", "a b", "情感", "a.b", "a-", "", "bilstm", "Plugins"])
def test_a_name_that_cannot_work_is_refused(cli, name):
    cli("plugins", "new", name, status=2)
    assert not list(Path().iterdir())


def test_an_existing_folder_is_left_alone(cli):
    Path("senticli-mine").mkdir()
    assert "already exists" in cli("plugins", "new", "mine", status=1).err
    assert not list(Path("senticli-mine").iterdir())
