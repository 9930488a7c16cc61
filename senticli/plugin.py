"""All that a plugin imports. Importing it loads neither torch nor ONNX Runtime.

docs/plugins.md explains the contract. The protocols below name what a part can opt into: it needs
only the attribute, not the base class.
"""

from typing import TYPE_CHECKING, Protocol

from senticli.attributes import missing_token
from senticli.codebook import Codebook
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
from senticli.model import Answers, Arrays, Coder, Coding, Encoder, Predictor, Prepared, Ragged
from senticli.packages import require
from senticli.text import PADDING, UNKNOWN, Cut, Vocabulary, clean

if TYPE_CHECKING:
    from torch import nn


class EncoderOptIns(Protocol):
    """The names that senticli looks for on an encoder. Each is optional."""

    words: Vocabulary  # takes in the words of --vectors, up to the setting max_words
    tokens: Vocabulary  # of attributes


class NetworkOptIns(Protocol):
    """The names that senticli looks for on an extractor's network. Each is optional."""

    word_vectors: nn.Embedding  # a row for each of the encoder's `words`; starts from vectors
    attribute_vectors: nn.Embedding  # the same for its `tokens`

    def initialize(self) -> None:
        """Fetch pre-trained weights. It is called before training from scratch, never at load."""


__all__ = [
    "OUTPUT_PREFIX",
    "PADDING",
    "UNKNOWN",
    "Answers",
    "Arrays",
    "Classifier",
    "Codebook",
    "Coder",
    "Coding",
    "Cut",
    "Encoder",
    "EncoderOptIns",
    "Extractor",
    "FileText",
    "NamedModel",
    "NetworkOptIns",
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
    "require",
    "unknown",
]
