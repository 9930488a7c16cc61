"""A senticli plugin that reads posts through a sentiment lexicon."""

from collections.abc import Iterator
from pathlib import Path

from senticli.plugin import Extractor, FileText, Recipe, hookimpl


@hookimpl
def senticli_extractors() -> Iterator[Extractor]:
    starter = Path(__file__).with_name("starter.txt").read_text(encoding="utf-8")
    yield Extractor(
        "lexicon",
        "Scores of a sentiment lexicon's words, with negation",
        encoder="senticli_lexicon.encoder:LexiconEncoder",
        network="senticli_lexicon.network:Lexicon",
        settings={"file": FileText(starter), "width": 16},
    )


@hookimpl
def senticli_recipes() -> Iterator[Recipe]:
    yield Recipe(
        "ucrnn-lexicon",
        "UCRNN with a lexicon as its third branch",
        extractors=("bilstm", "attribute-cnn", "lexicon"),
        start="weibo",
    )
