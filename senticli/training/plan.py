"""What the user asked to train, and the model that this comes to. No slow imports here."""

from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from senticli.errors import SenticliError, UsageError
from senticli.hookspecs import Recipe, Settings
from senticli.model.folder import locate, read_manifest, shipped
from senticli.model.manifest import Branch, Manifest
from senticli.registry import registry
from senticli.training.settings import LR_SCALE, LoopSettings, changed


@dataclass(frozen=True)
class Plan:
    recipe: str | None = None  # that of the start model if one is named, else ucrnn
    extractors: tuple[str, ...] = ()  # instead of the recipe's
    classifier: str | None = None
    settings: Settings = field(default_factory=dict)  # "PART.KEY" -> value
    attrs: tuple[str, ...] = ()  # without any, branches that read only attributes are left out
    start: str | Path | None = None  # a model, "none", or None for the recipe's own where it fits
    vectors: str | Path | None = None
    segmenter: str | None = None  # that of the start model, else rjieba
    seed: int = 0
    device: str = "cpu"


@dataclass
class Start:
    """The trained model that a new one starts from."""

    name: str
    folder: Path
    manifest: Manifest

    @classmethod
    def of(cls, model: str | Path) -> "Start":
        folder = locate(model)
        manifest = read_manifest(folder)
        if manifest.default_attributes == []:
            # Attributes that the model itself leaves out say nothing of a user's task.
            branches = manifest.branches.items()
            manifest.branches = {name: one for name, one in branches if _reads(name) == "text"}
        return cls(folder.resolve().name, folder, manifest)

    def source(self, extractor: str) -> str | None:
        """The branch of this model from which that extractor can take over."""
        names = (extractor, registry().extractor(extractor).inherits)
        return next((name for name in names if name in self.manifest.branches), None)

    def resized_by(self, settings: Settings) -> bool:
        """Whether these "PART.KEY" settings change a size that this model's weights have."""
        parts = {name.rpartition(".")[0] for name in settings}
        extractors = {part.spec.name for part in registry().parts if part.kind == "extractor"}
        return any(
            type(size) is int and str(settings.get(f"{part}.{key}", size)) != str(size)
            for part in parts & extractors
            if (source := self.source(part))
            for key, size in self.manifest.branches[source].settings.items()
        )


@dataclass
class Design:
    """A plan with every choice made. The manifest has yet to get targets and encoder states."""

    manifest: Manifest
    loop: LoopSettings
    start: Start | None


def design(plan: Plan, chinese: bool = True) -> Design:
    recipe, start = _recipe_and_start(plan, chinese)
    names = _extractors(plan, recipe, start)
    classifier = plan.classifier or recipe.classifier
    preparation = dict(start.manifest.preparation) if start else {}
    segmenter = plan.segmenter or preparation.get("segmenter", "rjieba")
    used = [("extractor", name) for name in names]
    used += [("classifier", classifier), ("segmenter", segmenter)]
    parts = {name: registry().part(kind, name) for kind, name in used}

    settings = {name: {**part.spec.settings, LR_SCALE: 1.0} for name, part in parts.items()}
    settings["train"] = {k: v for k, v in vars(LoopSettings()).items() if k != "lr_scales"}
    settings = changed(settings, recipe.settings, strict=False)
    inherited = _inherited(start, names, segmenter) if start else {}
    for name, branch in inherited.items():
        defaults = settings[name]
        defaults |= {k: type(defaults[k])(v) for k, v in branch.settings.items() if k in defaults}
    if start:
        settings = changed(settings, recipe.warm_settings, strict=False)
    settings = changed(settings, _for_these_parts(plan, recipe, names), strict=True)
    scales = {name: settings[name].pop(LR_SCALE) for name in parts}

    preparation |= {"attributes": _attributes(plan, names), "chinese": chinese}
    preparation |= {"segmenter": segmenter, "segmenter_settings": settings[segmenter]}
    manifest = Manifest(
        recipe.name,
        {},
        classifier,
        settings[classifier],
        preparation,
        {n: Branch(settings[n], inherited[n].state if n in inherited else {}) for n in names},
        packages={f"{p.kind}:{name}": (p.package, p.version) for name, p in parts.items()},
    )
    return Design(manifest, LoopSettings(**settings["train"], lr_scales=scales), start)


def _recipe_and_start(plan: Plan, chinese: bool) -> tuple[Recipe, Start | None]:
    named = Start.of(plan.start) if plan.start and plan.start != "none" else None
    recipe = registry().recipe(plan.recipe or (named.manifest.recipe if named else "ucrnn"))
    extractors = plan.extractors or recipe.extractors
    if named and not any(map(named.source, extractors)):
        raise UsageError(
            f"'{named.name}' has only {', '.join(named.manifest.branches)}, which this model "
            "doesn't use. Pass --from none, or another --recipe."
        )
    if plan.start or plan.vectors or not chinese or recipe.start not in shipped():
        return recipe, named
    usual = Start.of(recipe.start)
    fits = any(map(usual.source, extractors)) and not usual.resized_by(plan.settings)
    return recipe, usual if fits else None


def _reads(extractor: str) -> str:
    return registry().extractor(extractor).reads


def _extractors(plan: Plan, recipe: Recipe, start: Start | None) -> list[str]:
    names = list(plan.extractors or recipe.extractors)
    if not plan.attrs:
        names = [(_reads(n) == "both" and registry().extractor(n).inherits) or n for n in names]
    if start and not plan.extractors:
        covered = set(map(start.source, names))
        kept = [n for n in start.manifest.branches if n not in covered and _reads(n) == "text"]
        names += [*kept, *recipe.warm_extractors]
    names = [name for name in dict.fromkeys(names) if plan.attrs or _reads(name) != "attributes"]
    if not plan.attrs and (not names or "both" in map(_reads, names)):
        raise SenticliError("This model needs attributes. Name those of the data with --attrs.")
    return names


def _attributes(plan: Plan, names: list[str]) -> list[str]:
    return [] if set(map(_reads, names)) == {"text"} else list(plan.attrs)


def _inherited(start: Start, names: list[str], segmenter: str) -> dict[str, Branch]:
    old = start.manifest
    inherited = {n: deepcopy(old.branches[source]) for n in names if (source := start.source(n))}
    if old.preparation["segmenter"] == segmenter:
        inherited[segmenter] = Branch(old.preparation["segmenter_settings"])
    return inherited


def _for_these_parts(plan: Plan, recipe: Recipe, names: list[str]) -> Settings:
    """The user's settings, less those of a branch that was left out for want of attributes."""
    left_out = set(plan.extractors or recipe.extractors) - set(names)
    return {k: v for k, v in plan.settings.items() if k.rpartition(".")[0] not in left_out}
