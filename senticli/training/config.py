"""What the user asked to train, and the model that this comes to. No slow imports here."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from senticli.datasets import Dataset
from senticli.errors import SenticliError, UsageError, unknown
from senticli.hookspecs import Recipe, Settings
from senticli.model import Branch, Manifest, find_model
from senticli.model.folder import read_manifest
from senticli.registry import registry
from senticli.settings import PartSettings, apply_settings
from senticli.text import clean_block

#: Any part takes this key: its learning rate as a multiple of train.lr. 0 freezes the part.
LR_SCALE = "lr_scale"

_CHOICES = {"schedule": ("constant", "linear"), "vectors": ("none", "glove")}
_SIZES = ("lr", "batch", "epochs", "patience", "damping", "validation")


@dataclass
class LoopSettings:
    """The settings of the training loop: `--set train.KEY=VALUE`."""

    lr: float = 0.001
    batch: int = 64
    epochs: int = 40  # at most
    patience: int = 3  # epochs without a better validation loss
    least_steps: int = 100  # no earlier epoch counts as best: a few validation posts often mislead
    schedule: str = "constant"  # or "linear": warm up, then fall to 0 at the last epoch
    average: bool = False  # validate and keep the mean of an epoch's weights, not its last ones
    weight_decay: float = 0.0
    damping: float = 1e-8  # Adam's epsilon for sparse tables: more slows the rows of rare words
    balance: float = 0.0  # 1 gives every class the same weight in the loss; 0 every post
    attribute_dropout: float = 0.1  # for each value, and for all of a post's values together
    validation: float = 0.15  # the share of posts set aside
    refit_below: int = 0  # with fewer posts, train again with the validation posts too
    vectors: str = "none"  # "glove" starts new tables from vectors of the training posts

    def __post_init__(self) -> None:
        for key, value in vars(self).items():
            if key in _CHOICES and value not in _CHOICES[key]:
                raise unknown(f"train.{key}", value, _CHOICES[key])
            if key not in _CHOICES and (value < 0 or (key == "validation" and value >= 1)):
                raise UsageError(f"train.{key} can't be '{value}'.")


@dataclass(frozen=True)
class TrainingConfig:
    """What the user asked to train. `resolve_config` makes the choices that it leaves open."""

    recipe: str | None = None  # that of the start model if one is named, else ucrnn
    extractors: tuple[str, ...] = ()  # instead of the recipe's
    classifier: str | None = None
    settings: Settings = field(default_factory=dict)  # "PART.KEY" -> value
    attrs: tuple[str, ...] = ()  # without any, branches that read only attributes are left out
    start: Any = None  # a model, "none", or None for the recipe's own where it fits
    vectors: str | Path | None = None
    segmenter: str | None = None  # that of the start model, else rjieba
    seed: int = 0
    device: str = "cpu"


@dataclass
class WarmStart:
    """The trained model that a new one starts from."""

    name: str
    folder: Path
    manifest: Manifest

    @classmethod
    def of(cls, model: Any) -> WarmStart:
        """Read the manifest of a model, given its name or folder."""
        if (folder := find_model(model).folder) is None:
            raise UsageError(f"'{model}' is no trained network, so nothing can start from it.")
        manifest = read_manifest(folder)
        if manifest.default_attributes == []:
            # Attributes that the model itself leaves out say nothing of a user's task.
            branches = manifest.branches.items()
            manifest.branches = {name: one for name, one in branches if _reads(name) == "text"}
        return cls(folder.name, folder, manifest)

    def source(self, extractor: str) -> str | None:
        """Return the branch of this model from which that extractor can take over."""
        names = (extractor, registry().extractor(extractor).inherits)
        return next((name for name in names if name in self.manifest.branches), None)

    def resized_by(self, settings: Settings) -> bool:
        """Return whether these "PART.KEY" settings change a size of this model's weights."""
        parts = {name.rpartition(".")[0] for name in settings}
        return any(
            type(size) is int and str(settings.get(f"{part}.{key}", size)) != str(size)
            for part in parts.intersection(registry().names("extractor"))
            if (source := self.source(part))
            for key, size in self.manifest.branches[source].settings.items()
        )


@dataclass
class ResolvedConfig:
    """A config with every choice made. The manifest has yet to get targets and encoder states."""

    manifest: Manifest
    loop: LoopSettings
    lr_scales: dict[str, float]  # by "kind:name"
    start: WarmStart | None


