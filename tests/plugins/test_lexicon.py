"""The example package, installed with pip and used as its README says."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from senticli.errors import SenticliError
from senticli.model.prepared import Preparation
from senticli.posts import Posts
from senticli.registry import registry, resolve


@pytest.fixture(scope="module")
def site(pip_install, examples):
    return pip_install(examples / "senticli-lexicon")


@pytest.fixture(autouse=True)
def installed(site, activate):
    activate(site)


def program(*arguments):
    """In a process of its own: workers left from other tests don't see the package."""
    command = [sys.executable, "-m", "senticli", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def scores(lexicon, text):
    encoder = resolve("senticli_lexicon.encoder:LexiconEncoder")({"file": lexicon}, {})
    return np.expm1(encoder.encode(Preparation()(Posts([text])))["scores"][0]).round(3).tolist()


def test_it_passes_the_checks(cli):
    assert "ok    extractor lexicon" in cli("plugins", "check", "lexicon").out


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("好开心，真開心", [4, 0, 0, 0]),
        ("不太开心[泪]", [0, 1, 2, 0]),
        ("不好吃", [0, 3, 0, 0]),
        ("不是不好吃", [0, 0, 0, 3]),
        ("not GOOD, goodbye", [0, 0, 1, 0]),
        ("", [0, 0, 0, 0]),
    ],
)
def test_scores(text, expected):
    assert (
        scores('词,分值\r\n開心\t2\r\n\r\n[泪],-1\n好吃 1\n"不好吃",-3.0\nGood 1', text) == expected
    )


@pytest.mark.parametrize(
    ("lexicon", "cause"),
    [
        ("好 1\n坏", "Line 2"),
        ("好;1\n坏;-1,5", "Line 2"),
        ("好 1\n坏 -1 7", "Line 2"),
        (",\n", "no entry"),
    ],
)
def test_a_bad_lexicon_is_refused(lexicon, cause):
    with pytest.raises(SenticliError, match=cause):
        scores(lexicon, "好")


def test_a_users_lexicon_travels_with_the_model(cli, monkeypatch):
    Path("words.txt").write_text("鲸鱼 1\n海豚 1\n沙漠 -1\n戈壁 -1\n", "utf-8")

    def write(path, words, count):
        with Path(path).open("w", encoding="utf-8") as file:
            for n in range(count):
                text = f"第{n}天，我们一行人又看到了{words[n % 2]}" + "，继续前进" * 8
                print(json.dumps({"text": text, "label": ("sea", "sand")[n % 2]}), file=file)

    write("train.jsonl", ("鲸鱼", "沙漠"), 200)
    write("posts.jsonl", ("海豚", "戈壁"), 20_000)  # only the lexicon relates them to the others
    parts = ("--extractor", "lexicon", "--set", "lexicon.file=words.txt")
    cli("train", "train.jsonl", *parts, "--lr", 0.02, "-o", "model")
    Path("words.txt").unlink()
    program("label", "posts.jsonl", "--model", "model", "--workers", 2)
    records = list(map(json.loads, Path("posts.labeled.jsonl").read_bytes().splitlines()))
    assert len(records) == 20_000
    assert all(record["pred_label"] == record["label"] for record in records)

    with monkeypatch.context() as patch:
        patch.setenv("SENTICLI_DISABLE_PLUGINS", "lexicon")
        registry.cache_clear()
        result = cli("label", "train.jsonl", "--model", "model", status=1)
    assert "Install the package senticli-lexicon" in result.err


def test_its_recipe_joins_an_ablation(labeled, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("few.jsonl").write_text("\n".join(map(json.dumps, labeled[:200])), "ascii")
    study = ("--attrs", "age", "--recipes", "ucrnn-lexicon", "--set", "train.epochs=1")
    output = program("ablate", "few.jsonl", *study, "--workers", 2, "--json")
    variants = [v for v in json.loads(output)["variants"] if "ucrnn-lexicon" in v["name"]]
    assert [variant["attrs"] for variant in variants] == [["age"]]
    assert variants[0]["macro_f1"] > 0.5
