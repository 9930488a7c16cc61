import pytest

from senticli.registry import registry
from senticli.testing import assert_plugin, check_part

NETWORK_CHECKS = {"width", "learns", "batch", "gaps", "saving", "onnx"}
BUILT_IN = [p for p in registry().parts if p.package == "senticli" and p.spec.name != "transformer"]


@pytest.mark.parametrize("part", BUILT_IN, ids=lambda part: f"{part.kind}-{part.spec.name}")
def test_built_ins_pass(part):
    result = check_part(part, {})
    assert result.failed == {}
    assert result.passed or result.subject.endswith(":")  # a prefix is no one model
    if part.kind in ("extractor", "classifier"):
        assert part.spec.exportable
        assert set(result.passed) >= NETWORK_CHECKS


def test_the_transformer_is_checked_only_with_a_model(tmp_path):
    transformers = pytest.importorskip("transformers")
    part = registry().part("extractor", "transformer")
    assert "--set transformer.model=" in check_part(part, {}).skipped

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"哈泪开心难过"]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(tmp_path)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    transformers.BertModel(config).save_pretrained(tmp_path)
    result = check_part(part, {"transformer.model": str(tmp_path)})
    assert result.failed == {}
    assert set(result.passed) >= NETWORK_CHECKS


@pytest.mark.parametrize(
    ("kind", "name", "check", "words"),
    [
        ("extractor", "absent", "builds", "faulty.networks:Nowhere"),
        ("extractor", "too-wide", "width", "[8, 8], not [8, 9]"),
        ("extractor", "constant", "learns", "50%"),
        ("extractor", "reads-padding", "batch", "Mask padding"),
        ("extractor", "divides-by-zero", "gaps", "NaN"),
        ("extractor", "needs-age", "gaps", "encoders.py, line"),
        ("extractor", "forgetful", "saving", "self.state"),
        ("extractor", "salted", "saving", "hash()"),
        ("extractor", "loops", "onnx", "exportable=False"),
        ("extractor", "heavy", "torch-free", "imports torch"),
        ("extractor", "misnamed", "opt-ins", "looks for initialize"),
        ("model", "no-folder", "loads", "not a model folder"),
        ("model", "by-position", "answers", "in a batch"),
        ("model", "salted-model", "fingerprint", "another process"),
        ("classifier", "one-output", "width", "[8, 1], not [8, 4]"),
        ("classifier", "first-branch", "learns", "whose attributes"),
        ("recipe", "mistyped-part", "assembles", "Did you mean 'bilstm'?"),
        ("recipe", "mistyped-setting", "assembles", "Did you mean 'bilstm.hidden'?"),
        ("segmenter", "lossy", "lossless", "every character"),
    ],
)
def test_each_fault_fails_its_own_check_and_no_other(faulty, kind, name, check, words):
    failed = check_part(registry().part(kind, name), {}).failed
    assert list(failed) == [check]
    assert words in failed[check]


@pytest.mark.parametrize("name", ["sound", "declares-loops"])
def test_a_sound_part_is_not_blamed_for_other_plugins(faulty, name):
    assert check_part(registry().part("extractor", name), {}).failed == {}


@pytest.mark.parametrize(
    ("plugin", "words"),
    [
        ("eager", "imports torch"),
        ("unimportable", "a_package_that_is_not_installed"),
        ("misspelled", "senticli_extractor"),
        ("undecorated", "@hookimpl"),
        ("clashing", "registered by both"),
    ],
)
def test_faults_of_a_whole_plugin(cli, faulty, plugin, words):
    with pytest.raises(AssertionError, match=words):
        assert_plugin(plugin)
    result = cli("plugins", "check", plugin, status=1)
    assert "FAIL" in result.out
    assert "checks failed" in result.err


def test_mistyped_names_are_usage_errors(cli):
    assert "Did you mean 'builtin'?" in cli("plugins", "check", "buildin", status=2).err
    result = cli("plugins", "check", "--set", "bilstm.hiden=3", status=2)
    assert "Did you mean 'bilstm.hidden'?" in result.err