def resolve_config(config: TrainingConfig, chinese: bool = True) -> ResolvedConfig:
    """Choose the recipe, the start model, the parts and all settings."""
    recipe, start = _recipe_and_start(config, chinese)
    names = _extractors(config, recipe, start)
    classifier = config.classifier or recipe.classifier
    preparation = dict(start.manifest.preparation) if start else {}
    segmenter = config.segmenter or preparation.get("segmenter", "rjieba")
    used = [
        *(("extractor", n) for n in names),
        ("classifier", classifier),
        ("segmenter", segmenter),
    ]
    parts = {f"{kind}:{name}": registry().part(kind, name) for kind, name in used}

    # Later changes win: the recipe's, the start model's, the recipe's for a start, the user's.
    settings = {key: PartSettings.of(part.spec) for key, part in parts.items()}
    for part in settings.values():
        part.values[LR_SCALE] = 1.0
    loop = PartSettings("train", asdict(LoopSettings()), _SIZES)
    everything = [*settings.values(), loop]
    apply_settings(everything, recipe.settings, strict=False)
    inherited = _inherited(start, names, classifier, segmenter) if start else {}
    for key, branch in inherited.items():
        values = settings[key].values
        values |= {k: type(values[k])(v) for k, v in branch.settings.items() if k in values}
    if start:
        apply_settings(everything, recipe.warm_settings, strict=False)
    apply_settings(everything, _for_these_parts(config, recipe, names))
    scales = {key: part.values.pop(LR_SCALE) for key, part in settings.items()}
    if min(scales.values()) < 0:
        raise UsageError(f"An {LR_SCALE} can't be below 0.")

    attributes = [] if set(map(_reads, names)) == {"text"} else list(config.attrs)
    preparation |= {"attributes": attributes, "chinese": chinese, "segmenter": segmenter}
    preparation["segmenter_settings"] = settings[f"segmenter:{segmenter}"].values
    branches = {}
    for name in names:
        key = f"extractor:{name}"
        branches[name] = Branch(settings[key].values, inherited.get(key, Branch({})).state)
    manifest = Manifest(
        recipe=recipe.name,
        targets={},
        classifier=classifier,
        classifier_settings=settings[f"classifier:{classifier}"].values,
        preparation=preparation,
        branches=branches,
        packages={key: (part.package, part.version) for key, part in parts.items()},
    )
    return ResolvedConfig(manifest, LoopSettings(**loop.values), scales, start)


def resolve_for(dataset: Dataset, config: TrainingConfig) -> ResolvedConfig:
    """Resolve a config for the language of a dataset."""
    sample = dataset.posts.texts[:: max(len(dataset) // 5000, 1)]
    return resolve_config(config, clean_block(sample).is_chinese())


def _recipe_and_start(config: TrainingConfig, chinese: bool) -> tuple[Recipe, WarmStart | None]:
    named = WarmStart.of(config.start) if config.start and config.start != "none" else None
    if named and not config.recipe:
        recipe = _recipe_of(named)
    else:
        recipe = registry().recipe(config.recipe or "ucrnn")
    extractors = config.extractors or recipe.extractors
    if named and not any(map(named.source, extractors)):
        raise UsageError(
            f"'{named.name}' has only {', '.join(named.manifest.branches)}, which this model "
            "doesn't use. Pass --from none, or another --recipe."
        )
    if config.start or config.vectors or not chinese or not recipe.start:
        return recipe, named
    usual = WarmStart.of(recipe.start)
    fits = any(map(usual.source, extractors)) and not usual.resized_by(config.settings)
    return recipe, usual if fits else None


def _recipe_of(start: WarmStart) -> Recipe:
    """Return a model's recipe, with the parts that --extractor and --classifier gave the model."""
    recipe, own = registry().recipe(start.manifest.recipe), list(start.manifest.branches)
    classifier = registry().classifier(start.manifest.classifier)
    recipe = replace(recipe, classifier=classifier.warm_start_as or classifier.name)
    of_attributes = [name for name in own if _reads(name) == "attributes"]
    of_text = [name for name in recipe.extractors if _reads(name) != "attributes"]
    if not (of_text and all(map(start.source, of_text))):
        of_text = [name for name in own if name not in of_attributes]
        recipe = replace(recipe, warm_extractors=())
    if all(_reads(name) == "text" for name in [*own, *of_text]):
        of_attributes = [name for name in recipe.extractors if _reads(name) == "attributes"]
    return replace(recipe, extractors=(*of_text, *of_attributes))


def _reads(extractor: str) -> str:
    return registry().extractor(extractor).reads


def _text_part(extractor: str) -> str:
    """Return the extractor that stands in for one that reads both text and attributes."""
    spec = registry().extractor(extractor)
    return spec.inherits if spec.reads == "both" and spec.inherits else extractor


def _extractors(config: TrainingConfig, recipe: Recipe, start: WarmStart | None) -> list[str]:
    names = list(config.extractors or recipe.extractors)
    if not config.attrs:
        names = list(map(_text_part, names))
    if start and not config.extractors:
        covered = set(map(start.source, names))
        kept = [n for n in start.manifest.branches if n not in covered and _reads(n) == "text"]
        names += [*kept, *recipe.warm_extractors]
    names = [name for name in dict.fromkeys(names) if config.attrs or _reads(name) != "attributes"]
    if not config.attrs and (not names or "both" in map(_reads, names)):
        raise SenticliError("This model needs attributes. Name those of the data with --attrs.")
    return names


def _inherited(
    start: WarmStart, names: list[str], classifier: str, segmenter: str
) -> dict[str, Branch]:
    """Return the start model's settings and state for each "kind:name" that it has too."""
    old = start.manifest
    sources = {f"extractor:{name}": start.source(name) for name in names}
    inherited = {key: _copy(old.branches[source]) for key, source in sources.items() if source}
    if old.classifier == classifier:
        inherited[f"classifier:{classifier}"] = Branch(old.classifier_settings)
    if old.preparation["segmenter"] == segmenter:
        inherited[f"segmenter:{segmenter}"] = Branch(old.preparation["segmenter_settings"])
    return inherited


def _copy(branch: Branch) -> Branch:
    """Return a deep copy. For a large vocabulary, `deepcopy` takes many times as long."""
    return Branch(**msgspec.to_builtins(branch))


def _for_these_parts(config: TrainingConfig, recipe: Recipe, names: list[str]) -> Settings:
    """Return the user's settings, less those of a branch that lacks its attributes."""
    left_out = set(config.extractors or recipe.extractors) - set(names)
    return {k: v for k, v in config.settings.items() if k.rpartition(".")[0] not in left_out}
