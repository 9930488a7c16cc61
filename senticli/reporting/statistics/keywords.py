"""The words and the typical posts that set groups of sampled posts apart."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from heapq import nlargest
from statistics import median
from typing import Any

from senticli.reporting.labeled.posts import LabeledPost
from senticli.reporting.statistics.sample_texts import QUOTABLE, SampleText, tally

_MOST_WORDS, _MOST_POSTS = 12, 2
_FEWEST_POSTS = 3  # with a word; it also keeps out a name that one post drops
_LEAST_SCORE = 1.96
_LEAST_RATIO = 2  # or common words would win on a slight difference
_PRIOR_POSTS = 20
_SHORTLIST = 200  # posts, from which the typical ones are picked

type _Member = tuple[SampleText, LabeledPost]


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
    texts: Sequence[SampleText], group_of: Callable[[LabeledPost], Hashable], target: str
) -> dict[Any, ClassExamples]:
    """Return the examples of each group but None. A text that many copied counts once in each."""
    members: dict[Any, list[_Member]] = defaultdict(list)
    for text in texts:
        for group, post in {group_of(post): post for post in text.posts}.items():
            members[group].append((text, post))
    members.pop(None, None)
    inside = {group: tally(text.words for text, _ in own) for group, own in members.items()}
    everywhere = tally(text.words for own in members.values() for text, _ in own)
    total = sum(map(len, members.values()))
    found = {}
    for group, own in members.items():
        keywords = _keywords(inside[group], len(own), everywhere, total)
        found[group] = ClassExamples(keywords[:_MOST_WORDS], _typical_posts(own, keywords, target))
    return found


def distinctive(inside: Sequence[set[str]], everywhere: Sequence[set[str]]) -> list[Keyword]:
    """Return the tokens that set some posts apart from all, given each post's, the best first."""
    return _keywords(tally(inside), len(inside), tally(everywhere), len(everywhere))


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
    members = [(text, post) for text, post in members if len(text.text) in QUOTABLE] or members
    bar = median(post.confidence[target] for _, post in members)
    pool = [(post, text.words) for text, post in members if not post.confidence[target] < bar]
    scores = {word.word: word.score for word in keywords}

    def richness(row: int) -> float:
        words = pool[row][1]
        return math.fsum(filter(None, map(scores.get, words))) / (len(words) + 5)

    pool = [pool[row] for row in nlargest(_SHORTLIST, range(len(pool)), key=richness)]
    chosen: list[LabeledPost] = []
    while pool and len(chosen) < _MOST_POSTS:
        post, words = pool.pop(max(range(len(pool)), key=richness))
        chosen.append(post)
        for word in words:
            scores.pop(word, None)
    return chosen
