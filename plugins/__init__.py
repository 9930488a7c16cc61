"""The built-in plugins. They reach the core through an entry point, like anyone's."""

from importlib.resources import files

from senticli.plugin import Classifier, Extractor, NamedModel, Recipe, Segmenter, hookimpl

from . import parts, recipes

_SHIPPED = {
    "weibo": "The default: UCRNN, with character n-grams",
    "weibo-fast": "Character n-grams alone, for the largest exports",
}


@hookimpl
def senticli_extractors() -> list[Extractor]:
    """Return the built-in feature extractors."""
    return parts.EXTRACTORS


@hookimpl
def senticli_classifiers() -> list[Classifier]:
    """Return the built-in classifiers."""
    return parts.CLASSIFIERS


@hookimpl
def senticli_recipes() -> list[Recipe]:
    """Return the built-in recipes."""
    return recipes.RECIPES


@hookimpl
def senticli_segmenters() -> list[Segmenter]:
    """Return the built-in word segmenters."""
    return parts.SEGMENTERS


@hookimpl
def senticli_models() -> list[NamedModel]:
    """Return the shipped models."""
    root = files("senticli_models")
    return [NamedModel(name, summary, str(root / name)) for name, summary in _SHIPPED.items()]
