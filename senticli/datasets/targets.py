"""Which columns hold labels, and which target each of them is."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from senticli.column_names import SHEET_DRAW
from senticli.datasets.classes import find_class, name_classes
from senticli.datasets.labels import Labels
from senticli.errors import UsageError, unknown

#: Without --target, the first of these sets of which the data has a column. The last two are
#: doccano's.
USUAL_COLUMNS = (("label",), ("sentiment", "emotion"), ("labels",), ("cats",))

#: Hidden columns: how the sheet was drawn, as JSON, and what identifies each post.
DRAW, KEY = SHEET_DRAW, "sample_key"

type Known = Mapping[str, Sequence[str]]


def parse_targets(options: Iterable[str]) -> dict[str, list[str]]:
    """Return each target of the --target options, with its columns in order of preference."""
    targets: dict[str, list[str]] = {}
    for option in options:
        name, equals, column = (part.strip() for part in option.partition("="))
        if not name or (equals and not column):
            raise UsageError(f"--target takes COLUMN or NAME=COLUMN, but got '{option}'.")
        targets.setdefault(name, []).append(column or name)
    return targets


def usual_columns(known: Known) -> list[tuple[str, ...]]:
    """Return the groups of columns to try without --target, a model's own targets first."""
    usual = {column for columns in USUAL_COLUMNS for column in columns}
    return [tuple(known), *USUAL_COLUMNS] if set(known) - usual else [*USUAL_COLUMNS]


def match_targets(
    written: Mapping[str, Sequence[Labels]], given: Mapping[str, str], known: Known, asked: bool
) -> dict[str, str]:
    """Return the model's name for each target of the data that it can be scored on.

    A target goes by its name, or else by its classes. One that the model lacks is an error if
    the user `asked` for it, and is left out otherwise.
    """
    matched = {name: name for name in written if name in known}
    fits = [
        (_fit(written[name], given, classes), name, target)
        for name in written
        for target, classes in known.items()
        if name not in known
    ]
    for fit, name, target in sorted(fits, key=lambda entry: -entry[0]):
        taken = name in matched or target in matched.values()
        if not taken and (fit > 0.5 or len(written) == 1):
            matched[name] = target
    left = [name for name in written if name not in matched]
    if left and (asked or not matched):
        raise unknown("target of this model named", left[0], known)
    return matched


def _fit(columns: Sequence[Labels], given: Mapping[str, str], classes: Sequence[str]) -> float:
    """Return the share of the labels that are among a target's classes."""
    mapping = name_classes([labels.classes for labels in columns], given, classes)
    counts = [
        (count, find_class(mapping[name], classes) is not None)
        for labels in columns
        for name, count in zip(labels.classes, labels.counts, strict=True)
        if mapping[name]
    ]
    return sum(count for count, fits in counts if fits) / max(sum(n for n, _ in counts), 1)


def sheet_targets(columns: Mapping[str, Sequence[Any]]) -> dict[str, list[str]]:
    """Return the targets that a sheet's coders were asked for. Other files have none."""
    try:
        targets = json.loads(next(filter(None, columns.get(DRAW, ()))))["targets"]
        return {name: list(map(str, classes)) for name, classes in targets.items()}
    except StopIteration, ValueError, TypeError, KeyError, AttributeError:
        return {}
