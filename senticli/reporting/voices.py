"""What each class sounds like: the words that set it apart, and its typical posts."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from senticli.model.prepared import Preparation
from senticli.posts import Posts
from senticli.reporting.batch import Post
from senticli.reporting.privacy import quotable

_MOST_WORDS, _MOST_POSTS = 15, 3
_FEWEST_POSTS = 3  # with a word; it also keeps out a name that one post drops
_LEAST_SCORE = 1.96
_LEAST_RATIO = 2  # or common words would win on a slight difference
_PRIOR_POSTS = 20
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
class Word:
    word: str
    inside: float  # the share of the class's posts that have it
    outside: float  # and of the other posts
    score: float


@dataclass
class Voice:
    words: list[Word]
    typical: list[Post]


def find_voices(
    sample: Sequence[Post], targets: dict[str, list[str]]
) -> dict[str, dict[str, Voice]]:
    """Target -> class -> its voice. A text that many people copied counts once."""
    posts = {quotable(post): post for post in sample}
    split = Preparation(chinese=False)(Posts(list(posts))).words  # Latin words stay whole
    words = [set(filter(_is_word, post)) for post in split]
    everywhere = Counter(word for post in words for word in post)
    voices: dict[str, dict[str, Voice]] = {target: {} for target in targets}
    for target, classes in targets.items():
        for name in classes:
            members = [
                (text, post, found)
                for (text, post), found in zip(posts.items(), words, strict=True)
                if post.labels[target] == name
            ]
            inside = Counter(word for _, _, found in members for word in found)
            telling = _telling(inside, len(members), everywhere, len(posts))
            voices[target][name] = Voice(telling[:_MOST_WORDS], _typical(members, telling, target))
    return voices


def _is_word(word: str) -> bool:
    return len(word) > 1 and word not in _FUNCTION_WORDS and any(map(str.isalpha, word))


def _telling(inside: Counter[str], size: int, everywhere: Counter[str], total: int) -> list[Word]:
    """By the z-score of the log-odds ratio, with the whole sample as the prior."""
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
            found.append(Word(word, count / size, other / (total - size), score))
    return sorted(found, key=lambda word: (-word.score, word.word))


def _typical(
    members: list[tuple[str, Post, set[str]]], telling: list[Word], target: str
) -> list[Post]:
    """Confidently labeled posts that are rich in telling words, each in other ones."""
    members = [member for member in members if len(member[0]) in _QUOTABLE] or members
    if not members:
        return []
    bar = median(post.confidence[target] for _, post, _ in members)
    pool = [(post, words) for _, post, words in members if not post.confidence[target] < bar]
    scores = {word.word: word.score for word in telling}

    def richness(row: int) -> float:
        words = pool[row][1]
        return math.fsum(scores.get(word, 0) for word in words) / (len(words) + 5)

    chosen: list[Post] = []
    while pool and len(chosen) < _MOST_POSTS:
        post, words = pool.pop(max(range(len(pool)), key=richness))
        chosen.append(post)
        for word in words:
            scores.pop(word, None)
    return chosen
