import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from senticli.cli.app import main

settings.register_profile("quick", max_examples=50, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Run the program in this process, in an empty folder. It must end with `status`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        capfd.readouterr()
        try:
            main([str(argument) for argument in arguments])
            code = 0
        except SystemExit as stop:
            code = stop.code or 0
        result = Result(code, *capfd.readouterr())
        assert code == status, result.err
        return result

    return run


@pytest.fixture(scope="session")
def shared():
    """The folder with the public corpora and sample exports, which are not ours to ship."""
    folder = Path(os.environ.get("SENTICLI_SHARED", ROOT.parent / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("needs the corpora: set SENTICLI_SHARED")
    return folder.resolve()


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def labeled(examples):
    """The synthetic labeled posts, as records."""
    lines = (examples / "labeled.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


@pytest.fixture
def tiny_bert(tmp_path, labeled):
    """A randomly initialized BERT that knows the characters of the synthetic posts."""
    transformers = pytest.importorskip("transformers")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces += sorted({character for row in labeled for character in row["text"]})
    folder = tmp_path / "private" / "tiny"
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    transformers.set_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return folder
