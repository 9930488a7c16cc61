"""What is wrong with labeled data, said before any time is spent on it."""

from collections.abc import Sequence

import numpy as np

from senticli.datasets.dataset import Dataset
from senticli.errors import SenticliError, unknown
from senticli.posts import ATTRIBUTES
from senticli.progress import Listener
from senticli.text import clean_block

_FEWEST_POSTS = 20
_FEW_POSTS = 100
_FEW_OF_A_CLASS = 10


def usable_posts(dataset: Dataset, listener: Listener) -> Dataset:
    """Return the posts that have words, or refuse data that can't train a model."""
    unreadable = clean_block(dataset.posts.texts).unreadable(chinese=False)
    if unreadable.any():
        listener.note(f"Left out {np.count_nonzero(unreadable):,} posts that have no words.")
        dataset = dataset.take(np.flatnonzero(unreadable == 0))
    if len(dataset) < _FEWEST_POSTS:
        raise SenticliError(
            f"Too few rows to train on: {len(dataset)} labeled posts, where {_FEWEST_POSTS} is the "
            "least. A few hundred give a useful model."
        )
    for target, labels in dataset.targets.items():
        _check_classes(target, labels.classes, labels.probabilities.sum(axis=0), listener)
    if len(dataset) < _FEW_POSTS:
        listener.note(f"Only {len(dataset)} posts: expect a weak model, and rough scores.")
    return dataset


def _check_classes(target: str, classes: list[str], counts: np.ndarray, listener: Listener) -> None:
    present = {name: round(count) for name, count in zip(classes, counts, strict=True) if count}
    if len(present) < 2:
        raise SenticliError(
            f"The target '{target}' has only one class, '{''.join(present)}'. Training needs "
            "examples of at least two."
        )
    if len(present) > counts.sum() / 2:
        raise SenticliError(
            f"The target '{target}' has {len(present):,} classes in {counts.sum():,.0f} posts, "
            "which doesn't look like labels. Name the right column with --target."
        )
    listener.note(f"{target}: " + ", ".join(f"{name} {n:,}" for name, n in present.items()) + ".")
    if rare := [name for name, count in present.items() if count < _FEW_OF_A_CLASS]:
        listener.note(
            f"Too few examples to learn well: {', '.join(rare)}. If that is a typing slip, merge "
            "it with --classes."
        )


def usable_attributes(
    dataset: Dataset, named: Sequence[str] | None, listener: Listener
) -> tuple[str, ...]:
    """Return the named attributes, which must have values, or all of the twelve that do."""
    columns = dataset.posts.attributes
    filled = {name for name, values in columns.items() if values.count(None) < len(values)}
    for name in named or ():
        if name not in columns and name not in ATTRIBUTES:
            raise unknown("attribute or column", name, dict.fromkeys([*ATTRIBUTES, *columns]))
    if missing := [name for name in named or () if name not in filled]:
        raise SenticliError(
            f"The attribute '{missing[0]}' is missing in every post. Leave it out of --attrs, "
            "or bring it in with --users or --map."
        )
    if named is None and (blank := [name for name in columns if name not in filled]):
        listener.note(f"Always missing, and so left out: {', '.join(blank)}.")
    order = [*ATTRIBUTES, *(name for name in named or () if name not in ATTRIBUTES)]
    return tuple(name for name in order if name in (filled if named is None else named))
