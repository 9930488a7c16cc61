"""The phases between turns: their shares, and the words and posts that set each apart."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from senticli.reporting.breakdown import batch_of
from senticli.reporting.findings import Findings
from senticli.reporting.groupings import HASHTAG, hashtags
from senticli.reporting.keywords import contrast, distinctive
from senticli.reporting.labeled_posts import LabeledPost, LabeledPosts
from senticli.reporting.steps import STEPS, slots, step_start
from senticli.reporting.turns import Turn

_MOST_WORDS, _MOST_HASHTAGS, _MOST_POSTS = 8, 3, 2


class MostShared:
    """The most-shared posts of each hour, from which those of any phase follow."""

    def __init__(self) -> None:
        self.by_slot: dict[int, list[LabeledPost]] = defaultdict(list)
        self._bars: dict[int | None, int] = defaultdict(int)

    def add(self, batch: LabeledPosts) -> None:
        """Keep the posts of a batch that were shared more than those of their hour so far."""
        bars = self._bars
        pairs = zip(batch.slots, batch.posts.attribute("reposts"), strict=True)
        for row, (slot, reposts) in enumerate(pairs):
            if reposts and slot and reposts > bars[slot]:
                kept = self.by_slot[slot] = _most_shared([*self.by_slot[slot], batch.post(row)])
                if len(kept) == _MOST_POSTS:
                    bars[slot] = kept[-1].attributes["reposts"]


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
        return self._of_slot(slots([post.attributes.get("time")])[0])

    def _grouped(self, batch: LabeledPosts) -> tuple[list[int | None], range]:
        return list(map(self._of_slot, batch.slots)), range(len(batch))

    def _hashtags(self, sample: list[LabeledPost]) -> dict[int | None, list[str]]:
        """Return the hashtags that set each phase apart. A copied text counts once."""
        batch = batch_of(list({post.text: post for post in sample}.values()))
        members = defaultdict(list)
        for slot, tags in zip(batch.slots, hashtags(batch), strict=True):
            members[self._of_slot(slot)].append(set(tags))
        members.pop(None, None)
        everywhere = [tags for posts in members.values() for tags in posts]
        found: dict[int | None, list[str]] = defaultdict(list)
        for number, inside in members.items():
            best = distinctive(inside, everywhere)[:_MOST_HASHTAGS]
            found[number] = [HASHTAG.shown(tag.word) for tag in best]
        return found
