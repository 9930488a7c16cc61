"""The report's section on words and posts: what sets each class apart, and what was shared most."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain
from statistics import median
from typing import Any

import numpy as np

from senticli.pages import looks
from senticli.pages.elements import Element, Grid, Quotes, Section, Table, Tags, Text
from senticli.reporting.findings import Analysis, Findings
from senticli.reporting.labeled_posts import LabeledPost, LabeledPosts, Reservoir
from senticli.reporting.privacy import NICKNAME, quotable
from senticli.reporting.sample_texts import SampleText, sample_texts
from senticli.reporting.wording import Wording

_MOST_WORDS, _MOST_POSTS = 15, 3
_FEWEST_POSTS = 3  # with a word; it also keeps out a name that one post drops
_LEAST_SCORE = 1.96
_LEAST_RATIO = 2  # or common words would win on a slight difference
_PRIOR_POSTS = 20
_MOST_SHARED = 5
_SHORTLIST = 200  # posts, from which the typical ones are picked
_LONGEST_QUOTE = 240
_QUOTABLE = range(8, 161)  # characters

_Member = tuple[SampleText, LabeledPost]


@dataclass
class Keyword:
    """A word that one class uses more than the others do."""

    word: str
    inside: float  # the share of the class's posts that have it
    outside: float  # and of the other posts
    score: float


@dataclass
class ClassExamples:
    """A class's keywords and typical posts."""

    words: list[Keyword]
    typical: list[LabeledPost]


def contrast(
    sample: Sequence[LabeledPost], group_of: Callable[[LabeledPost], Hashable], target: str
) -> dict[Any, ClassExamples]:
    """Return the examples of each group but None. A text that many copied counts once in each."""
    members: dict[Any, list[_Member]] = defaultdict(list)
    for text in sample_texts(sample):
        for group, post in {group_of(post): post for post in text.posts}.items():
            members[group].append((text, post))
    members.pop(None, None)
    inside = {group: _tally(text.words for text, _ in own) for group, own in members.items()}
    everywhere, total = sum(inside.values(), Counter[str]()), sum(map(len, members.values()))
    found = {}
    for group, own in members.items():
        keywords = _keywords(inside[group], len(own), everywhere, total)
        found[group] = ClassExamples(keywords[:_MOST_WORDS], _typical_posts(own, keywords, target))
    return found


def distinctive(inside: Sequence[set[str]], everywhere: Sequence[set[str]]) -> list[Keyword]:
    """Return the tokens that set some posts apart from all, given each post's, the best first."""
    return _keywords(_tally(inside), len(inside), _tally(everywhere), len(everywhere))


def _tally(posts: Iterable[set[str]]) -> Counter[str]:
    return Counter(chain.from_iterable(posts))


def _keywords(
    inside: Counter[str], size: int, everywhere: Counter[str], total: int
) -> list[Keyword]:
    """Rank words by the z-score of the log-odds ratio, with the whole sample as the prior."""
    found = []
    for word, count in inside.items():
        if count < _FEWEST_POSTS or everywhere[word] == total or size == total:
            continue
        other, prior = everywhere[word] - count, _PRIOR_POSTS * everywhere[word] / total
        a, b = count + prior, size - count + _PRIOR_POSTS - prior
        c, d = other + prior, total - size - other + _PRIOR_POSTS - prior
        ratio = a * d / (b * c)
        score = math.log(ratio) / math.sqrt(1 / a + 1 / b + 1 / c + 1 / d)
        if score > _LEAST_SCORE and ratio >= _LEAST_RATIO:
            found.append(Keyword(word, count / size, other / (total - size), score))
    return sorted(found, key=lambda word: (-word.score, word.word))


