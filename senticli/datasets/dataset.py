"""Labeled posts, as training, evaluation and the studies read them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from senticli.datasets import annotations
from senticli.datasets.classes import fold_class, in_order, name_classes
from senticli.datasets.labels import Labels, as_written, first_given
from senticli.datasets.targets import (
    DRAW,
    KEY,
    Known,
    match_targets,
    parse_targets,
    sheet_targets,
    usual_columns,
)
from senticli.errors import SenticliError, unknown
from senticli.exports import PostTable, ReadOptions, as_paths, find_column, find_inputs, read_table
from senticli.fields import PROBABILITY
from senticli.posts import ATTRIBUTES, Posts


@dataclass
class Dataset:
    """Posts with their labels, for each target."""

    posts: Posts
    targets: dict[str, Labels]
    notes: list[str] = field(default_factory=list)  # on columns, classes and what is left out
    files: list[str] = field(default_factory=list)  # where each post was read

    def __len__(self) -> int:
        return len(self.posts)

    def take(self, rows: Iterable[int]) -> Dataset:
        """Return the posts at these positions, with their labels."""
        index = np.fromiter(rows, np.intp)
        targets = {name: labels.take(index) for name, labels in self.targets.items()}
        files = [self.files[row] for row in index] if self.files else []
        return Dataset(self.posts.take(index.tolist()), targets, self.notes, files)


def read_dataset(
    sources: Any,
    options: ReadOptions,
    targets: Sequence[str] = (),
    classes: Mapping[str, str] | None = None,
    attributes: Sequence[str] = ATTRIBUTES,
    known: Known | None = None,
    lenient: bool = False,
) -> Dataset:
    """Read the rows of files, DataFrames or records that have a label.

    `targets` are the --target strings, and `classes` maps codes to classes. With the targets of a
    model to be scored as `known`, labels come under its names, and its classes come first.
    With `lenient`, the data may lack some of the columns that `targets` name.
    """
    given = {str(code): str(name) for code, name in (classes or {}).items()}
    known = known or {}
    asked = parse_targets([targets] if isinstance(targets, str) else targets)
    usual = [{column: [column] for column in group} for group in usual_columns(known)]
    choices = [asked] if asked else usual
    groups = (group for choice in choices for group in choice.values())
    columns = list(dict.fromkeys(chain.from_iterable(groups)))

    def wanted(header: Sequence[str]) -> list[str]:
        if any(name.startswith(DRAW) for name in header):  # any column of a sheet may be a target
            return list(dict.fromkeys([*columns, DRAW, *header]))
        prefixes = tuple(column + PROBABILITY for column in columns)
        shares = [name for name in header if name.startswith(prefixes)]
        names = (annotations.ANNOTATIONS, annotations.CODER)
        of_tools = [name for name in names if find_column(name, header)]
        return [*columns, *shares, *of_tools]

    tables: dict[str, PostTable] = {}
    offered: dict[str, list[str]] = {}  # the targets that a sheet or a tool names, with any classes
    for file, source in _named(sources).items():
        tables[file], nested = annotations.unnested(read_table(source, options, attributes, wanted))
        offered = {name: [] for name in nested} | offered | sheet_targets(tables[file].columns)
    if offered and not asked:
        choices.insert(0, {name: [name] for name in offered})
    found = _find_labels(list(tables.values()), choices, given, bool(asked) and not lenient)
    written = {
        name: [labels for files in columns.values() for labels in files]
        for name, columns in found.items()
    }
    names = match_targets(written, given, known, bool(asked)) if known else {n: n for n in found}

    dataset = _joined(tables)
    for name, target in names.items():
        model_classes = known.get(target, ())
        spelled = [labels.classes for labels in written[name]]
        mapping = name_classes(spelled, given, model_classes or offered.get(name, ()))
        kept = [one for one in offered.get(name, ()) if not given or one in mapping.values()]
        order = in_order(mapping.values(), model_classes or kept)
        dataset.targets[target] = first_given(
            Labels(order, np.concatenate([f.renamed(mapping, order).probabilities for f in files]))
            for files in found[name].values()
        )
        dataset.notes += _describe(target, list(found[name]), mapping, given)
    return _labeled_rows(_one_row_a_post(dataset, list(tables.values())))


def _named(sources: Any) -> dict[str, Any]:
    """Return each source under a name: one may lack a column, or code it another way."""
    if paths := as_paths(sources):
        return {str(path): path for path in find_inputs(paths)}
    frames = isinstance(sources, list | tuple) and all(hasattr(s, "columns") for s in sources)
    return {f"table {n}": one for n, one in enumerate(sources if frames else [sources], 1)}


def _find_labels(
    tables: list[PostTable],
    choices: list[dict[str, list[str]]],
    given: Mapping[str, str],
    asked: bool,
) -> dict[str, dict[str, list[Labels]]]:
    """Return target -> column -> its labels in each table, for the first choice with any."""
    if not any(map(len, tables)):
        raise SenticliError("The data holds no posts. `senticli inspect` shows how a file is read.")
    header = list(dict.fromkeys(name for table in tables for name in table.header))
    blank = []
    for choice in choices:
        found: dict[str, dict[str, list[Labels]]] = {}
        for name, columns in choice.items():
            for column in columns:
                files = [_column(table, column, given) for table in tables]
                if any(labels.classes for labels in files):
                    found.setdefault(name, {})[column] = files
                elif fold_class(column) in map(fold_class, header):
                    blank.append(column)
                elif asked:
                    raise unknown("column", column, header)
        if found and not (asked and len(found) < len(choice)):
            return found
    if blank:
        raise SenticliError(
            f"Column '{blank[0]}' is blank in every row.\n"
            "Fill in the labels and save the file, or name another column with --target."
        )
    raise SenticliError(
        "Found no column named label, sentiment or emotion. Name the labels with --target.\n"
        f"Columns: {', '.join(header[:60])}."
    )


def _column(table: PostTable, column: str, given: Mapping[str, str]) -> Labels:
    prefix = column + PROBABILITY
    shares = {
        name.removeprefix(prefix): values
        for name, values in table.columns.items()
        if name.startswith(prefix) and fold_class(name.removeprefix(prefix))
    }
    cells = list(map(annotations.plain_label, table.columns.get(column) or [None] * len(table)))
    labels = as_written(column, cells, shares)
    annotations.refuse_several_classes(table, column, cells, labels.classes, given)
    return labels


def _joined(tables: Mapping[str, PostTable]) -> Dataset:
    dataset = Dataset(Posts([]), {})
    for file, table in tables.items():
        dataset.posts.extend(replace(table.posts, ids=table.columns.get(KEY) or table.posts.ids))
        dataset.files += [file] * len(table)
        dataset.notes += [note for note in table.notes.lines() if note not in dataset.notes]
    return dataset


def _one_row_a_post(dataset: Dataset, tables: list[PostTable]) -> Dataset:
    """Join the rows in which several coders labeled one post, and note how well they agree."""
    if not any(annotations.CODER in table.columns for table in tables):
        return dataset
    posts, coders = annotations.rows_by_post(tables)
    joined = dataset.take(rows[0] for rows in posts)
    for target, labels in dataset.targets.items():
        joined.targets[target] = annotations.votes(labels, posts)
        joined.notes += annotations.describe_agreement(target, labels, posts, coders)
    return joined


def _describe(
    target: str, columns: list[str], mapping: Mapping[str, str], given: Mapping[str, str]
) -> list[str]:
    subject = "Labels" if columns == [target] else f"Labels for {target}"
    notes = [f"{subject} come from the column {', else '.join(map(repr, columns))}."]
    changes = [
        f"{label} -> {name or 'left out'}"
        for name in [*in_order(mapping.values()), ""]
        for label in mapping
        if mapping[label] == name and fold_class(label) != fold_class(name)
    ]
    if changes:
        notes.append(f"Classes of {target}: {', '.join(changes)}.")
    elif given:
        notes.append(f"--classes changes none of the labels of {target}.")
    if {"0", "1"} <= set(mapping.values()):
        notes.append(
            f"The codes of {target} stay as they are: {', '.join(in_order(mapping.values()))}. "
            "To name them, pass --classes CODE=CLASS,..."
        )
    return notes


def _labeled_rows(dataset: Dataset) -> Dataset:
    labeled = np.any([labels.labeled for labels in dataset.targets.values()], axis=0)
    if not labeled.any():
        raise SenticliError("--classes leaves no row with a label. Give a class for some codes.")
    if labeled.all():
        return dataset
    dataset.notes.append(f"Left out {(~labeled).sum():,} of {len(dataset):,} rows: no label.")
    bare = set(dataset.files) - {dataset.files[row] for row in np.flatnonzero(labeled)}
    dataset.notes += [f"No row of {file} has a label in those columns." for file in sorted(bare)]
    return dataset.take(np.flatnonzero(labeled))
