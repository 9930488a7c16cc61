"""What a study's results depend on, so that it never resumes with those of another."""

import hashlib
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from senticli.datasets import Dataset
from senticli.model import find_model
from senticli.packages import is_installed
from senticli.registry import registry
from senticli.training import TrainingConfig

_LIBRARIES = {"torch": "torch", "numpy": "numpy", "sklearn": "scikit-learn", "gensim": "gensim"}


def study_key(dataset: Dataset, configs: Iterable[TrainingConfig], *design: object) -> str:
    """Return a hash of the data, the settings, the code and any file that a config names."""
    configs = list(configs)
    labels = [
        (name, one.classes, one.probabilities.tolist()) for name, one in dataset.targets.items()
    ]
    parts = registry().parts
    # Whole packages, as a network may depend on any of their modules.
    packages = {"senticli"}.union(*(part.code_packages for part in parts))
    paths = {
        *(path for package in packages for path in _locations(package)),
        *(Path(part.spec.folder) for part in parts if getattr(part.spec, "folder", None)),
    }
    starts = {str(config.start): config.start for config in configs if config.start}
    models = [find_model(start).fingerprint for start in starts.values() if start != "none"]
    settings = [
        *(config.settings for config in configs),
        *(getattr(part.spec, "settings", {}) for part in parts),
    ]
    values = [
        *(config.vectors for config in configs),
        *(v for one in settings for v in one.values()),
    ]
    paths |= {Path(v) for v in values if isinstance(v, str | Path) and v and Path(v).exists()}
    stamps = [stamp for path in sorted(paths) for stamp in _stamps(path)]
    versions = [version(name) for module, name in _LIBRARIES.items() if is_installed(module)]
    everything = (dataset.posts, labels, configs, design, parts, models, versions, stamps)
    return hashlib.sha256(ascii(everything).encode()).hexdigest()[:24]


def _locations(package: str) -> list[Path]:
    if not (spec := find_spec(package)):
        return []
    places = [*(spec.submodule_search_locations or ()), spec.origin]
    return [Path(place) for place in places if place]


def _stamps(path: Path) -> Iterator[tuple[str, int, int]]:
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file() and "__pycache__" not in file.parts:
            yield file.name, file.stat().st_size, file.stat().st_mtime_ns
