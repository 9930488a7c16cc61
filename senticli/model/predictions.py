"""What a model says about posts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from senticli.fields import PREFIX, field_names
from senticli.formats import DECIMALS, CodedColumn, by_row

#: Why a post gets no label, by its code in `Predictions.skipped`. Code 0 is a labeled post.
SKIP_REASONS = (None, "empty", "bare repost", "other language", "no answer")
NO_ANSWER = SKIP_REASONS.index("no answer")

_STEPS = len(DECIMALS) - 2


@dataclass
class Predictions:
    """Class probabilities for some posts."""

    targets: dict[str, list[str]]  # target -> classes
    probabilities: dict[str, np.ndarray]  # target -> [posts, classes]; 0 if skipped
    skipped: np.ndarray  # [posts], an index into SKIP_REASONS
    classes_only: set[str] = field(default_factory=set)  # targets whose 1s and 0s are no confidence

    def __len__(self) -> int:
        return len(self.skipped)

    @classmethod
    def concatenate(
        cls, targets: dict[str, list[str]], parts: list["Predictions"]
    ) -> "Predictions":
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
            add(steps[np.arange(len(best)), best], DECIMALS)
            for column in steps.T if probabilities else ():
                add(column, DECIMALS)
        columns.append((self.skipped.astype(np.intp), list(SKIP_REASONS)))
        names = field_names(self.targets, prefix, probabilities)
        return [CodedColumn(name, *column) for name, column in zip(names, columns, strict=True)]

    def rows(self, prefix: str = PREFIX, probabilities: bool = False) -> list[dict[str, Any]]:
        """Return the same fields as a dict for each post."""
        fields = self.fields(prefix, probabilities)
        return by_row({one.name: map(one.values.__getitem__, one.codes.tolist()) for one in fields})
