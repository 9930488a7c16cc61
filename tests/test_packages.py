"""What is installed where, and what is said when a package is missing."""

import ast
import json
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import senticli
from senticli import packages
from senticli.vectors import GLOVE_INSTEAD

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
REQUIRED = [Requirement(line) for line in PROJECT["dependencies"]]
EXTRAS = [
    Requirement(line)
    for extra in ("bert", "dask", "llm")
    for line in PROJECT["optional-dependencies"][extra]
]


@pytest.fixture
def hide(monkeypatch):
    """Make one package look as if it weren't installed."""
    find = packages.find_spec
    return lambda hidden: monkeypatch.setattr(
        packages, "find_spec", lambda name: None if name == hidden else find(name)
    )


@pytest.mark.parametrize(
    ("system", "machine", "left_out"),
    [
        ("linux", "x86_64", set()),
        ("linux", "aarch64", set()),
        ("darwin", "arm64", set()),
        ("darwin", "x86_64", {"torch"}),
        ("win32", "AMD64", set()),
        ("win32", "ARM64", {"torch"}),
    ],
)
def test_torch_is_left_out_only_where_it_has_no_wheel(system, machine, left_out):
    place = {"sys_platform": system, "platform_machine": machine}
    marked = [need for need in REQUIRED if need.marker]
    assert {need.name for need in marked if not need.marker.evaluate(place)} == left_out


@pytest.mark.parametrize("package", sorted(packages.INSTALL_COMMANDS.keys() - {"gensim"}))
def test_a_message_asks_for_the_declared_versions(package):
    asked = Requirement(packages.INSTALL_COMMANDS[package].split('"')[1])
    (declared,) = (need for need in [*REQUIRED, *EXTRAS] if need.name == package)
    assert (asked.name, asked.specifier) == (package, declared.specifier)


def test_the_source_imports_exactly_what_is_declared():
    modules = {"plotly", "tzdata"}  # only their files are read
    for path in [*ROOT.glob("senticli/**/*.py"), *ROOT.glob("plugins/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                modules |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module.partition(".")[0])
    modules -= {*sys.stdlib_module_names, "senticli", "cloudpickle"}  # Dask brings cloudpickle
    owners = packages_distributions()
    imported = {canonicalize_name(owners.get(name, [name])[0]) for name in modules}
    assert imported == {need.name for need in [*REQUIRED, *EXTRAS]} | {"gensim"}


@pytest.mark.parametrize(
    ("package", "function", "options"),
    [
        ("torch", "train", {"output": "model"}),
        ("torch", "ablate", {"attrs": "age"}),
        ("torch", "compare", {}),
        ("torch", "label", {"device": "cuda"}),
        ("gensim", "embed", {"output": "v.txt", "method": "word2vec"}),
        ("distributed", "label", {"scheduler": "tcp://127.0.0.1:1"}),
        ("openai", "label", {"model": "llm:any"}),
        ("transformers", "train", {"output": "model", "recipe": "bert"}),
    ],
)
def test_a_function_names_the_package_before_it_writes_anything(
    hide, labeled, tmp_path, monkeypatch, package, function, options
):
    monkeypatch.chdir(tmp_path)
    hide(package)
    message = f"needs the package {package}: .* install .*{package}"
    with pytest.raises(senticli.SenticliError, match=message):
        getattr(senticli, function)(labeled, **options)
    assert list(tmp_path.iterdir()) == []


@pytest.fixture(params=["word2vec", "glove"])
def method(request, hide):
    """The default method for vectors, with gensim and without."""
    if request.param == "word2vec":
        pytest.importorskip("gensim")
    else:
        hide("gensim")
    return request.param


def test_embed_says_when_glove_stands_in(cli, examples, method):
    embed = ("embed", examples / "posts.jsonl", "--force", "-o")
    assert cli(*embed, "default.txt").err.count("GloVe") == (method == "glove")
    assert "GloVe" not in cli(*embed, "named.txt", "--method", method).err
    assert Path("default.txt").read_bytes() == Path("named.txt").read_bytes()
    tokens = cli(*embed, "tokens.txt", "--method", "glove", "--attrs", "gender")
    assert tokens.err.count("GloVe") == (method == "glove")


def test_a_model_records_what_trained_its_attribute_vectors(cli, examples, method):
    train = ("train", examples / "labeled.jsonl", "--from", "none", "--epochs", 1, "-o")
    assert cli(*train, "both", "--attrs", "age").err.count("GloVe") == (method == "glove")
    assert "GloVe" not in cli(*train, "text", "--attrs", "none").err
    both, text = (json.loads(Path(name, "model.json").read_bytes()) for name in ("both", "text"))
    assert both["provenance"]["attribute_vectors"] == method
    assert "attribute_vectors" not in text["provenance"]


def test_a_study_says_when_glove_stands_in(labeled, tmp_path, method):
    options = {"recipes": "ucrnn", "attrs": "age", "folds": 2, "sizes": [30], "workers": 1}
    options |= {"settings": {"train.epochs": 1}, "output": tmp_path}
    for _ in ("trained", "resumed"):
        notes = senticli.compare(labeled[:300], **options).attrs["notes"]
        assert notes.count(GLOVE_INSTEAD) == (method == "glove")
    page = (tmp_path / "results.html").read_text("utf-8")
    assert ("GloVe in place of word2vec" in page) == (method == "glove")
