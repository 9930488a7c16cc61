"""The phases between turns: their shares, and the words and posts that set each apart."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np

from senticli.posts import Posts
from senticli.reporting.findings import Findings
from senticli.reporting.labeled.factors import Factor
from senticli.reporting.labeled.groupings import HASHTAG, hashtags
from senticli.reporting.labeled.posts import LabeledPost, LabeledPosts, repost_counts
from senticli.reporting.labeled.steps import STEPS, slot_of, slots, step_start
from senticli.reporting.statistics.keywords import contrast, distinctive
from senticli.reporting.statistics.turns import Turn

_MOST_WORDS, _MOST_HASHTAGS, _MOST_POSTS = 8, 3, 2


class MostShared:
    """The most-shared posts of each hour, from which those of any phase follow."""

    def __init__(self) -> None:
        self.by_slot: dict[int, list[LabeledPost]] = defaultdict(list)
        self._bars: dict[int | None, int] = defaultdict(int)

    def add(self, batch: LabeledPosts) -> None:
        """Keep the posts of a batch that were shared more than those of their hour so far."""
        reposts, groups = batch.derived(repost_counts), batch.hours
        bars = groups.spread(map(self._bars.__getitem__, groups.levels))
        rows = np.flatnonzero((reposts > bars) & (batch.derived(slots) > 0))
        # Only the best few of each hour can stay.
        rows = rows[np.lexsort((-reposts[rows], groups.codes[rows]))]
        codes = groups.codes[rows]
        rows = rows[np.arange(len(rows)) - codes.searchsorted(codes) < _MOST_POSTS]
        for slot, post in zip(groups.values(rows), batch.picked(rows.tolist()), strict=True):
            kept = self.by_slot[slot] = _most_shared([*self.by_slot[slot], post])
            if len(kept) == _MOST_POSTS:
                self._bars[slot] = kept[-1].attributes["reposts"]


def _most_shared(posts: list[LabeledPost]) -> list[LabeledPost]:
    return sorted(posts, key=lambda post: -post.attributes["reposts"])[:_MOST_POSTS]


@dataclass
class Phase:
    """The time from one turn to the next."""

    turn: Turn | None  # with which it starts
    first: str  # its first and last day or hour with a post
    last: str
    words: list[str]
    hashtags: list[str]
    typical: list[LabeledPost]
    shared: list[LabeledPost]


class Phases:
    """The phases of posts that have at least one turn."""

    def __init__(self, findings: Findings, most_shared: MostShared) -> None:
        self._turns, self._step = findings.turns, findings.turns[0].step
        self._of_slot = cache(self._number)
        numbers = range(len(self._turns) + 1)
        self.breakdown = findings.hours.breakdown(
            findings.targets, numbers, self._of_slot, findings.coded_authors
        )
        self.corrections = findings.corrections(self.breakdown, self._grouped)

        examples = contrast(findings.texts, self._of_post, findings.lead)
        tags = self._hashtags(findings.sample)
        self.all: list[Phase] = []
        for number, turn in enumerate([None, *self._turns]):
            inside = sorted(s for s in findings.hours.sizes() if self._of_slot(s) == number)
            found = examples.get(number)
            shared = [post for slot in inside for post in most_shared.by_slot.get(slot, ())]
            phase = Phase(
                turn,
                first=self._label(inside[0]),
                last=self._label(inside[-1]),
                words=[word.word for word in found.words[:_MOST_WORDS]] if found else [],
                hashtags=tags[number],
                typical=found.typical[:_MOST_POSTS] if found else [],
                shared=_most_shared(shared),
            )
            self.all.append(phase)

    def _label(self, slot: int) -> str:
        return format(step_start(slot, self._step), STEPS[self._step].format)

    def _number(self, slot: int | None) -> int | None:
        """Return the phase of a slot in time. A bare date lies in none of hours."""
        start = step_start(slot, self._step) if slot else None
        return bisect_right([turn.time for turn in self._turns], start) if start else None

    def _of_post(self, post: LabeledPost) -> int | None:
        return self._of_slot(slot_of(post.attributes.get("time")))

    def _grouped(self, posts: Posts) -> Factor:
        return Factor.of(list(map(self._of_slot, slots(posts).tolist())))

    def _hashtags(self, sample: list[LabeledPost]) -> dict[int | None, list[str]]:
        """Return the hashtags that set each phase apart. A copied text counts once."""
        posts = LabeledPosts.of(list({post.text: post for post in sample}.values())).posts
        members = defaultdict(list)
        for number, tags in zip(self._grouped(posts).values(), hashtags(posts), strict=True):
            members[number].append(set(tags))
        members.pop(None, None)
        everywhere = [tags for inside in members.values() for tags in inside]
        found: dict[int | None, list[str]] = defaultdict(list)
        for number, inside in members.items():
            best = distinctive(inside, everywhere)[:_MOST_HASHTAGS]
            found[number] = [HASHTAG.shown(tag.word) for tag in best]
        return found
