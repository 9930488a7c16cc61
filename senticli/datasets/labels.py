"""A target's labels: a class, or class probabilities, for each post that has one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from senticli.cells import label_text
from senticli.datasets.classes import fold_class, in_order, name_classes
from senticli.errors import SenticliError

#: A column with more distinct values holds ids, scores or text.
MOST_CLASSES = 100


@dataclass
class Labels:
    """One target's labels, as class probabilities for each post."""

    classes: list[str]
    probabilities: np.ndarray  # float32 [posts, classes]; a row of zeros has no label

    def __len__(self) -> int:
        return len(self.probabilities)

    @property
    def labeled(self) -> np.ndarray:
        """Whether each post has a label."""
        return np.asarray(self.probabilities.any(axis=1))

    @property
    def codes(self) -> np.ndarray:
        """The likeliest class of each post, or -1 where it has no label."""
        best = self.probabilities.argmax(axis=1) if self.classes else -1
        return np.where(self.labeled, best, -1)

    @property
    def counts(self) -> np.ndarray:
        """The number of posts in each class."""
        return np.bincount(self.codes + 1, minlength=len(self.classes) + 1)[1:]

    def take(self, rows: np.ndarray) -> Labels:
        """Return the labels of the posts at these positions."""
        return Labels(self.classes, self.probabilities[rows])

    def renamed(self, mapping: Mapping[str, str], classes: list[str]) -> Labels:
        """Return the labels under other classes. Two may merge; one without a name vanishes."""
        moves = np.zeros((len(self.classes), len(classes)), np.float32)
        for position, name in enumerate(self.classes):
            if mapping.get(name):
                moves[position, classes.index(mapping[name])] = 1
        return Labels(classes, _normalized(self.probabilities @ moves))


def read_labels(
    values: Sequence[Any], classes: Mapping[str, str] | None = None, known: Sequence[str] = ()
) -> Labels:
    """Read one column of labels. Its classes are `known`, then any that those don't cover."""
    labels = as_written("label", values, {})
    mapping = name_classes([labels.classes], classes or {}, known)
    return labels.renamed(mapping, in_order(mapping.values(), known))


def as_written(column: str, values: Sequence[Any], shares: Mapping[str, Sequence[Any]]) -> Labels:
    """Return a column's labels under their own names. A row's probabilities win over its class."""
    positions: dict[str, int] = {}
    texts = (value if type(value) is str else label_text(value) for value in values)
    cells = np.fromiter((positions.setdefault(text, len(positions)) for text in texts), np.intp)
    if len(positions) > 20 * MOST_CLASSES:
        raise _too_many(column, len(positions))
    written = list(positions)
    spellings: dict[str, str] = {}
    for name in [*shares, *(written[at] for at in np.argsort(-np.bincount(cells), kind="stable"))]:
        spellings.setdefault(fold_class(name), label_text(name))
    spellings.pop("", None)
    if len(spellings) > MOST_CLASSES:
        raise _too_many(column, len(spellings))

    slots = {name: slot for slot, name in enumerate(spellings)}
    probabilities = np.zeros((len(values), len(slots)), np.float32)
    for name, numbers in shares.items():
        probabilities[:, slots[fold_class(name)]] += _numbers(f"{column}_p_{name}", numbers)
    codes = np.array([slots.get(fold_class(name), -1) for name in written], np.intp)[cells]
    rows = np.flatnonzero((codes >= 0) & ~probabilities.any(axis=1))
    probabilities[rows, codes[rows]] = 1
    return Labels(list(spellings.values()), _normalized(probabilities))


def first_given(alternatives: Iterable[Labels]) -> Labels:
    """Return each post's first label among several columns that have the same classes."""
    first, *others = alternatives
    for other in others:
        kept = np.where(first.labeled[:, None], first.probabilities, other.probabilities)
        first = Labels(first.classes, kept)
    return first


def _numbers(column: str, values: Sequence[Any]) -> np.ndarray:
    try:
        numbers = np.fromiter((float(value or 0) for value in values), np.float32)
    except (TypeError, ValueError) as error:
        raise SenticliError(f"Column '{column}' must hold probabilities: {error}.") from None
    if (numbers < 0).any() or np.isinf(numbers).any():
        raise SenticliError(f"Column '{column}' must hold probabilities, from 0 to 1.")
    return np.nan_to_num(numbers)


def _normalized(probabilities: np.ndarray) -> np.ndarray:
    totals = probabilities.sum(axis=1, keepdims=True)
    return np.divide(probabilities, totals, out=probabilities, where=totals > 0)


def _too_many(column: str, count: int) -> SenticliError:
    return SenticliError(
        f"Column '{column}' has {count:,} different values; a target has at most {MOST_CLASSES} "
        "classes.\nName the column of labels with --target."
    )
