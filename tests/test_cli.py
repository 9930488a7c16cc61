import inspect
import os
import subprocess
import sys

import pytest

import senticli
from senticli.cli.app import COMMANDS

NAMES = [name for names in COMMANDS.values() for name in names]
NAMES += ["", "plugins list", "plugins new", "plugins check"]


@pytest.mark.parametrize("name", NAMES)
def test_every_help_has_an_example(cli, name):
    assert f"Example: senticli {name}".strip() in cli(*name.split(), "--help").out


@pytest.mark.parametrize("name", sorted(set(senticli.__all__) - {"SenticliError"}))
def test_a_public_signature_can_be_read(name):
    """Reading it evaluates the annotations, so none may name what only type checkers import."""
    assert inspect.signature(getattr(senticli, name)).parameters


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--help", 0, "Usage: senticli"),
        ("lable posts.jsonl", 2, "Did you mean 'label'"),
        ("label nothing.jsonl", 1, "There is no file or folder nothing.jsonl"),
        ("label posts.jsonl -o out.pdf", 2, "names no format"),
        ("label posts.jsonl --model wiebo", 2, "Did you mean 'weibo'?"),
        ("label posts.jsonl --map text", 2, "--map takes KEY=VALUE"),
        ("train nothing.jsonl -o m", 1, "There is no file or folder nothing.jsonl"),
        ("train posts.jsonl -o m --recipe ucrn", 2, "Did you mean 'ucrnn'?"),
        ("train posts.jsonl", 2, "--output"),
        ("eval nothing.jsonl", 1, "There is no file or folder nothing.jsonl"),
        ("ablate nothing.jsonl --attrs age", 1, "There is no file or folder nothing.jsonl"),
        ("compare --sizes many", 2, "--sizes takes numbers"),
        ("report nothing.jsonl", 1, "There is no file or folder nothing.jsonl"),
        ("report posts.jsonl", 1, "has no labels"),
    ],
)
def test_help_and_mistakes_end_rightly_before_slow_imports(tmp_path, arguments, status, message):
    (tmp_path / "posts.jsonl").write_text('{"text": "a"}')
    command = [sys.executable, "-X", "importtime", "-m", "senticli", *arguments.split()]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert not imported & {"torch", "pandas", "sklearn", "scipy", "onnxruntime"}
    assert "Traceback" not in result.stderr
    assert result.returncode == status
    assert message in result.stdout + result.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["explain", "太好了😀[doge]"]])
@pytest.mark.parametrize("encoding", ["gbk", "cp1252"])
def test_redirected_output_is_plain_utf8(arguments, encoding):
    environment = os.environ | {"PYTHONIOENCODING": encoding, "NO_COLOR": "1", "COLUMNS": "80"}
    command = [sys.executable, "-m", "senticli", *arguments]
    output = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    assert b"\x1b" not in output
    assert "??" not in output.decode()
    assert ("😀" in output.decode()) == (arguments[0] == "explain")


@pytest.mark.parametrize("error", ["KeyboardInterrupt", "ImportError"])
def test_ctrl_c_during_imports_is_quiet(tmp_path, error):
    press = "import signal\ntry: signal.raise_signal(signal.SIGINT)\nexcept KeyboardInterrupt: "
    (tmp_path / "typer.py").write_text(f"{press}raise {error}\n")
    start = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    command = [sys.executable, "-c", start + "from senticli.__main__ import main; main()"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert (result.returncode, result.stderr) == (130, b"")


@pytest.mark.parametrize("name", ["label", "evaluate", "embed", "compare", "report"])
def test_a_mistyped_keyword_is_named(name):
    with pytest.raises(senticli.SenticliError, match="Did you mean 'encoding'"):
        getattr(senticli, name)("posts.jsonl", encodng="gbk")


@pytest.mark.parametrize(
    ("name", "option"), [("report", "seed"), ("label", "workers"), ("embed", "window")]
)
def test_python_refuses_the_numbers_that_the_command_does(name, option):
    with pytest.raises(senticli.SenticliError, match=f"`{option}` must be at least"):
        getattr(senticli, name)("posts.jsonl", **{option: -1})
