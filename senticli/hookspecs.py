"""The five plugin hooks, and the light specs that they return. Plugins import `senticli.plugin`.

A spec names its code as "module:object", which is imported only when the part is used, so that
registering a plugin never imports torch. `settings` are defaults that `--set NAME.KEY=` changes.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Literal

import pluggy

hookspec = pluggy.HookspecMarker("senticli")
hookimpl = pluggy.HookimplMarker("senticli")

Settings = Mapping[str, Any]

#: `--from` keeps the rows of matching classes in a classifier's parameters whose names start so.
OUTPUT_PREFIX = "output"

#: An encoder's vocabulary -> the table of its network that vectors can start.
TABLES = {"words": "word_vectors", "tokens": "attribute_vectors"}


class FileText(str):
    """The default of a setting for which users name a file. The part gets the file's text."""


@dataclass(frozen=True)
class Extractor:
    """One branch of a model: posts -> arrays -> a vector."""

    name: str
    summary: str
    encoder: str  # a torch-free subclass of Encoder
    network: str  # Module(encoder, settings), with .width and forward(**arrays) -> [batch, width]
    settings: Settings = field(default_factory=dict)
    reads: Literal["text", "attributes", "both"] = "text"
    exportable: bool = True  # False makes `label` run the model in torch instead of ONNX Runtime
    inherits: str | None = None  # a trained model's branch that this one can start from
    needs: tuple[str, ...] = ()  # settings without which `plugins check` passes over it
    quantized: bool = False  # for a large network: store and label with 8-bit matrices
    sizes: tuple[str, ...] = ()  # settings that must be above 0


@dataclass(frozen=True)
class Classifier:
    """Named branch vectors -> logits for all classes of all targets."""

    name: str
    summary: str
    network: str  # Module(widths, outputs, settings), with forward(branches) -> [batch, outputs]
    settings: Settings = field(default_factory=dict)
    exportable: bool = True
    sizes: tuple[str, ...] = ()  # settings that must be above 0
    warm_start_as: str | None = None  # what --from uses instead, if its settings fix the classes


@dataclass(frozen=True)
class Recipe:
    """A named assembly. Its settings are keyed "PART.KEY"; the part "train" is the loop."""

    name: str
    summary: str
    extractors: tuple[str, ...]
    classifier: str = "concat"
    settings: Settings = field(default_factory=dict)
    start: str | None = None  # the name of the model to start from, where the language fits
    warm_extractors: tuple[str, ...] = ()  # added when starting from a trained model
    warm_settings: Settings = field(default_factory=dict)  # likewise


@dataclass(frozen=True)
class Segmenter:
    """Text -> words."""

    name: str
    summary: str
    build: str  # build(settings) -> a function from a string to its words, losing no character
    settings: Settings = field(default_factory=dict)


@dataclass(frozen=True)
class NamedModel:
    """A model that `--model NAME` finds: a trained folder, a `Predictor` or a `Coder`.

    A name that ends in a colon is a prefix, and stands for every name that starts with it.
    """

    name: str
    summary: str
    folder: str | PathLike[str] | None = None  # what `train` wrote
    build: str | None = None  # or build(name) -> a Predictor; it gets what follows a prefix
    coder: bool = False  # True makes it build(name, codebook, settings) -> a Coder

    def __post_init__(self) -> None:
        if (self.folder is None) == (self.build is None):
            raise ValueError(f"the model '{self.name}' needs either `folder` or `build`")

    @property
    def settings_prefix(self) -> str:
        """What starts the keys of a coder's settings, as in `--set llm.batch=10`."""
        return f"{self.name.removesuffix(':')}."


@hookspec
def senticli_extractors() -> Iterable[Extractor]:
    """Return this plugin's feature extractors."""
    return ()


@hookspec
def senticli_classifiers() -> Iterable[Classifier]:
    """Return this plugin's classifiers. A way to fuse branches is a classifier."""
    return ()


@hookspec
def senticli_recipes() -> Iterable[Recipe]:
    """Return this plugin's recipes."""
    return ()


@hookspec
def senticli_segmenters() -> Iterable[Segmenter]:
    """Return this plugin's word segmenters."""
    return ()


@hookspec
def senticli_models() -> Iterable[NamedModel]:
    """Return this plugin's ready-made models."""
    return ()
