import json
from pathlib import Path

import numpy as np
import pytest

import senticli
from senticli.vectors.files import read_vectors


@pytest.mark.parametrize("method", ["word2vec", "glove"])
def test_the_same_command_writes_the_same_file(cli, examples, method):
    if method == "word2vec":
        pytest.importorskip("gensim")
    command = ("embed", examples / "posts.jsonl", "--method", method, "--width", 8, "-o")
    cli(*command, "a.bin.gz")
    cli(*command, "b.bin.gz")
    assert Path("a.bin.gz").read_bytes() == Path("b.bin.gz").read_bytes()
    assert read_vectors("a.bin.gz").matrix.shape[1] == 8


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (["<b>開心</b>[哈哈]", "开心[哈哈]今天"], {"开心", "[哈哈]"}),
        (["Привет мир", "привет всем"], {"привет"}),
    ],
)
def test_words_are_those_that_training_sees(texts, words):
    assert set(senticli.embed(texts, workers=2).words) == words


def test_attribute_tokens_follow_the_words(labeled):
    words, both = (
        senticli.embed(labeled, epochs=1),
        senticli.embed(labeled, epochs=1, attrs="gender"),
    )
    assert np.array_equal(both.matrix[: len(words.words)], words.matrix)
    assert {"gender=male", "gender=female"} <= set(both.words[len(words.words) :])


def test_train_starts_from_the_vectors(cli, examples):
    data = examples / "labeled.jsonl"
    cli("embed", data, "-o", "v.txt", "--width", 12, "--epochs", 1)
    cli("train", data, "--vectors", "v.txt", "--attrs", "none", "--epochs", 1, "-o", "m")
    branch = json.loads(Path("m/model.json").read_bytes())["branches"]["bilstm"]
    assert branch["settings"]["embedding"] == 12


def test_no_file_is_replaced_unasked(cli):
    posts = "好吃\n好吃\n".encode()
    Path("posts.txt").write_bytes(posts)
    Path("v.txt").write_bytes(b"mine")
    assert "--force" in cli("embed", "posts.txt", "-o", "v.txt", status=1).err
    assert "is an input" in cli("embed", "posts.txt", "-o", "posts.txt", "--force", status=1).err
    assert (Path("posts.txt").read_bytes(), Path("v.txt").read_bytes()) == (posts, b"mine")


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (("--min-count", 10**6), 1, "lower --min-count"),
        (("--method", "glov"), 2, "Did you mean 'glove'?"),
        (("--attrs", "place", "--map", "place="), 1, "'place'"),
    ],
)
def test_errors_name_the_way_out(cli, examples, options, status, words):
    assert words in cli("embed", examples / "posts.jsonl", "-o", "v", *options, status=status).err
    assert not list(Path().iterdir())
