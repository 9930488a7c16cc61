"""What a model says about posts, and how a plugin's own model says it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from senticli.errors import SenticliError
from senticli.fields import PREFIX, field_names
from senticli.formats import DECIMALS, CodedColumn, by_row
from senticli.model.prepared import Prepared

#: Why a post gets no label, by its code in `Predictions.skipped`. Code 0 is a labeled post.
SKIP_REASONS = (None, "empty", "bare repost", "other language", "no answer", "refused")
EMPTY, NO_ANSWER, REFUSED = map(SKIP_REASONS.index, ("empty", "no answer", "refused"))

#: The reasons that lie with the model: people can still code such a post.
UNANSWERED = SKIP_REASONS[NO_ANSWER:]

_STEPS = len(DECIMALS) - 2

#: Target -> [posts, classes] probabilities, or a class for each post, with None for no answer.
Answers = Mapping[str, Any]


@dataclass
class Predictions:
    """Class probabilities for some posts."""

    targets: dict[str, list[str]]  # target -> classes
    probabilities: dict[str, np.ndarray]  # target -> [posts, classes]; 0 if skipped
    skipped: np.ndarray  # [posts], an index into SKIP_REASONS
    classes_only: set[str] = field(default_factory=set)  # targets whose 1s and 0s are no confidence
    #: For some of those targets, [posts]: the probability of the class that was given, or NaN.
    confidences: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.skipped)

    @classmethod
    def concatenate(cls, targets: dict[str, list[str]], parts: list[Predictions]) -> Predictions:
        """Return the predictions of several blocks as one."""
        none = {target: np.empty((0, len(names)), np.float32) for target, names in targets.items()}
        parts = [cls(targets, none, np.empty(0, np.uint8)), *parts]
        return cls(
            targets,
            {
                name: np.concatenate([part.probabilities[name] for part in parts])
                for name in targets
            },
            np.concatenate([part.skipped for part in parts]),
            set().union(*(part.classes_only for part in parts)),
            {
                name: np.concatenate([part.confidences[name] for part in parts[1:]])
                for name in parts[-1].confidences
            },
        )

    def fields(self, prefix: str = PREFIX, probabilities: bool = False) -> list[CodedColumn]:
        """Return the fields that labeling adds. A skipped post has None in all but the last."""
        columns: list[tuple[np.ndarray, list[Any]]] = []
        labeled = self.skipped == 0

        def add(codes: np.ndarray, values: list[Any]) -> None:
            columns.append((np.where(labeled, codes, len(values) - 1).astype(np.intp), values))

        for target, classes in self.targets.items():
            steps = np.rint(self.probabilities[target] * _STEPS)
            if target in self.classes_only:
                steps[:] = DECIMALS.index(None)
            best = self.probabilities[target].argmax(axis=1)
            add(best, [*classes, None])
            confidence = steps[np.arange(len(best)), best]
            if (given := self.confidences.get(target)) is not None:
                confidence = np.where(np.isnan(given), confidence, np.rint(given * _STEPS))
            add(confidence, DECIMALS)
            for column in steps.T if probabilities else ():
                add(column, DECIMALS)
        columns.append((self.skipped.astype(np.intp), list(SKIP_REASONS)))
        names = field_names(self.targets, prefix, probabilities)
        return [CodedColumn(name, *column) for name, column in zip(names, columns, strict=True)]

    def rows(self, prefix: str = PREFIX, probabilities: bool = False) -> list[dict[str, Any]]:
        """Return the same fields as a dict for each post."""
        fields = self.fields(prefix, probabilities)
        return by_row({one.name: map(one.values.__getitem__, one.codes.tolist()) for one in fields})


class Predictor:
    """Any way to label posts. Each process builds one, so load heavy things on first use."""

    targets: dict[str, list[str]]  # target -> classes
    fingerprint: str  # must change whenever the answers may: resuming and `report` rely on it
    attributes: Sequence[str] = ()  # those that it reads
    chinese: bool = True  # whether posts in other languages are skipped

    def predict(self, posts: Prepared) -> Answers:
        """Return the answers for posts that all have words."""
        raise NotImplementedError


def read_answers(
    name: str, targets: dict[str, list[str]], answers: Answers, skipped: np.ndarray
) -> Predictions:
    """Check a predictor's answers for the posts that aren't `skipped`, and spread them over all."""
    rows = np.flatnonzero(skipped == 0)
    result = Predictions(targets, {}, skipped.copy())
    for target, classes in targets.items():
        matrix = result.probabilities[target] = np.zeros((len(skipped), len(classes)), np.float32)
        if not len(rows):
            continue
        try:
            given = answers[target]
            if all(answer is None or isinstance(answer, str) for answer in given):
                result.classes_only.add(target)
                given = _one_hot(given, classes)
            matrix[rows] = _checked(np.asarray(given, np.float32), (len(rows), len(classes)))
        except (KeyError, TypeError, ValueError) as error:
            cause = "it is missing" if isinstance(error, KeyError) else error
            raise SenticliError(f"The model '{name}' gave a bad {target}: {cause}.") from error
        result.skipped[rows[~matrix[rows].any(axis=1)]] = NO_ANSWER
    for matrix in result.probabilities.values():
        matrix[result.skipped != 0] = 0
    return result


def _one_hot(answers: Sequence[str | None], classes: list[str]) -> list[list[bool]]:
    if strange := set(answers) - {None, *classes}:
        raise ValueError(f"'{strange.pop()}' is none of its classes")
    return [[answer == name for name in classes] for answer in answers]


def _checked(matrix: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    if matrix.shape != shape:
        raise ValueError(f"its shape is {list(matrix.shape)}, not {list(shape)}")
    totals = matrix.sum(axis=1)
    if (matrix < 0).any() or not np.all((np.abs(totals - 1) < 0.01) | (totals == 0)):
        raise ValueError("a post's probabilities don't add up to 1")
    return matrix.clip(max=1)
