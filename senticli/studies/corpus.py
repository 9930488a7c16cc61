"""The posts that a study runs on: the user's, or the synthetic ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from senticli.datasets import (
    Dataset,
    Labels,
    author_groups,
    read_dataset,
    usable_attributes,
    usable_posts,
)
from senticli.errors import SenticliError
from senticli.exports import ReadOptions
from senticli.posts import ATTRIBUTES
from senticli.progress import Listener
from senticli.studies.synthetic import synthetic_posts

_FEWEST_POSTS = 50
_FEW_GROUPS = 30


class StudyLog(Listener):
    """Passes everything on to a listener, and keeps the notes about the data for the results."""

    def __init__(self, listener: Listener) -> None:
        self.listener = listener
        self.notes: list[str] = []

    def note(self, message: str) -> None:
        """Keep a note, and pass it on."""
        self.notes.append(message)
        self.listener.note(message)


@dataclass
class Corpus:
    """A study's labeled posts."""

    dataset: Dataset  # with one target, and a label for every post
    attrs: tuple[str, ...]
    groups: np.ndarray  # by author
    synthetic: bool
    log: StudyLog
    reading: dict[str, Any]  # the flags with which `train` would read the same posts and labels

    @property
    def target(self) -> str:
        """The name of the one target."""
        return next(iter(self.dataset.targets))

    @property
    def labels(self) -> Labels:
        """The labels of the one target."""
        return self.dataset.targets[self.target]


def read_corpus(
    data: Any,
    options: ReadOptions,
    target: Sequence[str],
    classes: Mapping[str, str] | None,
    attrs: tuple[str, ...] | None,
    listener: Listener,
) -> Corpus:
    """Read labeled posts with `attrs` or, for None, with those of the twelve that they have."""
    source, log = synthetic_posts() if data is None else data, StudyLog(listener)
    dataset = read_dataset(source, options, target, classes, ATTRIBUTES if attrs is None else attrs)
    for note in dataset.notes:
        log.note(note)

    (name, labels), *others = dataset.targets.items()
    if others:
        log.note(f"A study has one target, here {name}. Choose another with --target.")
    dataset = replace(dataset, targets={name: labels}).take(np.flatnonzero(labels.labeled))
    dataset = usable_posts(dataset, log)
    if len(dataset) < _FEWEST_POSTS:
        raise SenticliError(
            f"Too few rows for a study: {len(dataset)} labeled posts, where {_FEWEST_POSTS} is "
            "the least. Small gains show only in thousands."
        )
    usable = usable_attributes(dataset, attrs, log)
    groups = author_groups(dataset.posts)
    if caveat := _author_caveat(dataset.posts.authors, groups):
        log.note(caveat)

    reading = {
        "target": target or (None if name == "label" else name),
        "classes": ",".join(f"{code}={label}" for code, label in (classes or {}).items()),
        **options.given,
    }
    if hasattr(options.users, "columns"):  # a DataFrame
        reading["users"] = "USERS"
    return Corpus(dataset, attrs or usable, groups, data is None, log, reading)


def _author_caveat(authors: list[str | None], group: np.ndarray) -> str | None:
    signed = [(name, at) for name, at in zip(authors, group.tolist(), strict=True) if name]
    risk = "so an attribute may help merely by telling who wrote a post."
    if not signed:
        return f"The data names no authors. One author's posts can be in several folds, {risk}"
    if len(set(signed)) > len(dict(signed)):
        return f"There are too few authors to keep each in one fold, {risk}"
    if group.max() < _FEW_GROUPS:
        return f"With only {group.max() + 1} separate authors, the intervals are rough."
    return None
