"""Label Weibo posts with sentiment and emotion.

The public functions are imported on first use, so that `import senticli` costs nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_HOMES = {
    "SenticliError": "senticli.errors",
    "ablate": "senticli.studies",
    "compare": "senticli.studies",
    "embed": "senticli.vectors",
    "evaluate": "senticli.evaluation",
    "explain": "senticli.model",
    "label": "senticli.labeling",
    "load": "senticli.model",
    "report": "senticli.reporting.api",
    "sample": "senticli.reporting.sheets.sampling",
    "train": "senticli.training",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'senticli' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
