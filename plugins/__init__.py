"""The built-in plugins. They reach the core through an entry point, like anyone's."""

from importlib.resources import files

from senticli.plugin import Classifier, Extractor, NamedModel, Recipe, Segmenter, hookimpl

from . import parts, recipes

_SHIPPED = {
    "weibo": "The default: UCRNN, with character n-grams",
    "weibo-fast": "Character n-grams alone, for the largest exports",
    "weibo-bert": "A transformer: the most accurate, and hundreds of times slower",
}
_LLM = NamedModel(
    "llm:",
    "Any LLM at OPENAI_BASE_URL, coding by a codebook",
    build="senticli_plugins.llm.coder:ChatCoder",
    coder=True,
)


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
    """Return the shipped models, and the prefix for LLMs."""
    root = files("senticli_models")
    shipped = [NamedModel(name, summary, str(root / name)) for name, summary in _SHIPPED.items()]
    return [*shipped, _LLM]
