"""Finds the model that a user names, without loading its network."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from senticli.codebook import Codebook, builtin_codebook, read_codebook
from senticli.errors import SenticliError, UsageError, unknown
from senticli.hookspecs import NamedModel
from senticli.model.folder import MANIFEST, read_manifest
from senticli.model.predictions import Predictor
from senticli.options import Names
from senticli.posts import named_attributes
from senticli.registry import registry, resolve
from senticli.text import NICKNAME


@dataclass(frozen=True)
class ModelInfo:
    """What is known of a model before it is loaded. Workers load it from this."""

    name: str  # as the user gave it
    targets: dict[str, list[str]]
    fingerprint: str
    learned_attributes: list[str]
    attributes: list[str]  # those that it is to read
    packages: list[str]  # that a machine needs to run it
    folder: Path | None = None  # None for a plugin's `Predictor` or `Coder`
    is_named: bool = True  # whether a plugin gives it by name, so that any machine finds it
    threaded: bool = False  # whether it uses the cores by itself, in one process
    codebook: Codebook | None = None  # that of a `Coder`
    built: Any = field(default=None, compare=False, repr=False)  # the `Predictor` or `Coder`

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"built": None}  # another process builds its own

    @property
    def fields(self) -> list[str]:
        """What to read of a post beside its text. A coder's posts lose their author's name."""
        return [NICKNAME] if self.codebook else self.attributes

    def reading(self, attrs: Names | None) -> ModelInfo:
        """Return the model with the attributes that --attrs picks, or as it is for None."""
        if attrs is None:
            return self
        named, learned = named_attributes(attrs), self.learned_attributes
        for name in named or ():
            if name not in learned:
                raise unknown("attribute of this model named", name, learned)
        return replace(self, attributes=[n for n in learned if named is None or n in named])


def find_model(
    model: Any, codebook: Any = None, settings: Mapping[str, Any] | None = None
) -> ModelInfo:
    """Describe a loaded model, the model of a name, or the one in a folder.

    A name wins over a folder, because crawlers write a folder called `weibo`. Only a coder takes
    a `codebook`, and `settings` such as "llm.batch".
    """
    spec = registry().model(model) if isinstance(model, str) else None
    if spec and spec.coder:
        return _find_coder(model, spec, codebook, settings or {})
    if codebook is not None or settings:
        option = "--codebook" if codebook is not None else f"--set {next(iter(settings or ()))}"
        raise UsageError(f"{option} goes with the name of an LLM, as in llm:NAME, not '{model}'.")
    if isinstance(getattr(model, "info", None), ModelInfo):  # a Path has an `info` too
        return model.info
    if spec and spec.build:
        predictor = build_predictor(model)
        return _built_info(model, spec, predictor, predictor.targets, list(predictor.attributes))
    path = Path(spec.folder if spec else model)  # type: ignore[arg-type]
    if not path.exists() and not spec:
        raise unknown("model or folder", str(model), registry().names("model"))
    if not (path / MANIFEST).is_file():
        raise SenticliError(
            f"'{model}' is not a model folder: it has no {MANIFEST}. `senticli train` makes one."
        )
    manifest = read_manifest(path)
    default = manifest.default_attributes
    return ModelInfo(
        name=str(model),
        targets=manifest.targets,
        fingerprint=manifest.fingerprint,
        learned_attributes=manifest.attributes,
        attributes=manifest.attributes if default is None else default,
        packages=[package for package, _ in manifest.packages.values()],
        folder=path.resolve(),
        is_named=spec is not None,
        threaded=manifest.quantized,
    )


def _find_coder(name: str, spec: NamedModel, source: Any, settings: Mapping[str, Any]) -> ModelInfo:
    prefix = spec.settings_prefix
    if strange := [key for key in settings if not key.startswith(prefix)]:
        raise UsageError(f"The settings of {name} start with '{prefix}': {prefix}{strange[0]}.")
    codebook = builtin_codebook() if source is None else read_codebook(source)
    own = {key.removeprefix(prefix): value for key, value in settings.items()}
    coder = _build(name, spec, codebook, own)
    return replace(_built_info(name, spec, coder, codebook.targets, []), codebook=codebook)


def _built_info(
    name: str, spec: NamedModel, built: Any, targets: Mapping[str, Any], attributes: list[str]
) -> ModelInfo:
    package = registry().part("model", spec.name).package
    targets = {target: list(classes) for target, classes in targets.items()}
    return ModelInfo(
        name, targets, built.fingerprint, attributes, attributes, [package], built=built
    )


def build_predictor(name: str) -> Predictor:
    """Call the factory of a plugin's model."""
    spec = registry().model(name)
    if not (spec and spec.build):
        raise unknown("model", name, registry().names("model"))
    predictor = _build(name, spec)
    if not all(getattr(predictor, key, None) for key in ("targets", "fingerprint")):
        raise SenticliError(f"The model '{name}' must have `targets` and a `fingerprint`.")
    return predictor


def _build(name: str, spec: NamedModel, *arguments: Any) -> Any:
    own_name = name.removeprefix(spec.name) if spec.name.endswith(":") else name
    try:
        return resolve(str(spec.build))(own_name, *arguments)
    except TypeError as error:
        raise SenticliError(
            f"{spec.build} can't be built from the model's name: {error}"
        ) from error
