"""What a model says about posts, and the names of the fields that carry it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

PREFIX = "pred_"

#: Why a post gets no guess, by its code in `Predictions.skipped`. Code 0 is a judged post.
SKIP_REASONS = (None, "empty", "bare repost", "other language")


def field_names(targets: dict[str, list[str]], prefix: str, probabilities: bool) -> list[str]:
    """The fields that labeling adds to a record, in order."""
    names = []
    for target, classes in targets.items():
        names += [f"{prefix}{target}", f"{prefix}{target}_confidence"]
        if probabilities:
            names += [f"{prefix}{target}_p_{name}" for name in classes]
    return [*names, f"{prefix}skipped"]


@dataclass
class Predictions:
    targets: dict[str, list[str]]  # target -> classes
    probabilities: dict[str, np.ndarray]  # target -> [posts, classes], calibrated; 0 if skipped
    skipped: np.ndarray  # [posts], an index into SKIP_REASONS

    def __len__(self) -> int:
        return len(self.skipped)

    def coded(self, probabilities: bool = False) -> list[tuple[np.ndarray, list[Any]]]:
        """Each field of `field_names` as (a code per post, the value of each code).

        Fields have few distinct values, so a writer can format each once and look it up.
        """
        fields: list[tuple[np.ndarray, list[Any]]] = []
        judged = self.skipped == 0

        def add(codes: np.ndarray, values: list[Any]) -> None:
            fields.append((np.where(judged, codes, len(values) - 1).astype(np.intp), values))

        for target, classes in self.targets.items():
            steps = np.rint(self.probabilities[target] * _STEPS)
            best = self.probabilities[target].argmax(axis=1)
            add(best, [*classes, None])
            add(steps[np.arange(len(best)), best], DECIMALS)
            for column in steps.T if probabilities else ():
                add(column, DECIMALS)
        return [*fields, (self.skipped.astype(np.intp), list(SKIP_REASONS))]

    def columns(self, prefix: str = PREFIX, probabilities: bool = False) -> dict[str, list[Any]]:
        """The new fields as plain lists, with None for a skipped post."""
        names = field_names(self.targets, prefix, probabilities)
        return {
            name: list(map(values.__getitem__, codes.tolist()))
            for name, (codes, values) in zip(names, self.coded(probabilities), strict=True)
        }


_STEPS = 10_000

#: Every probability to four decimals, then None for a skipped post.
DECIMALS: list[float | None] = [*(step / _STEPS for step in range(_STEPS + 1)), None]
