"""The product as a user gets it: built, installed elsewhere, and run without a network."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCES = ("senticli", "plugins", "models", "pyproject.toml", "README.md", "LICENSE")

OFFLINE = """
import sys
def refuse(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), event
sys.addaudithook(refuse)
from senticli.cli.app import main
try:
    main(sys.argv[1:])
finally:
    assert not {"torch", "transformers"} & set(sys.modules)
    print(sys.modules["senticli"].__file__)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    flags = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *flags, source], check=True)
    return site


def test_the_wheel_holds_every_file(site):
    folders = {"senticli": "senticli", "plugins": "senticli_plugins", "models": "senticli_models"}
    for source, installed in folders.items():
        files = (path for path in (ROOT / source).rglob("*") if "__pycache__" not in path.parts)
        names = (path.relative_to(ROOT / source) for path in files if path.is_file())
        assert [name for name in names if not (site / installed / name).exists()] == []


@pytest.mark.parametrize("model", ["weibo", "weibo-fast", "weibo-bert"])
def test_it_labels_outside_the_checkout(site, tmp_path, examples, model):
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    arguments = ["label", examples / "posts.jsonl", "-o", "out.jsonl", "--model", model]
    result = subprocess.run(
        [sys.executable, "-S", "-c", OFFLINE, *arguments],  # -S leaves the editable install out
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert Path(result.stdout.strip()).is_relative_to(site)
    first = (tmp_path / "out.jsonl").read_text("utf-8").splitlines()[0]
    assert json.loads(first)["pred_sentiment"] == "positive"


@pytest.mark.parametrize(
    ("model", "most"), [("weibo", 20e6), ("weibo-fast", 10e6), ("weibo-bert", 95e6)]
)
def test_the_shipped_models_stay_small(model, most):
    sizes = [path.stat().st_size for path in (ROOT / "models" / model).iterdir()]
    assert sum(sizes) <= most and max(sizes) <= 50e6
