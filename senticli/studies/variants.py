"""The models that a study sets side by side. No slow imports: a wrong name fails at once."""

from dataclasses import dataclass, replace
from typing import Any

from senticli.errors import SenticliError, UsageError
from senticli.options import Names, split_names
from senticli.training import TrainingConfig, resolve_config

FOLDS = 5
TEXT_ONLY = "text only"

#: The paper's comparison, and the model in it that UCRNN adds attributes to.
PAPER_RECIPES = ("textcnn", "charcnn", "fasttext", "textrnn", "textrcnn", "ucrnn")
PAPER_BASELINE = "textrnn"


@dataclass
class Variant:
    """One model of a study, and the one that it is tested against."""

    name: str
    baseline: str  # a variant's name; its own if nothing comes before it
    config: TrainingConfig

    @property
    def recipe(self) -> str:
        """The name of its recipe."""
        return resolve_config(self.config).manifest.recipe

    def row(self) -> dict[str, Any]:
        """Return the first columns of its row in the results."""
        attrs = list(self.config.attrs)
        return {"name": self.name, "recipe": self.recipe, "attrs": attrs, "baseline": self.baseline}


def ablation_variants(config: TrainingConfig, recipes: Names) -> list[Variant]:
    """Return text only, each attribute alone, all, all but one, and the other recipes."""
    attrs = config.attrs
    if not resolve_config(config).manifest.attributes:
        raise UsageError(
            "No branch of this model reads attributes, so there is nothing to ablate.\n"
            "Leave out --recipe, or add --extractor attribute-cnn."
        )
    variants = [Variant(TEXT_ONLY, TEXT_ONLY, _text_only(config))]
    variants += [Variant(f"text + {a}", TEXT_ONLY, replace(config, attrs=(a,))) for a in attrs]
    if len(attrs) > 1:
        variants.append(Variant("text + all", TEXT_ONLY, config))
    whole = variants[-1]
    for left_out in attrs if len(attrs) > 2 else ():
        rest = tuple(name for name in attrs if name != left_out)
        variants.append(Variant(f"all but {left_out}", whole.name, replace(config, attrs=rest)))
    others = [name for name in split_names(recipes) if name != whole.recipe]
    return variants + [Variant(name, whole.name, _as_recipe(config, name)) for name in others]


def comparison_variants(config: TrainingConfig, recipes: Names) -> list[Variant]:
    """Return a variant for each recipe, tested against textrnn or else the first."""
    recipes = split_names(recipes or PAPER_RECIPES)
    baseline = PAPER_BASELINE if PAPER_BASELINE in recipes else recipes[0]
    variants = [Variant(name, baseline, _as_recipe(config, name)) for name in recipes]
    used = {key for variant in variants for key in variant.config.settings}
    if unused := [key for key in config.settings if key not in used]:
        raise UsageError(f"None of these recipes has the part that --set {unused[0]} names.")
    return variants


def _text_only(config: TrainingConfig) -> TrainingConfig:
    try:
        resolve_config(text := replace(config, attrs=()))
    except SenticliError:  # its branches need attributes: the usual text model stands in
        return _as_recipe(text, PAPER_BASELINE)
    return text


def _as_recipe(config: TrainingConfig, recipe: str) -> TrainingConfig:
    """Return a config for another recipe, with the settings of the parts that it has too."""
    bare = replace(config, recipe=recipe, extractors=(), classifier=None, settings={})
    try:
        manifest = resolve_config(bare).manifest
    except UsageError:  # it shares no branch with --from; any other fault is raised again
        manifest = resolve_config(bare := replace(bare, start="none")).manifest
    parts = {"train", *(part.partition(":")[2] for part in manifest.packages)}
    settings = {k: v for k, v in config.settings.items() if k.rpartition(".")[0] in parts}
    resolve_config(result := replace(bare, settings=settings, attrs=tuple(manifest.attributes)))
    return result
