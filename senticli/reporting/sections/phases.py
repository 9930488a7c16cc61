"""The phases between turns: their shares, and the words and posts that set each apart."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, replace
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
_SPARE_POSTS = 20_000  # that are taken in before the less shared are dropped


class MostShared:
    """The most-shared posts of each hour, from which those of any phase follow.

    They stay packed in what is left of their batches: years of posts have many hours.
    """

    def __init__(self) -> None:
        self._batches: list[LabeledPosts] = []
        self._bars: dict[int, int] = {}  # slot -> the reposts that a post must beat
        self._room = _SPARE_POSTS

    def add(self, batch: LabeledPosts) -> None:
        """Keep the posts of a batch that may be among the most shared of their hour."""
        reposts, when, hours = batch.derived(repost_counts), batch.derived(slots), batch.hours
        bars = hours.spread(self._bars.get(slot, 0) for slot in hours.levels)
        if (kept := (reposts > bars) & (when > 0)).any():
            needed = replace(batch, columns={repost_counts: reposts, slots: when})
            self._batches.append(needed.where(kept))
            self._room -= int(kept.sum())
        if self._room < 0:
            self._trim()

    def within(self, inside: list[int]) -> list[LabeledPost]:
        """Return the most-shared posts of some slots."""
        if not self._batches:
            return []
        reposts, when = self._columns()
        order = np.lexsort((when, -reposts))
        best = order[np.isin(when[order], inside)][:_MOST_POSTS]
        starts = np.cumsum([0, *map(len, self._batches)])
        homes = starts.searchsorted(best, "right") - 1
        places = zip(homes.tolist(), (best - starts[homes]).tolist(), strict=True)
        return [self._batches[home].picked([row])[0] for home, row in places]

    def _columns(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the reposts and the slots of all posts that are kept."""
        reposts = np.concatenate([batch.derived(repost_counts) for batch in self._batches])
        return reposts, np.concatenate([batch.derived(slots) for batch in self._batches])

    def _trim(self) -> None:
        """Keep only the best few of each hour, and the first of equal ones."""
        reposts, when = self._columns()
        order = np.lexsort((-reposts, when))
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order)) - when[order].searchsorted(when[order])
        last = ranks == _MOST_POSTS - 1
        self._bars = dict(zip(when[last].tolist(), reposts[last].tolist(), strict=True))
        masks = np.split(ranks < _MOST_POSTS, np.cumsum(list(map(len, self._batches)))[:-1])
        pairs = zip(self._batches, masks, strict=True)
        self._batches = [batch.where(kept) for batch, kept in pairs if kept.any()]
        self._room = _SPARE_POSTS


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
            phase = Phase(
                turn,
                first=self._label(inside[0]),
                last=self._label(inside[-1]),
                words=[word.word for word in found.words[:_MOST_WORDS]] if found else [],
                hashtags=tags[number],
                typical=found.typical[:_MOST_POSTS] if found else [],
                shared=most_shared.within(inside),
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
