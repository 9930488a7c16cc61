"""The models that a study sets side by side. No slow imports: a wrong name fails at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from senticli.errors import SenticliError, UsageError
from senticli.training.plan import Plan, design

FOLDS = 5
TEXT_ONLY = "text only"

#: The paper's comparison, and the model in it that UCRNN adds attributes to.
PAPER_RECIPES = ("textcnn", "charcnn", "fasttext", "textrnn", "textrcnn", "ucrnn")
PAPER_BASELINE = "textrnn"


@dataclass
class Variant:
    name: str
    baseline: str  # a variant's name; its own if nothing comes before it
    plan: Plan

    @property
    def recipe(self) -> str:
        return design(self.plan).manifest.recipe

    def row(self) -> dict[str, Any]:
        attrs = list(self.plan.attrs)
        return {"name": self.name, "recipe": self.recipe, "attrs": attrs, "baseline": self.baseline}


def ablation_variants(plan: Plan, recipes: Sequence[str]) -> list[Variant]:
    """Text only, each attribute alone, all, all but one, and all under the other recipes."""
    attrs = plan.attrs
    if not design(plan).manifest.attributes:
        raise UsageError(
            "No branch of this model reads attributes, so there is nothing to ablate.\n"
            "Leave out --recipe, or add --extractor attribute-cnn."
        )
    variants = [Variant(TEXT_ONLY, TEXT_ONLY, _text_only(plan))]
    variants += [Variant(f"text + {a}", TEXT_ONLY, replace(plan, attrs=(a,))) for a in attrs]
    if len(attrs) > 1:
        variants.append(Variant("text + all", TEXT_ONLY, plan))
    whole = variants[-1]
    for left_out in attrs if len(attrs) > 2 else ():
        rest = tuple(name for name in attrs if name != left_out)
        variants.append(Variant(f"all but {left_out}", whole.name, replace(plan, attrs=rest)))
    others = [name for name in _listed(recipes) if name != whole.recipe]
    return variants + [Variant(name, whole.name, _as_recipe(plan, name)) for name in others]


def comparison_variants(plan: Plan, recipes: Sequence[str]) -> list[Variant]:
    recipes = _listed(recipes or PAPER_RECIPES)
    baseline = PAPER_BASELINE if PAPER_BASELINE in recipes else recipes[0]
    variants = [Variant(name, baseline, _as_recipe(plan, name)) for name in recipes]
    used = {key for variant in variants for key in variant.plan.settings}
    if unused := [key for key in plan.settings if key not in used]:
        raise UsageError(f"None of these recipes has the part that --set {unused[0]} names.")
    return variants


def _listed(recipes: str | Sequence[str]) -> list[str]:
    names = recipes.split(",") if isinstance(recipes, str) else recipes
    return list(dict.fromkeys(name.strip() for name in names))


def _text_only(plan: Plan) -> Plan:
    try:
        design(text := replace(plan, attrs=()))
    except SenticliError:  # its branches need attributes: the usual text model stands in
        return _as_recipe(text, PAPER_BASELINE)
    return text


def _as_recipe(plan: Plan, recipe: str) -> Plan:
    """The same conditions for another recipe, as far as it has the parts that they are about."""
    bare = replace(plan, recipe=recipe, extractors=(), classifier=None, settings={})
    try:
        manifest = design(bare).manifest
    except UsageError:  # it shares no branch with --from; any other fault is raised again
        manifest = design(bare := replace(bare, start="none")).manifest
    parts = {"train", *(part.partition(":")[2] for part in manifest.packages)}
    settings = {k: v for k, v in plan.settings.items() if k.rpartition(".")[0] in parts}
    design(result := replace(bare, settings=settings, attrs=tuple(manifest.attributes)))
    return result
