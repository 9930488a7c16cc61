"""What a study's results depend on, so that it never resumes with those of another."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from senticli.model.folder import locate, shipped
from senticli.registry import registry
from senticli.training.dataset import Dataset
from senticli.training.plan import Plan

_LIBRARIES = ("torch", "numpy", "scikit-learn", "gensim")


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def study_key(dataset: Dataset, plans: Iterable[Plan], *design: object) -> str:
    """Changes with the data, the settings, the code and any file that a plan names."""
    plans = list(plans)
    labels = [
        (name, one.classes, one.probabilities.tolist()) for name, one in dataset.targets.items()
    ]
    parts = registry().parts
    paths = {
        *(path for package in _packages() for path in _homes(package)),
        *(locate(plan.start) for plan in plans if plan.start not in (None, "none")),
        *shipped().values(),
    }
    settings = [*(plan.settings for plan in plans), *(part.spec.settings for part in parts)]
    values = [*(plan.vectors for plan in plans), *(v for one in settings for v in one.values())]
    paths |= {Path(str(value)) for value in values if _is_path(value)}
    return digest(
        (dataset.posts, dataset.authors, labels),
        (plans, design, parts, list(map(version, _LIBRARIES))),
        [stamp for path in sorted(paths) for stamp in _stamps(path)],
    )


def _packages() -> set[str]:
    """Whole packages, since a network's behavior may lie in any module or table beside it."""
    references = [
        getattr(part.spec, name, "")
        for part in registry().parts
        for name in ("encoder", "network", "build")
    ]
    return {"senticli", *(one.partition(":")[0].partition(".")[0] for one in references if one)}


def _homes(package: str) -> list[Path]:
    if not (spec := find_spec(package)):
        return []
    places = [*(spec.submodule_search_locations or ()), spec.origin]
    return [Path(place) for place in places if place]


def _is_path(value: object) -> bool:
    # Unlike Path.exists, this answers for a setting of any length.
    return isinstance(value, str | Path) and os.path.exists(value)  # noqa: PTH110


def _stamps(path: Path) -> Iterator[tuple[str, int, int]]:
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file() and "__pycache__" not in file.parts:
            yield file.name, file.stat().st_size, file.stat().st_mtime_ns
