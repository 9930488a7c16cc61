"""One pass over the labeled posts, and what every section of the report gets from it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from senticli.errors import UsageError
from senticli.pages.elements import Section
from senticli.posts import Posts
from senticli.reporting.labeled.counting import Counts, PostCounter
from senticli.reporting.labeled.factors import Factor
from senticli.reporting.labeled.files import ModelRecord
from senticli.reporting.labeled.hashes import author_hashes
from senticli.reporting.labeled.posts import Derivation, LabeledPost, LabeledPosts, Reservoir
from senticli.reporting.labeled.selection import Selection
from senticli.reporting.labeled.steps import slots, step_start
from senticli.reporting.sheets.checking import Agreement, CodedSheet
from senticli.reporting.statistics.breakdown import Breakdown, GroupCounter
from senticli.reporting.statistics.corrections import (
    ENOUGH_CODED,
    Correction,
    Grouper,
    correct_groups,
)
from senticli.reporting.statistics.estimates import Shares
from senticli.reporting.statistics.sample_texts import SampleText, sample_texts
from senticli.reporting.statistics.turns import Turn, TurnCounter
from senticli.reporting.wording import Wording
from senticli.workers import second_thread

_SAMPLE = 20_000  # posts

#: Target -> a breakdown's row -> that group's corrected shares.
type Corrections = dict[str, dict[int, Correction]]


@dataclass
class Findings:
    """What is known of all counted posts."""

    targets: dict[str, list[str]]
    models: list[ModelRecord]
    selection: Selection
    zone: str
    seed: int
    unit: str  # what a share counts: "post" or "author"
    counts: Counts
    anonymous: int  # posts without an author
    agreements: dict[str, Agreement]  # for the targets that people coded
    everything: GroupCounter  # all posts, in one group
    hours: GroupCounter  # the dated posts, by their slots in time
    turns: list[Turn]
    sample: list[LabeledPost]  # random, and in random order
    splitting: Future[list[SampleText]]  # of the sample into words

    @property
    def lead(self) -> str:
        """The target that the page is mainly about: the first that was coded, or the first."""
        return next(iter(self.agreements or self.targets))

    @property
    def lead_first(self) -> list[str]:
        """The targets in the order of the page."""
        return sorted(self.targets, key=lambda target: target != self.lead)

    @cached_property
    def overall(self) -> Breakdown:
        """All posts as one group."""
        return self.everything.breakdown(self.targets, authors=self.coded_authors)

    @property
    def totals(self) -> dict[str, np.ndarray]:
        """Each target's number of posts of each class."""
        return {target: rows[0] for target, rows in self.overall.counts.items()}

    @property
    def has_authors(self) -> bool:
        """Whether any post names its author."""
        return self.anonymous < self.counts.counted

    @cached_property
    def coded_authors(self) -> list[int]:
        """The keys of the authors whose `Breakdown.outputs` a correction needs."""
        coded = [post for agreement in self.agreements.values() for post in agreement.posts]
        return (
            LabeledPosts.of(coded).author_keys.tolist() if coded and self.unit == "author" else []
        )

    @property
    def used_attributes(self) -> list[str]:
        """The attributes that went into the labels."""
        return list(dict.fromkeys(name for model in self.models for name in model.attributes))

    @cached_property
    def days(self) -> tuple[str, str] | None:
        """The days of the first and the last post, if any has a time."""
        if not self.hours:
            return None
        first, last = (step_start(end(self.hours.sizes()), "day") for end in (min, max))
        return f"{first:%Y-%m-%d}", f"{last:%Y-%m-%d}"

    @property
    def texts(self) -> list[SampleText]:
        """The distinct texts of the sample, with their words."""
        return self.splitting.result()

    def sample_name(self, say: Wording) -> str:
        """Return what the page calls the sample: a random one, or all posts."""
        whole = len(self.sample) == self.counts.counted
        return say("sample_whole" if whole else "sample_part", posts=len(self.sample))

    def raw(self, target: str) -> Shares:
        """Return the shares of the model's classes."""
        return self.overall.estimate(target, self.unit)[0].shares

    def corrected(self, target: str) -> Shares:
        """Return the shares that people would find, as estimated from the coded posts."""
        return self.corrections(self.overall, _as_one_group, least=1)[target][0].shares

    def corrections(
        self, breakdown: Breakdown, grouper: Grouper, least: int = ENOUGH_CODED
    ) -> Corrections:
        """Correct the groups that have enough coded posts. `grouper` made the breakdown."""
        return {
            target: correct_groups(
                breakdown, grouper, agreement, target, self.targets[target], self.unit, least
            )
            for target, agreement in self.agreements.items()
        }


