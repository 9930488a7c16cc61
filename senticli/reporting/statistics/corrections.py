"""The shares that people would find in each group, as estimated from its coded posts."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from senticli.posts import Posts
from senticli.reporting.labeled.factors import Factor
from senticli.reporting.labeled.posts import LabeledPosts
from senticli.reporting.sheets.checking import Agreement
from senticli.reporting.statistics.breakdown import Breakdown, GroupCounter
from senticli.reporting.statistics.estimates import Estimate, Shares, corrected_estimate

#: Gives the groups of some posts, as `GroupCounter.add` takes them.
type Grouper = Callable[[Posts], Factor]

#: A group with fewer coded posts is not corrected.
ENOUGH_CODED = 30


@dataclass
class Correction:
    """A group's corrected shares."""

    shares: Shares
    coded: int


def correct_groups(
    breakdown: Breakdown,
    grouper: Grouper,
    agreement: Agreement,
    target: str,
    classes: Sequence[str],
    unit: str,
    least: int = ENOUGH_CODED,
) -> dict[int, Correction]:
    """Return the corrections of the groups with `least` coded posts or more, by their rows."""
    names = Factor.of([classes[code] for code in agreement.codes])
    batch = replace(LabeledPosts.of(agreement.posts), labels={target: names})
    groups = grouper(batch.posts)
    members = defaultdict(list)
    for group, post in zip(groups.values(), groups.rows.tolist(), strict=True):
        members[group].append(post)
    counter = GroupCounter()
    counter.add(groups, batch)
    coded = counter.breakdown({target: classes}, breakdown.groups)

    raw, totals = breakdown.estimate(target, unit), breakdown.weights(unit)
    # What is lost because authors repeat. A model's errors hide some of it, and a small sample
    # may hold no author twice, so the larger of the two losses counts.
    lost = np.maximum(_loss(breakdown, target, unit), _loss(coded, target, unit))
    corrections = {}
    for row in np.flatnonzero((coded.sizes >= least) & (totals > 0)).tolist():
        group = breakdown.groups[row]
        inside, weights = members[group], np.ones(len(members[group]))
        if unit == "author":
            authors = batch.author_keys[inside].tolist()
            weights /= [breakdown.outputs.get((group, author), 1) for author in authors]
        estimate = _estimate(agreement, inside, weights, raw.share[row] * totals[row])
        size = 1 / (1 / estimate.size + lost[row])
        corrections[row] = Correction(Estimate(estimate.share, size).shares, len(inside))
    return corrections


def _loss(breakdown: Breakdown, target: str, unit: str) -> np.ndarray:
    """Return how far 1 / (effective size) exceeds that of independent posts."""
    independent = 1 / np.maximum(breakdown.sizes, 1)[:, None]
    return np.maximum(1 / breakdown.estimate(target, unit).size - independent, 0)


def _estimate(
    agreement: Agreement, inside: list[int], weights: np.ndarray, predicted: np.ndarray
) -> Estimate:
    """Correct the model's weighted counts with some of the coded posts, and their weights."""
    classes = len(predicted)
    # The last place is for the posts that the model didn't answer, whose class is -1.
    counted, confusion = np.zeros(classes + 1), np.zeros((classes, classes + 1))
    np.add.at(counted, agreement.labels[inside], weights)
    np.add.at(confusion, (agreement.codes[inside], agreement.predictions[inside]), weights)
    confusion *= weights.sum() / (weights**2).sum()  # to Kish's size for unequal weights
    rest = np.maximum(predicted - counted[:-1], 0).round(6)
    return corrected_estimate(confusion[:, :-1], rest, confusion[:, -1])
