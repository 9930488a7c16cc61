"""The product as a user gets it: built, installed elsewhere, and run without a network.

By default it is installed beside only those dependencies that every platform gets.
SENTICLI_INSTALLED names the Python of a real installation instead, as `.ci/installed` does.
"""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent
FOLDERS = {"senticli": "senticli", "plugins": "senticli_plugins", "models": "senticli_models"}
POSTS, LABELED = ROOT / "examples" / "posts.jsonl", ROOT / "examples" / "labeled.jsonl"

#: As sitecustomize.py, it holds in worker processes too.
OFFLINE = """
import sys
def refuse(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), event
sys.addaudithook(refuse)
"""


class Installation:
    def __init__(self, python, folder):
        self.python, self.folder = python, folder
        (folder / "sitecustomize.py").write_text(OFFLINE)
        self.site = Path(self.run("-c", "import senticli; print(senticli.__file__)").stdout)
        self.site = self.site.parent.parent
        assert not ROOT.samefile(self.site)

    def run(self, *arguments, status=0):
        environment = os.environ | {"PYTHONPATH": str(self.folder)}
        result = subprocess.run(
            [self.python, *arguments],
            cwd=self.folder,
            env=environment,
            capture_output=True,
            encoding="utf-8",
        )
        assert result.returncode == status, result.stderr
        assert "Warning" not in result.stderr and "Traceback" not in result.stderr
        return result

    def senticli(self, *arguments, status=0):
        return self.run("-m", "senticli", *arguments, status=status)


def with_dependencies(requirements):
    found, waiting = {}, list(requirements)
    while waiting:
        package = distribution(waiting.pop().name)
        if package.name not in found:
            found[package.name] = package
            needs = map(Requirement, package.requires or ())
            waiting += [need for need in needs if not need.marker or need.marker.evaluate()]
    return found.values()


def install_bare(folder):
    """Install the checkout in a new environment, and link this one's dependencies into it."""
    source = folder / "source"
    source.mkdir()
    for name in [*FOLDERS, "pyproject.toml", "README.md", "LICENSE"]:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    venv.create(folder / "venv", symlinks=True)
    (site,) = folder.glob("venv/lib/*/site-packages")
    flags = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *flags, source], check=True)

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    everywhere = [need for need in map(Requirement, project["dependencies"]) if not need.marker]
    for package in with_dependencies(everywhere):
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (site / name).exists():
                (site / name).symlink_to(package.locate_file(name))
    return folder / "venv" / "bin" / "python"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    python = os.environ.get("SENTICLI_INSTALLED") or install_bare(tmp_path_factory.mktemp("bare"))
    return Installation(python, tmp_path_factory.mktemp("work"))


def test_the_wheel_holds_every_file(installed):
    for source, package in FOLDERS.items():
        files = (path for path in (ROOT / source).rglob("*") if "__pycache__" not in path.parts)
        names = (path.relative_to(ROOT / source) for path in files if path.is_file())
        assert [name for name in names if not (installed.site / package / name).exists()] == []


@pytest.mark.parametrize("model", ["weibo", "weibo-fast", "weibo-bert"])
def test_it_labels_as_the_checkout_does(installed, cli, model):
    output = installed.folder / f"{model}.jsonl"
    installed.senticli("label", POSTS, "-o", output, "--model", model)
    cli("label", POSTS, "-o", "here.jsonl", "--model", model)
    there, here = (
        [json.loads(line)["pred_emotion"] for line in path.read_text("utf-8").splitlines()]
        for path in (output, Path("here.jsonl"))
    )
    assert there == here and there[0] == "happiness"


def test_it_goes_from_an_export_to_a_report(installed):
    assert "1,200" in installed.senticli("inspect", LABELED).stdout
    installed.senticli("label", LABELED, "-o", "posts.xlsx", "--attrs", "all")
    installed.senticli("sample", "posts.xlsx", "-n", "50", "-o", "sheet.xlsx")
    assert (installed.folder / "sheet.xlsx").exists()
    installed.senticli("report", "posts.xlsx", "-o", "report.html")
    assert "Plotly.newPlot" in (installed.folder / "report.html").read_text("utf-8")
    scores = json.loads(installed.senticli("eval", LABELED, "--json").stdout)
    assert [card["n"] for card in scores["targets"].values()] == [1200]


SHORT = "--set train.epochs=1"


@pytest.mark.parametrize(
    ("command", "package"),
    [
        ("train DATA -o linear", "torch"),
        (f"train DATA -o ucrnn --from none --attrs age {SHORT}", "torch"),
        (f"ablate DATA --attrs age {SHORT}", "torch"),
        (f"compare DATA --recipes ucrnn --folds 2 --sizes 150 {SHORT}", "torch"),
        ("plugins check builtin", "torch"),
        ("embed DATA -o word2vec.txt --method word2vec", "gensim"),
    ],
)
def test_a_command_works_or_names_the_package_that_it_lacks(installed, command, package):
    missing = not (installed.site / package).exists()
    arguments = [LABELED if word == "DATA" else word for word in command.split()]
    result = installed.senticli(*arguments, status=1 if missing else 0)
    assert (f"needs the package {package}: " in result.stderr) == missing


def test_the_other_commands_need_neither_torch_nor_gensim(installed):
    assert "weibo-bert" in installed.senticli("models").stdout
    assert "ucrnn" in installed.senticli("plugins", "list").stdout
    assert "positive" in installed.senticli("explain", "今天很开心").stdout
    installed.senticli("embed", POSTS, "-o", "vectors.txt", "--attrs", "gender")
    assert "gender=female" in (installed.folder / "vectors.txt").read_text("utf-8")


@pytest.mark.parametrize(
    ("model", "most"), [("weibo", 20e6), ("weibo-fast", 10e6), ("weibo-bert", 95e6)]
)
def test_the_shipped_models_stay_small(model, most):
    sizes = [path.stat().st_size for path in (ROOT / "models" / model).iterdir()]
    assert sum(sizes) <= most and max(sizes) <= 50e6