def _typical_posts(
    members: list[_Member], keywords: list[Keyword], target: str
) -> list[LabeledPost]:
    """Return confidently labeled posts that are rich in keywords, each in other ones."""
    members = [(text, post) for text, post in members if len(text.text) in _QUOTABLE] or members
    bar = median(post.confidence[target] for _, post in members)
    pool = [(post, text.words) for text, post in members if not post.confidence[target] < bar]
    scores = {word.word: word.score for word in keywords}

    def richness(row: int) -> float:
        words = pool[row][1]
        return math.fsum(scores.get(word, 0) for word in words) / (len(words) + 5)

    pool = [pool[row] for row in nlargest(_SHORTLIST, range(len(pool)), key=richness)]
    chosen: list[LabeledPost] = []
    while pool and len(chosen) < _MOST_POSTS:
        post, words = pool.pop(max(range(len(pool)), key=richness))
        chosen.append(post)
        for word in words:
            scores.pop(word, None)
    return chosen


class WordsAndPosts(Analysis):
    """Each class's keywords and typical posts, from the sample, and the most-shared posts."""

    attributes = ("reposts", NICKNAME)

    def __init__(self) -> None:
        self._most_shared = Reservoir(_MOST_SHARED)

    def add(self, batch: LabeledPosts) -> None:
        """Keep the most-shared posts so far."""
        reposts = [count or -np.inf for count in batch.posts.attribute("reposts")]
        self._most_shared.offer(batch, -np.array(reposts))

    def section(self, findings: Findings, say: Wording) -> Section:
        """Return the keywords and typical posts of each target, and the most-shared posts."""
        elements: list[Element] = [Text(say("voices_note", posts=len(findings.sample)), "note")]
        for target, classes in findings.targets.items():
            found = contrast(findings.sample, lambda post: post.labels[target], target)  # noqa: B023
            by_class = {name: found.get(name, ClassExamples([], [])) for name in classes}
            heading = say.heading(target)
            typical = [
                Quotes(
                    say.term(name),
                    [_typical(post, target, say) for post in examples.typical],
                    look.fill,
                )
                for (name, examples), look in zip(
                    by_class.items(), looks(list(by_class)), strict=True
                )
                if examples.typical
            ]
            elements.append(
                Section(say("words", target=heading), list(_words(by_class, heading, say)))
            )
            elements.append(Section(say("typical", target=heading), [Grid(typical, "medium")]))
        shared = [_shared(post, say) for post in self._most_shared.posts()]
        body = Quotes("", shared) if shared else Text(say("no_shared"), "note")
        return Section(say("voices"), [*elements, Section(say("shared"), [body])])

    def method(self, findings: Findings, say: Wording) -> list[str]:
        """Return the sentence on how keywords are found."""
        return [say("method_words", posts=len(findings.sample), seed=findings.seed)]


def _words(by_class: dict[str, ClassExamples], heading: str, say: Wording) -> Iterator[Element]:
    tags = [
        Tags(say.term(name), [word.word for word in examples.words], look.fill)
        for (name, examples), look in zip(by_class.items(), looks(list(by_class)), strict=True)
        if examples.words
    ]
    if not tags:
        yield Text(say("no_words"), "note")
        return
    yield Grid(tags, "medium")
    yield Table(
        [say(key) for key in ("class", "word", "inside", "outside", "score")],
        [
            [say.term(name), word.word, word.inside, word.outside, word.score]
            for name, examples in by_class.items()
            for word in examples.words
        ],
        say("word_table", target=heading),
        ["", "", ".1%", ".1%", ".1f"],
        left=2,
        folded=True,
    )


def _typical(post: LabeledPost, target: str, say: Wording) -> tuple[str, str]:
    confidence = post.confidence[target]
    return quoted(post), "" if math.isnan(confidence) else say("confidence", confidence=confidence)


def _shared(post: LabeledPost, say: Wording) -> tuple[str, str]:
    reposts = say("reposts", reposts=post.attributes["reposts"])
    return quoted(post), " · ".join([reposts, *map(say.term, post.labels.values())])


def quoted(post: LabeledPost) -> str:
    """Return a post's text as the page shows it: masked, and cut if it is long."""
    text = quotable(post)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
