"""The posts that a study runs on: the user's, or the synthetic ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from senticli.errors import SenticliError, unknown
from senticli.exports.options import ReadOptions
from senticli.posts import ATTRIBUTES
from senticli.studies.synthetic import synthetic_posts
from senticli.training import review
from senticli.training.dataset import Dataset, Labels, read_dataset
from senticli.training.listener import Listener
from senticli.training.splits import groups

_FEWEST_POSTS = 50
_FEW_GROUPS = 30


@dataclass
class Corpus:
    dataset: Dataset  # with one target, and a label for every post
    attrs: tuple[str, ...]
    groups: np.ndarray
    synthetic: bool

    @property
    def labels(self) -> Labels:
        (labels,) = self.dataset.targets.values()
        return labels


def read_corpus(
    data: Any,
    options: ReadOptions,
    target: Sequence[str],
    classes: Mapping[str, str] | None,
    attrs: tuple[str, ...] | None,
    listener: Listener,
) -> Corpus:
    """Without `attrs`, the corpus has those of the twelve attributes that the data has."""
    source = synthetic_posts() if data is None else data
    dataset = read_dataset(source, options, target, classes, ATTRIBUTES if attrs is None else attrs)
    for name in attrs or ():
        if name not in (*ATTRIBUTES, *dataset.posts.attributes):
            raise unknown("attribute or column", name, ATTRIBUTES)
    for note in dataset.notes:
        listener.note(note)

    (name, labels), *others = dataset.targets.items()
    if others:
        listener.note(f"A study has one target, here {name}. Choose another with --target.")
    dataset = replace(dataset, targets={name: labels}).take(np.flatnonzero(labels.labeled))
    dataset = review.usable_posts(dataset, listener)
    if len(dataset) < _FEWEST_POSTS:
        raise SenticliError(
            f"Too few rows for a study: {len(dataset)} labeled posts, where {_FEWEST_POSTS} is "
            "the least. Small gains show only in thousands."
        )
    usable = review.usable_attributes(dataset, attrs, listener)
    group = groups(dataset.posts.texts, dataset.authors)
    if caveat := _about_authors(dataset.authors, group):
        listener.note(caveat)
    return Corpus(dataset, attrs or usable, group, data is None)


def _about_authors(authors: list[str | None], group: np.ndarray) -> str | None:
    signed = [(name, at) for name, at in zip(authors, group.tolist(), strict=True) if name]
    risk = "so an attribute may help merely by telling who wrote a post."
    if not signed:
        return f"The data names no authors. One author's posts can be in several folds, {risk}"
    if len(set(signed)) > len(dict(signed)):
        return f"There are too few authors to keep each in one fold, {risk}"
    if group.max() < _FEW_GROUPS:
        return f"With only {group.max() + 1} separate authors, the intervals are rough."
    return None
