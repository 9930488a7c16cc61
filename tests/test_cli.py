import os
import subprocess
import sys

import pytest

from senticli.cli.app import COMMANDS

NAMES = [name for names in COMMANDS.values() for name in names]
NAMES += ["", "plugins list", "plugins new", "plugins check"]


@pytest.mark.parametrize("name", NAMES)
def test_every_help_has_an_example(cli, name):
    assert f"Example: senticli {name}".strip() in cli(*name.split(), "--help").out


@pytest.mark.parametrize(
    "arguments",
    [
        "--help",
        "label nothing.jsonl",
        "train nothing.jsonl -o m",
        "train posts.jsonl -o m --recipe ucrn",
        "eval nothing.jsonl",
        "ablate nothing.jsonl --attrs age",
        "report nothing.jsonl",
    ],
)
def test_help_and_usage_errors_come_before_slow_imports(tmp_path, arguments):
    (tmp_path / "posts.jsonl").write_text('{"text": "a"}')
    command = [sys.executable, "-X", "importtime", "-m", "senticli", *arguments.split()]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert not imported & {"torch", "pandas", "sklearn", "scipy", "onnxruntime"}
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    "arguments", [["--help"], ["explain", "太好了😀[doge]"], ["models", "weibo"]]
)
def test_output_fits_a_plain_gbk_console(arguments):
    environment = os.environ | {"PYTHONIOENCODING": "gbk", "NO_COLOR": "1", "COLUMNS": "80"}
    command = [sys.executable, "-m", "senticli", *arguments]
    output = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    assert b"\x1b" not in output
    assert "???" not in output.decode("gbk")
