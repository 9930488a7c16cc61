"""The loop's own settings, and how `--set PART.KEY=VALUE` reaches any part."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from senticli.errors import UsageError, unknown
from senticli.hookspecs import FileText, Settings

#: Any part takes this key: its learning rate as a multiple of train.lr. 0 freezes the part.
LR_SCALE = "lr_scale"

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_CHOICES = {"train.schedule": ("constant", "linear"), "train.vectors": ("none", "glove")}
_MAY_BE_ZERO = ("train.least_steps", "train.refit_below")
_ABOVE_ZERO = ("train.lr", "train.damping", "train.validation")
_SHARES = ("dropout", "validation")  # keys that end so are below 1


@dataclass
class LoopSettings:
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
    lr_scales: dict[str, float] = field(default_factory=dict)  # by part


def changed(parts: Mapping[str, Settings], changes: Settings, strict: bool) -> dict[str, dict]:
    """The parts' settings after `changes`. A recipe may name parts that aren't there; users not."""
    result = {part: dict(settings) for part, settings in parts.items()}
    for name, value in changes.items():
        part, _, key = name.rpartition(".")
        if part in result and key in result[part]:
            result[part][key] = _typed(name, value, result[part][key])
        elif strict and part in parts:
            raise unknown("setting", name, (f"{part}.{key}" for key in parts[part]))
        elif strict:
            raise unknown("part of this model named", part or name, parts)
    return result


def _typed(name: str, value: Any, default: Any) -> Any:
    if isinstance(default, FileText):
        from senticli.exports.streams import read_text

        return FileText(read_text(Path(value)))
    if name in _CHOICES and value not in _CHOICES[name]:
        raise unknown(name, str(value), _CHOICES[name])
    try:
        return _like(default, value, name)
    except (ValueError, KeyError, TypeError):
        example = ",".join(map(str, default)) if isinstance(default, list | tuple) else default
        raise UsageError(f"{name} can't be '{value}'. It takes a value like {example}.") from None


def _like(default: Any, value: Any, name: str) -> Any:
    if isinstance(default, bool):
        return _TRUTH[str(value).lower()]
    if isinstance(default, int | float):
        number = type(default)(value)
        least = 1 if isinstance(default, int) and default > 0 and name not in _MAY_BE_ZERO else 0
        if name in _ABOVE_ZERO and number <= 0:
            raise ValueError
        if not least <= number < (1 if name.endswith(_SHARES) else float("inf")):
            raise ValueError
        return number
    if isinstance(default, list | tuple):
        items = value.strip("[]()").split(",") if isinstance(value, str) else value
        return [_like(default[0] if default else "", item, name) for item in items]
    return str(value) if isinstance(default, str) else value
