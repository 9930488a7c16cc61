"""Exports of the annotation tools Label Studio and doccano: nested labels, and several coders."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from senticli.cells import label_text
from senticli.datasets.classes import fold_class
from senticli.datasets.labels import Labels
from senticli.errors import SenticliError
from senticli.exports import PostTable, find_column

ANNOTATIONS = "annotations"  # a task's codings, nested in JSON
CODER = "annotator"  # of a row, where each coding has a row

_SEPARATOR = "#"  # between the classes of one cell, as doccano writes them
_NAMED_ROWS = 5


def unnested(table: PostTable) -> tuple[PostTable, list[str]]:
    """Return a table with a row for each coding, and the label columns that this gave it."""
    tasks = [list(_codings(cell)) for cell in table.columns.get(ANNOTATIONS, ())]
    names = list(dict.fromkeys(name for task in tasks for coding in task for name in coding))
    if names:
        rows = [row for row, task in enumerate(tasks) for _ in task or [{}]]
        codings = [coding for task in tasks for coding in task or [{}]]
        columns = {name: [cells[row] for row in rows] for name, cells in table.columns.items()}
        columns |= {name: [coding.get(name) for coding in codings] for name in names}
        posts, header = table.posts.take(rows), [*table.header, *names]
        table = replace(table, posts=posts, columns=columns, header=header)
    if table.mapping.get("time") == "created_at" and (
        names or find_column("annotation_id", table.header)
    ):
        table.posts.attributes.pop("time", None)  # it is when the post was coded, not written
    return table, [name for name in names if name != CODER]


def _codings(annotations: Any) -> Iterator[dict[str, Any]]:
    """Yield the coder and the choices of each annotation that wasn't skipped."""
    for annotation in _objects(annotations):
        choices = {
            str(result["from_name"]): result["value"]
            for result in _objects(annotation.get("result"))
            if result.get("type") == "choices" and {"from_name", "value"} <= result.keys()
        }
        if choices and not annotation.get("was_cancelled"):
            yield {CODER: str(annotation.get("completed_by")), **choices}


def _objects(cell: Any) -> list[dict[str, Any]]:
    return [item for item in cell if isinstance(item, dict)] if isinstance(cell, list) else []


def plain_label(cell: Any) -> Any:
    """Return a cell without a tool's wrapping. Several classes are joined by a number sign."""
    value = cell
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        try:
            value = ast.literal_eval(cell)  # a list, as JSON or pandas writes it
        except ValueError, SyntaxError, TypeError:
            return cell
    if isinstance(value, dict):
        value = value.get("choices")
    return _SEPARATOR.join(map(label_text, value)) if isinstance(value, list) else cell


def refuse_several_classes(
    table: PostTable,
    column: str,
    cells: Sequence[Any],
    classes: list[str],
    given: Mapping[str, str],
) -> None:
    """Refuse cells that hold several classes, unless --classes says what they are."""
    stated = set(map(fold_class, given))
    several = {
        fold_class(name): name
        for name in classes
        if _SEPARATOR in name and all(name.split(_SEPARATOR)) and fold_class(name) not in stated
    }
    if not several:
        return
    rows = [row for row, cell in enumerate(cells) if fold_class(cell) in several]
    ids = [table.posts.ids[row] for row in rows]
    kind, names = ("the rows with id", ids) if all(ids) else ("rows", [row + 1 for row in rows])
    more = f" and {len(rows) - _NAMED_ROWS:,} more" if len(rows) > _NAMED_ROWS else ""
    example = several[fold_class(cells[rows[0]])]
    raise SenticliError(
        f"A target takes one class for each post, but '{column}' has several in {kind} "
        f"{', '.join(map(str, names[:_NAMED_ROWS]))}{more}.\nKeep one class in each, or choose "
        f"with --classes '{example}={example.partition(_SEPARATOR)[0]}'."
    )


def rows_by_post(tables: Sequence[PostTable]) -> tuple[list[list[int]], list[Any]]:
    """Return each post's rows in the joined tables, and each row's coder.

    Only rows that name a coder are joined: without one, a repeated text is another post.
    """
    posts: dict[object, list[int]] = {}
    coders: list[Any] = []
    for number, table in enumerate(tables):
        own = table.columns.get(CODER) or [None] * len(table)
        for key, text, coder in zip(table.posts.ids, table.posts.texts, own, strict=True):
            post = (number, key, text) if label_text(coder) else len(coders)
            posts.setdefault(post, []).append(len(coders))
            coders.append(label_text(coder))
    return list(posts.values()), coders


def votes(labels: Labels, posts: list[list[int]]) -> Labels:
    """Return each post's classes in proportion to its coders' votes."""
    shares = np.zeros((len(posts), len(labels.classes)), np.float32)
    codes = labels.codes
    for post, rows in enumerate(posts):
        if given := [row for row in rows if codes[row] >= 0]:
            shares[post] = labels.probabilities[given].mean(axis=0)
            # Scores need one class. A tie goes to the first coder's, and not to the first class.
            first = codes[given[0]]
            shares[post, first] = np.nextafter(shares[post, first], np.float32(1))
    return Labels(labels.classes, shares)


def describe_agreement(
    target: str, labels: Labels, posts: list[list[int]], coders: list[Any]
) -> list[str]:
    """Return a note on how well coders agree, over all pairs of them that coded one post."""
    codes = labels.codes
    pairs = [
        (post, codes[one], codes[other])
        for post, rows in enumerate(posts)
        for one, other in combinations(sorted(rows, key=coders.__getitem__), 2)
        if coders[one] != coders[other] and min(codes[one], codes[other]) >= 0
    ]
    if not pairs:
        return []
    post, first, second = np.array(pairs).T
    agreement = (first == second).mean()
    kappa = 1.0
    if agreement < 1:
        from sklearn.metrics import cohen_kappa_score

        kappa = cohen_kappa_score(first, second)
    return [
        f"Several coders gave {target} for {len(set(post)):,} posts: agreement {agreement:.3f}, "
        f"kappa {kappa:.3f}. They differ on {len(set(post[first != second])):,}, whose votes are "
        "read as probabilities."
    ]
