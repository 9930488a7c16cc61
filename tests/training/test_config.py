"""What `train` makes of its arguments."""

from dataclasses import replace

import pytest
import torch

import senticli
from senticli.errors import UsageError
from senticli.hookspecs import NamedModel, Recipe
from senticli.progress import Listener
from senticli.registry import Part, registry
from senticli.training.config import TrainingConfig, resolve_config
from senticli.training.fit import torch_threads

QUICK = {"epochs": 1, "attrs": "none"}
SCRATCH = {**QUICK, "start": "none", "settings": {"train.vectors": "none"}}


@pytest.fixture
def install(monkeypatch):
    """Add a spec to the registry for one test."""

    def add(kind, spec):
        part = Part(kind, spec, "test", "senticli-test", "1")
        monkeypatch.setattr(registry(), "parts", [*registry().parts, part])

    return add


@pytest.mark.parametrize(
    ("parts", "branch", "classifier"),
    [
        ({"classifier": "gated"}, "bilstm", "gated"),
        ({"extractors": ["textcnn"]}, "textcnn", "concat"),
    ],
)
def test_from_keeps_the_parts_of_the_model(tmp_path, labeled, parts, branch, classifier):
    first = senticli.train(labeled[:60], tmp_path / "first", **SCRATCH, **parts)
    second = senticli.train(
        labeled[:60], tmp_path / "second", start=tmp_path / "first", lr=1e-9, **QUICK
    )
    assert (next(iter(second.manifest.branches)), second.manifest.classifier) == (
        branch,
        classifier,
    )
    assert second.manifest.provenance["start"] == "first"
    assert first.targets == second.targets


@pytest.mark.parametrize("value", ["-1", "0"])
def test_a_plugin_s_setting_may_be_any_number(install, value):
    install(
        "extractor", replace(registry().extractor("char-ngrams"), name="mine", settings={"axis": 1})
    )
    config = TrainingConfig(extractors=("mine",), settings={"mine.axis": value})
    assert resolve_config(config).manifest.branches["mine"].settings == {"axis": int(value)}


@pytest.mark.parametrize("setting", ["bilstm.hidden=0", "concat.dropout=1", "train.batch=-1"])
def test_a_size_or_a_share_keeps_its_range(setting):
    key, value = setting.split("=")
    with pytest.raises(UsageError, match=f"{key} can't be"):
        resolve_config(TrainingConfig(start="none", settings={key: value}))


def test_an_extractor_and_a_classifier_may_share_a_name(install, tmp_path, labeled):
    install("extractor", replace(registry().extractor("char-ngrams"), name="twin"))
    install("classifier", replace(registry().classifier("concat"), name="twin"))
    options = SCRATCH | {"extractors": ["twin"], "classifier": "twin", "settings": {"twin.bits": 8}}
    model = senticli.train(labeled[:60], tmp_path / "m", **options)
    assert model.manifest.branches["twin"].settings["bits"] == 8
    assert model.predict("真不错")[0]["pred_label"] in model.targets["label"]


def test_a_recipe_s_start_is_used_or_an_error(install, tmp_path, labeled):
    senticli.train(labeled[:60], tmp_path / "m", **SCRATCH)
    install("model", NamedModel("own", "", folder=tmp_path / "m"))
    install("recipe", Recipe("from-own", "", ("bilstm",), start="own"))
    install("recipe", Recipe("from-nothing", "", ("bilstm",), start="nothing"))
    assert resolve_config(TrainingConfig("from-own")).start.folder == tmp_path / "m"
    with pytest.raises(UsageError, match="no model or folder 'nothing'"):
        resolve_config(TrainingConfig("from-nothing"))


def test_a_mistyped_keyword_is_named(tmp_path, labeled):
    with pytest.raises(senticli.SenticliError, match="Did you mean 'epochs'"):
        senticli.train(labeled, tmp_path / "m", epoch=3)


def test_a_small_network_trains_on_one_thread(tmp_path, labeled):
    threads = set()

    class Watching(Listener):
        def progress(self, task, done, total):
            threads.add(torch.get_num_threads())

    with torch_threads(2):
        senticli.train(labeled[:60], tmp_path / "m", listener=Watching(), **SCRATCH)
        assert torch.get_num_threads() == 2
    assert threads == {1}
