"""Which groups differ from the rest by more than chance, given how many were compared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from senticli.reporting.statistics.breakdown import SMALL, Breakdown, Targets
from senticli.reporting.statistics.estimates import against_the_rest, holm, p_values


@dataclass
class Difference:
    """A class's share in one group, against its share in all the other groups of a breakdown."""

    row: int
    target: str
    column: int
    share: float
    rest: float
    p: float

    @property
    def gap(self) -> float:
        """How far the group lies above the rest."""
        return self.share - self.rest


@dataclass
class Verdicts:
    """The outcome of the tests in one breakdown."""

    tried: int
    real: list[Difference]  # from the widest gap down


def judge(
    candidates: Sequence[tuple[Breakdown, np.ndarray]], targets: Targets, unit: str
) -> list[Verdicts]:
    """Test the marked groups of each breakdown, with one correction for all of them."""
    tests = [_tests(breakdown, marked, targets, unit) for breakdown, marked in candidates]
    passed = iter(holm(np.array([test.p for some in tests for test in some])))
    return [
        Verdicts(len(some), sorted((t for t in some if next(passed)), key=lambda t: -abs(t.gap)))
        for some in tests
    ]


def _tests(
    breakdown: Breakdown, marked: np.ndarray, targets: Targets, unit: str
) -> list[Difference]:
    others = breakdown.authors.sum() - breakdown.authors
    rows = np.flatnonzero(marked & ~breakdown.small & (others >= SMALL)).tolist()
    if not rows:
        return []
    tests = []
    for target in targets:
        groups = breakdown.estimate(target, unit)
        rest = against_the_rest(groups, breakdown.weights(unit))
        p = p_values(groups, rest)
        columns = np.flatnonzero(breakdown.counts[target].any(axis=0)).tolist()
        # Of two groups or two classes, the second would only repeat the first one's test.
        tests += [
            Difference(row, target, at, groups.share[row, at], rest.share[row, at], p[row, at])
            for row in (rows[:1] if len(breakdown) == 2 else rows)
            for at in (columns[:1] if len(columns) == 2 else columns)
        ]
    return tests
