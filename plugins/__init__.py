"""The built-in plugins. They reach the core through an entry point, like anyone's."""

from senticli.hookspecs import Classifier, Extractor, Recipe, Segmenter, hookimpl
from senticli_plugins import parts, recipes


@hookimpl
def senticli_extractors() -> list[Extractor]:
    return parts.EXTRACTORS


@hookimpl
def senticli_classifiers() -> list[Classifier]:
    return parts.CLASSIFIERS


@hookimpl
def senticli_recipes() -> list[Recipe]:
    return recipes.RECIPES


@hookimpl
def senticli_segmenters() -> list[Segmenter]:
    return parts.SEGMENTERS
