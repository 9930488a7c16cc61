"""The report's section on words and posts: what sets each class apart, and what was shared most."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from senticli.model import Preparation
from senticli.pages import looks
from senticli.pages.elements import Element, Grid, Quotes, Section, Table, Tags, Text
from senticli.posts import Posts
from senticli.reporting.findings import Analysis, Findings
from senticli.reporting.labeled_posts import LabeledPost, LabeledPosts, Reservoir
from senticli.reporting.privacy import NICKNAME, quotable
from senticli.reporting.wording import Wording

_MOST_WORDS, _MOST_POSTS = 15, 3
_FEWEST_POSTS = 3  # with a word; it also keeps out a name that one post drops
_LEAST_SCORE = 1.96
_LEAST_RATIO = 2  # or common words would win on a slight difference
_PRIOR_POSTS = 20
_MOST_SHARED = 8
_LONGEST_QUOTE = 240
_QUOTABLE = range(8, 161)  # characters

#: They differ between classes as grammar does, and tell a reader nothing.
_FUNCTION_WORDS = frozenset(
    """
    我们 你们 他们 她们 自己 这个 那个 这些 那些 这样 那样 这么 那么 这种 一个 一下 一些 就是 还是
    也是 都是 但是 可是 而且 因为 所以 如果 然后 或者 以及 已经 可以 的话 时候 其中 对于 关于 进行
    真的 真是 什么 怎么 为什么 如何 没有 不是 是不是 不能 不会 只是 只能 这是 还有 现在 目前 今天
    知道 觉得 看到 看着 表示 出来 起来 人家 大家 这里 一起 一样 一定 应该 可能 其实 有点 最后 直接
    the an and or but of to in on at for with from by as is are was were be been am it its this
    that these those you your we our they their he she his her me my have has had do does did
    """.split()  # noqa: SIM905
)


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


def find_examples(
    sample: Sequence[LabeledPost], targets: dict[str, list[str]]
) -> dict[str, dict[str, ClassExamples]]:
    """Return each class's examples, by target. A text that many people copied counts once."""
    posts = {quotable(post): post for post in sample}
    split = Preparation(chinese=False)(Posts(list(posts))).words  # Latin words stay whole
    words = [set(filter(_is_word, post)) for post in split]
    everywhere = Counter(word for post in words for word in post)
    by_class: dict[str, dict[str, ClassExamples]] = {target: {} for target in targets}
    for target, classes in targets.items():
        for name in classes:
            members = [
                (text, post, found)
                for (text, post), found in zip(posts.items(), words, strict=True)
                if post.labels[target] == name
            ]
            inside = Counter(word for _, _, found in members for word in found)
            keywords = _keywords(inside, len(members), everywhere, len(posts))
            by_class[target][name] = ClassExamples(
                keywords[:_MOST_WORDS], _typical_posts(members, keywords, target)
            )
    return by_class


def _is_word(word: str) -> bool:
    return len(word) > 1 and word not in _FUNCTION_WORDS and any(map(str.isalpha, word))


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
    members: list[tuple[str, LabeledPost, set[str]]], keywords: list[Keyword], target: str
) -> list[LabeledPost]:
    """Return confidently labeled posts that are rich in keywords, each in other ones."""
    members = [member for member in members if len(member[0]) in _QUOTABLE] or members
    if not members:
        return []
    bar = median(post.confidence[target] for _, post, _ in members)
    pool = [(post, words) for _, post, words in members if not post.confidence[target] < bar]
    scores = {word.word: word.score for word in keywords}

    def richness(row: int) -> float:
        words = pool[row][1]
        return math.fsum(scores.get(word, 0) for word in words) / (len(words) + 5)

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
        for target, by_class in find_examples(findings.sample, findings.targets).items():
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
    return _quoted(post), "" if math.isnan(confidence) else say("confidence", confidence=confidence)


def _shared(post: LabeledPost, say: Wording) -> tuple[str, str]:
    reposts = say("reposts", reposts=post.attributes["reposts"])
    return _quoted(post), " · ".join([reposts, *map(say.term, post.labels.values())])


def _quoted(post: LabeledPost) -> str:
    text = quotable(post)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
