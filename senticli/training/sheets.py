"""What a sheet from `senticli sample` says about its own labels."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

#: Hidden columns: how the sheet was drawn, as JSON, and what identifies each post.
DRAW, KEY = "sample_draw", "sample_key"


def sheet_targets(columns: Mapping[str, Sequence[Any]]) -> dict[str, list[str]]:
    """The targets that coders were asked for, with their classes. Other files have none."""
    try:
        targets = json.loads(next(filter(None, columns.get(DRAW, ()))))["targets"]
        return {name: list(map(str, classes)) for name, classes in targets.items()}
    except (StopIteration, ValueError, TypeError, KeyError, AttributeError):
        return {}
