"""The distinct texts of the random sample, masked and split into words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import batched, chain

from senticli.model import Preparation
from senticli.posts import Posts
from senticli.reporting.labeled.posts import LabeledPost
from senticli.reporting.labeled.privacy import quotable

QUOTABLE = range(8, 161)  # characters of a typical post
_SPLIT_AT_ONCE = 1000  # texts; their words take far more memory than they do

#: Conjunctions, directions, numerals, prepositions, measure words, pronouns and particles.
_FUNCTION_TAGS = frozenset("cfmpqru")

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
class SampleText:
    """A text, and the sampled posts that have it."""

    text: str  # masked
    words: set[str]
    posts: list[LabeledPost]


def sample_texts(sample: Sequence[LabeledPost]) -> list[SampleText]:
    """Return each text of a sample once, however many people copied it."""
    copies: dict[str, list[LabeledPost]] = {}
    for post in sample:
        copies.setdefault(quotable(post), []).append(post)
    prepare, found = Preparation(chinese=False), []  # Latin words stay whole
    telling = cache(lambda word: word if _is_word(word) else None)  # one copy of each
    for texts in batched(copies, _SPLIT_AT_ONCE, strict=False):
        for text, words in zip(texts, prepare(Posts(list(texts))).words, strict=True):
            found.append(SampleText(text, set(filter(None, map(telling, words))), copies[text]))
    return found


def tally(texts: Iterable[set[str]]) -> Counter[str]:
    """Return the number of texts that have each word, given each text's words."""
    return Counter(chain.from_iterable(texts))


def _is_word(word: str) -> bool:
    if len(word) < 2 or word in _FUNCTION_WORDS or not any(map(str.isalpha, word)):
        return False
    return part_of_speech(word) not in _FUNCTION_TAGS


def part_of_speech(word: str) -> str:
    """Return jieba's tag for a word by itself, or for the last part of a compound."""
    import rjieba  # loads its dictionary

    return str(rjieba.tag(word)[-1][1])