def _as_one_group(posts: Posts) -> Factor:
    return Factor.constant(0, len(posts))


class Analysis(ABC):
    """One section of the report: what it counts, how it shows that, and what it adds elsewhere.

    `add` gets each batch and `finish` the findings, before any other method is called.
    """

    attributes: Sequence[str] = ()  # that it reads, besides the time
    derivations: Sequence[Derivation] = ()  # that `add` asks a batch for; workers make them
    finishes_aside = False  # whether `finish` needs only the sample, and can run beside the others

    def add(self, batch: LabeledPosts) -> None:  # noqa: B027 (`Findings` is enough for most)
        """Count a batch of posts."""

    def finish(self, findings: Findings) -> None:  # noqa: B027
        """Work out what the other methods share."""

    @abstractmethod
    def section(self, findings: Findings, say: Wording) -> Section | None:
        """Return the section of the page, or None if it has nothing to show."""

    def headlines(self, findings: Findings, say: Wording) -> list[str]:
        """Return the sentences that it adds to the findings at the top of the page."""
        return []

    def left_out(self, findings: Findings, say: Wording) -> list[str]:
        """Return the names of what it can't show for lack of data."""
        return []

    def method(self, findings: Findings, say: Wording) -> list[str]:
        """Return the sentences that it adds to the Methods paragraph."""
        return []

    def groups(self, findings: Findings) -> list[dict[str, Any]]:
        """Return the rows that it adds to `Report.groups`."""
        return []


def gather(
    counter: PostCounter,
    analyses: Sequence[Analysis],
    sheet: CodedSheet | None,
    seed: int,
    unit: str = "post",
) -> Findings:
    """Read the posts once, and give each batch to every analysis."""
    everything, hours, turns = GroupCounter(), GroupCounter(), TurnCounter()
    sample, random, anonymous = Reservoir(_SAMPLE), np.random.default_rng(seed), 0
    attributes = [name for analysis in analyses for name in analysis.attributes]
    derivations: list[Derivation] = [author_hashes, slots, *turns.derivations]
    derivations += [derive for analysis in analyses for derive in analysis.derivations]
    blocks = counter.distinct_posts(attributes, list(dict.fromkeys(derivations)), bool(sheet))
    with closing(blocks):
        for distinct in blocks:
            if sheet:
                sheet.find(distinct)
            if not distinct.counted.any():
                continue
            batch = distinct.batch.where(distinct.counted)
            everything.add(Factor.constant(0, len(batch)), batch)
            hours.add(batch.hours, batch)
            turns.add(batch)
            anonymous += int((batch.derived(author_hashes) == 0).sum())
            sample.offer(batch, random.random(len(batch)))
            for analysis in analyses:
                analysis.add(batch)

    if unit == "author" and anonymous == counter.counts.counted:
        raise UsageError(
            "--unit author needs the posts' authors. Name their column with --map author=COLUMN."
        )
    posts = sample.posts()
    agreements = sheet.agreements(counter, posts) if sheet else {}
    import_module("scipy.special")  # both threads need it, and must not import it at once
    with second_thread() as aside:
        splitting = aside.submit(sample_texts, posts)
        findings = Findings(
            targets=counter.targets,
            models=counter.labeled.models,
            selection=counter.selection,
            zone=str(counter.labeled.zone),
            seed=seed,
            unit=unit,
            counts=counter.counts,
            anonymous=anonymous,
            agreements=agreements,
            everything=everything,
            hours=hours,
            turns=turns.turns(counter.targets),
            sample=posts,
            splitting=splitting,
        )
        finishing = [aside.submit(one.finish, findings) for one in analyses if one.finishes_aside]
        for analysis in analyses:
            if not analysis.finishes_aside:
                analysis.finish(findings)
        for future in finishing:
            future.result()
    return findings
