"""All that a report says, gathered in one pass over the labeled posts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from senticli.errors import UsageError
from senticli.reporting.batch import Lowest, Post
from senticli.reporting.census import Census, Counts
from senticli.reporting.checking import Check, CodedSheet
from senticli.reporting.groupings import HASHTAG, Grouping, grouped
from senticli.reporting.labeled import Labeler
from senticli.reporting.privacy import NICKNAME
from senticli.reporting.selection import Selection
from senticli.reporting.statistics import Shares, corrected_shares, shares_of
from senticli.reporting.steps import slots
from senticli.reporting.tally import Breakdown, Tally
from senticli.reporting.timeline import Timeline, build_timeline
from senticli.reporting.voices import Voice, find_voices

_SAMPLE = 20_000  # posts that are split into words
_MOST_SHARED = 8
_MOST_CELLS = 500_000  # of a breakdown: groups times the labels that occur in them
_MOST_HASHTAGS = 1000


@dataclass
class Comparison:
    parts: list[Grouping]
    breakdown: Breakdown  # each group is a tuple, with a name per part
    shortfall: int


@dataclass
class Findings:
    targets: dict[str, list[str]]
    models: list[Labeler]
    selection: Selection
    zone: str
    seed: int
    counts: Counts
    totals: dict[str, np.ndarray]
    checks: dict[str, Check]
    timeline: Timeline | None
    comparisons: list[Comparison]
    sampled: int
    voices: dict[str, dict[str, Voice]]
    most_shared: list[Post]

    @property
    def used_attributes(self) -> list[str]:
        return list(dict.fromkeys(name for model in self.models for name in model.attributes))

    def raw(self, target: str) -> Shares:
        return shares_of(self.totals[target])

    def corrected(self, target: str) -> Shares:
        return corrected_shares(self.checks[target].confusion, self.totals[target])


def gather(
    census: Census,
    breakdowns: Sequence[list[Grouping]],
    step: str | None,
    sheet: CodedSheet | None,
    seed: int,
) -> Findings:
    overall, over_time, tallies = Tally(), Tally(), [Tally() for _ in breakdowns]
    sample, shared, random = Lowest(_SAMPLE), Lowest(_MOST_SHARED), np.random.default_rng(seed)
    attributes = [part.attribute for parts in breakdowns for part in parts if part.attribute]
    for batch in census.batches(["reposts", NICKNAME, *attributes]):
        outcomes = list(zip(*batch.labels.values(), strict=True))
        overall.add([0] * len(batch), outcomes)
        over_time.add(slots(batch.attribute("time")), outcomes)
        for parts, tally in zip(breakdowns, tallies, strict=True):
            tally.add(*grouped(parts, batch, outcomes))
            if len(tally) > _MOST_CELLS:
                _make_room(tally, parts)
        sample.offer(batch, random.random(len(batch)))
        shared.offer(batch, -np.array([count or -np.inf for count in batch.attribute("reposts")]))
        if sheet:
            sheet.find(batch)

    targets, posts = census.targets, sample.posts()
    hours = over_time.breakdown(targets)
    return Findings(
        targets=targets,
        models=census.labeled.models,
        selection=census.selection,
        zone=str(census.labeled.zone),
        seed=seed,
        counts=census.counts,
        totals={target: rows[0] for target, rows in overall.breakdown(targets).counts.items()},
        checks=sheet.checks(census, posts) if sheet else {},
        timeline=build_timeline(hours, step) if hours else None,
        comparisons=[
            _comparison(parts, tally, targets)
            for parts, tally in zip(breakdowns, tallies, strict=True)
        ],
        sampled=len(posts),
        voices=find_voices(posts, targets),
        most_shared=shared.posts(),
    )


def _make_room(tally: Tally, parts: list[Grouping]) -> None:
    if parts != [HASHTAG]:
        names = ",".join(part.name for part in parts)
        raise UsageError(f"--by {names} makes too many groups. Group by something coarser.")
    tally.forget_rare()


def _comparison(parts: list[Grouping], tally: Tally, targets: dict[str, list[str]]) -> Comparison:
    breakdown = tally.breakdown(targets)
    if len(parts) == 1:
        breakdown.groups = [(group,) for group in breakdown.groups]
    if parts == [HASHTAG]:
        breakdown = breakdown.largest(_MOST_HASHTAGS)
    return Comparison(parts, breakdown, tally.shortfall)
