"""How `--set PART.KEY=VALUE` reaches a part's settings."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from senticli.errors import UsageError, unknown
from senticli.formats import read_text
from senticli.hookspecs import FileText, Settings

_TRUTH = {"yes": "true", "no": "false"}


@dataclass
class PartSettings:
    """The settings of one part. An extractor and a classifier may have the same `name`."""

    name: str
    values: dict[str, Any]  # at first the defaults, whose types decide how a change is read
    sizes: Collection[str] = ()  # the keys whose values must be above 0

    @classmethod
    def of(cls, spec: Any) -> PartSettings:
        """Return the default settings of a plugin's spec."""
        return cls(spec.name, dict(spec.settings), getattr(spec, "sizes", ()))

    def set(self, key: str, value: Any) -> None:
        """Change one setting, or refuse a value of another type or outside its range."""
        default = self.values[key]
        if isinstance(default, FileText):
            self.values[key] = FileText(read_text(Path(value)))
            return
        try:
            self.values[key] = self._converted(key, value, default)
        except ValueError:
            example = ",".join(map(str, default)) if isinstance(default, list | tuple) else default
            raise UsageError(
                f"{self.name}.{key} can't be '{value}'. It takes a value like {example}."
            ) from None

    def _converted(self, key: str, value: Any, default: Any) -> Any:
        if isinstance(default, list | tuple):
            items = value.strip("[]()").split(",") if isinstance(value, str) else value
            return [self._converted(key, item, default[0] if default else "") for item in items]
        if not isinstance(default, int | float):
            return str(value) if isinstance(default, str) else value
        text = str(value).strip().lower()
        number = float(text) if isinstance(default, float) else _TRUTH.get(text, text)
        number = msgspec.convert(number, type(default), strict=False)
        if not math.isfinite(number) or (key in self.sizes and number <= 0):
            raise ValueError
        if key.endswith("dropout") and not 0 <= number < 1:
            raise ValueError
        return number


def apply_settings(parts: Sequence[PartSettings], changes: Settings, strict: bool = True) -> None:
    """Apply "PART.KEY" changes. Unless `strict`, those of a part that isn't there are ignored."""
    for name, value in changes.items():
        part_name, _, key = name.rpartition(".")
        named = [part for part in parts if part.name == part_name]
        owners = [part for part in named if key in part.values]
        for part in owners:
            part.set(key, value)
        if strict and not named:
            names = dict.fromkeys(part.name for part in parts)
            raise unknown("part of this model named", part_name or name, names)
        if strict and not owners:
            raise unknown("setting", name, (f"{p.name}.{key}" for p in named for key in p.values))
