"""All that a plugin imports. Importing it loads neither torch nor ONNX Runtime.

docs/plugins.md explains the contract. The protocols below name what a part can opt into: it needs
only the attribute, not the base class.
"""

from typing import TYPE_CHECKING, Protocol

from senticli.attributes import missing_token
from senticli.errors import SenticliError, UsageError, unknown
from senticli.hookspecs import (
    OUTPUT_PREFIX,
    Classifier,
    Extractor,
    FileText,
    NamedModel,
    Recipe,
    Segmenter,
    Settings,
    hookimpl,
)
from senticli.model import Answers, Arrays, Encoder, Predictor, Prepared, Ragged
from senticli.text import PADDING, UNKNOWN, Cut, Vocabulary, clean

if TYPE_CHECKING:
    from torch import nn


class HasWords(Protocol):
    """An encoder whose vocabulary takes in the words of `--vectors`.

    Its setting `embedding` becomes their width, and `max_words` limits their number.
    """

    words: Vocabulary


class HasWordVectors(Protocol):
    """A network whose table, a row for each of its encoder's `words`, starts from vectors."""

    word_vectors: "nn.Embedding"


class HasTokens(Protocol):
    """An encoder with a vocabulary of attribute tokens."""

    tokens: Vocabulary


class HasAttributeVectors(Protocol):
    """A network whose table, a row for each of its encoder's `tokens`, starts from vectors."""

    attribute_vectors: "nn.Embedding"


class HasInitialize(Protocol):
    """A network that starts from pre-trained weights."""

    def initialize(self) -> None:
        """Fetch the weights. This is called before training from scratch, and never at load."""


__all__ = [
    "OUTPUT_PREFIX",
    "PADDING",
    "UNKNOWN",
    "Answers",
    "Arrays",
    "Classifier",
    "Cut",
    "Encoder",
    "Extractor",
    "FileText",
    "HasAttributeVectors",
    "HasInitialize",
    "HasTokens",
    "HasWordVectors",
    "HasWords",
    "NamedModel",
    "Predictor",
    "Prepared",
    "Ragged",
    "Recipe",
    "Segmenter",
    "SenticliError",
    "Settings",
    "UsageError",
    "Vocabulary",
    "clean",
    "hookimpl",
    "missing_token",
    "unknown",
]
