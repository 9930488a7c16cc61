"""One pass over the labeled posts, and what every section of the report gets from it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from senticli.pages.elements import Section
from senticli.reporting.breakdown import Breakdown, GroupCounter
from senticli.reporting.checking import Agreement, CodedSheet
from senticli.reporting.counting import Counts, PostCounter, Selection
from senticli.reporting.labeled_files import ModelRecord
from senticli.reporting.labeled_posts import LabeledPost, LabeledPosts, Reservoir
from senticli.reporting.statistics import Shares, corrected_shares, shares_of
from senticli.reporting.steps import slots, step_start
from senticli.reporting.wording import Wording

_SAMPLE = 20_000  # posts


@dataclass
class Findings:
    """What is known of all counted posts."""

    targets: dict[str, list[str]]
    models: list[ModelRecord]
    selection: Selection
    zone: str
    seed: int
    counts: Counts
    totals: dict[str, np.ndarray]  # target -> the posts of each class
    agreements: dict[str, Agreement]  # for the targets that people coded
    hours: Breakdown  # of the dated posts, by their slots in time
    sample: list[LabeledPost]  # random, and in random order

    @property
    def used_attributes(self) -> list[str]:
        """The attributes that went into the labels."""
        return list(dict.fromkeys(name for model in self.models for name in model.attributes))

    @property
    def days(self) -> tuple[str, str] | None:
        """The days of the first and the last post, if any has a time."""
        if not self.hours:
            return None
        first, last = (step_start(end(self.hours.groups), "day") for end in (min, max))
        return f"{first:%Y-%m-%d}", f"{last:%Y-%m-%d}"

    def raw(self, target: str) -> Shares:
        """Return the shares of the model's classes."""
        return shares_of(self.totals[target])

    def corrected(self, target: str) -> Shares:
        """Return the shares that people would find, as estimated from the coded posts."""
        return corrected_shares(self.agreements[target].confusion, self.totals[target])


class Analysis(ABC):
    """One section of the report: what it counts, how it shows that, and its lines in Methods."""

    attributes: Sequence[str] = ()  # that `add` and `section` read, besides the time

    def add(self, batch: LabeledPosts) -> None:  # noqa: B027 (`Findings` is enough for most)
        """Count a batch of posts."""

    @abstractmethod
    def section(self, findings: Findings, say: Wording) -> Section:
        """Return the section of the page, after all posts were added."""

    def method(self, findings: Findings, say: Wording) -> list[str]:
        """Return the sentences that it adds to the Methods paragraph."""
        return []


def gather(
    counter: PostCounter, analyses: Sequence[Analysis], sheet: CodedSheet | None, seed: int
) -> Findings:
    """Read the posts once, and give each batch to every analysis."""
    overall, over_time = GroupCounter(), GroupCounter()
    sample, random = Reservoir(_SAMPLE), np.random.default_rng(seed)
    attributes = [name for analysis in analyses for name in analysis.attributes]
    for batch in counter.batches(attributes, sheet.find if sheet else None):
        overall.add([0] * len(batch), batch.outcomes)
        over_time.add(slots(batch.posts.attribute("time")), batch.outcomes)
        sample.offer(batch, random.random(len(batch)))
        for analysis in analyses:
            analysis.add(batch)

    targets, posts = counter.targets, sample.posts()
    return Findings(
        targets=targets,
        models=counter.labeled.models,
        selection=counter.selection,
        zone=str(counter.labeled.zone),
        seed=seed,
        counts=counter.counts,
        totals={target: rows[0] for target, rows in overall.breakdown(targets).counts.items()},
        agreements=sheet.agreements(counter, posts) if sheet else {},
        hours=over_time.breakdown(targets),
        sample=posts,
    )
