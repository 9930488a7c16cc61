"""Models that are no network of ours: what a plugin implements, and how its answers are checked."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from senticli.errors import SenticliError
from senticli.model.predictions import NO_ANSWER, Predictions
from senticli.model.prepared import Prepared

#: Target -> [posts, classes] probabilities, or a class for each post, with None for no answer.
Answers = Mapping[str, Any]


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
