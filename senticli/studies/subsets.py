"""The paper's data sets: balanced, in three sizes, with two classes and with all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from senticli.datasets import Dataset, Split
from senticli.errors import SenticliError
from senticli.progress import Listener
from senticli.studies.corpus import Corpus

#: Each size as a share of the largest, which is all that can be balanced, up to a limit.
_SIZES = {"small": 0.25, "medium": 0.5, "large": 1.0}
_LARGEST, _LARGEST_SYNTHETIC = 2000, 480
_MOST_TESTED = 4000  # of each class, in each fold

_FEWEST_OF_A_CLASS = 40
_FEWEST_TRAINED_ON = 8  # of each class

#: The paper's two-class sets are positive against negative.
_OPPOSITES = (("negative", "positive"), ("happiness", "anger"))


@dataclass
class Subset:
    size: str
    dataset: Dataset  # all posts, with labels only for this subset's classes
    splits: list[Split]

    @property
    def classes(self) -> list[str]:
        return next(iter(self.dataset.targets.values())).classes

    @property
    def name(self) -> str:
        return f"{self.size}, {len(self.classes)} classes"


def balanced_subsets(
    corpus: Corpus, splits: Sequence[Split], sizes: Sequence[int], seed: int
) -> list[Subset]:
    """Return nested subsets of each size, which are all tested on the same posts."""
    target, listener = corpus.target, corpus.log
    result = []
    for classes in _class_sets(corpus, listener):
        labels = corpus.labels.renamed({name: name for name in classes}, classes)
        dataset = replace(corpus.dataset, targets={target: labels})
        wanted = [corpus.labels.classes.index(name) for name in classes]
        random = np.random.default_rng(seed)
        dealt = [
            [_dealt(random.permutation(rows), corpus.labels.codes, wanted) for rows in split]
            for split in splits
        ]
        most = min(len(train) for train, _ in dealt)
        if most < _FEWEST_TRAINED_ON or min(len(test) for _, test in dealt) == 0:
            raise SenticliError(
                "Some class comes from too few authors to be in every fold. Add posts, or merge "
                "classes with --classes."
            )
        if not sizes:
            most = min(most, (_LARGEST_SYNTHETIC if corpus.synthetic else _LARGEST) // len(classes))
        for size, each in _sizes(sizes, most, len(classes), listener).items():
            own = [(train[:each].ravel(), test[:_MOST_TESTED].ravel()) for train, test in dealt]
            result.append(Subset(size, dataset, own))
    return result


def _class_sets(corpus: Corpus, listener: Listener) -> list[list[str]]:
    counts = dict(zip(corpus.labels.classes, corpus.labels.counts, strict=True))
    every = [name for name, count in counts.items() if count >= _FEWEST_OF_A_CLASS]
    if len(every) < 2:
        raise SenticliError(
            f"Too few rows to compare models: two classes need {_FEWEST_OF_A_CLASS} posts each."
        )
    if rare := [name for name in counts if name not in every]:
        listener.note(f"Too rare to balance, and so left out: {', '.join(rare)}.")
    if len(every) == 2:
        return [every]
    largest = sorted(every, key=counts.__getitem__)[-2:]
    two = next((pair for pair in _OPPOSITES if set(pair) <= set(every)), largest)
    return [[name for name in every if name in two], every]


def _dealt(rows: np.ndarray, codes: np.ndarray, classes: list[int]) -> np.ndarray:
    """[posts of the rarest class, classes] rows, so that any first lines are balanced."""
    by_class = [rows[codes[rows] == code] for code in classes]
    return np.stack([own[: min(map(len, by_class))] for own in by_class], axis=1)


def _sizes(asked: Sequence[int], most: int, classes: int, listener: Listener) -> dict[str, int]:
    """Each size's name -> its posts of a class."""
    if not asked:
        return {n: max(int(most * share), _FEWEST_TRAINED_ON) for n, share in _SIZES.items()}
    if max(asked) // classes > most:
        listener.note(f"{classes} balanced classes give at most {most * classes:,} training posts.")
    each = sorted({max(min(size // classes, most), _FEWEST_TRAINED_ON) for size in asked})
    names = _SIZES if len(each) == len(_SIZES) else [f"{n * classes} posts" for n in each]
    return dict(zip(names, each, strict=True))
