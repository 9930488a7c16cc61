"""Turns a public function's reading keywords into options for the reader."""

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

from senticli.errors import unknown
from senticli.exports import AddedColumns, ReadOptions
from senticli.fields import SOURCE_FILE, find_prefixes
from senticli.options import declared_options


def read_options(function: Callable[..., Any], reading: Mapping[str, Any]) -> ReadOptions:
    """Return the options in the `**reading` of `function`, and name a mistyped keyword."""
    known = list(declared_options(ReadOptions))
    for name in reading:
        if name not in known:
            own = [other for other in signature(function).parameters if other != "reading"]
            raise unknown("argument", name, [*own, *known])
    return ReadOptions(**reading, find_added=find_labeling_columns)


def find_labeling_columns(columns: list[str]) -> AddedColumns:
    """Return the columns that `label` added, so that its output is read as its input was."""
    starts = tuple(filter(None, find_prefixes(columns)))
    added = [name for name in columns if starts and name.startswith((*starts, SOURCE_FILE))]
    return AddedColumns(frozenset(added), SOURCE_FILE if SOURCE_FILE in columns else None)
