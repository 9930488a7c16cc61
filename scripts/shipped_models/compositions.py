"""Synthetic posts whose labels follow from their parts, for what real posts show too seldom."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from emoticons import EMOTICONS
from labels import FIELDS, consistent
from variations import CLAUSE, stretch

Lessons = Iterator[tuple[str, np.ndarray]]

_NEUTRAL, _NEGATIVE, _POSITIVE = (
    FIELDS.index(f"pred_{name}")
    for name in ("emotion_p_neutral", "sentiment_p_negative", "sentiment_p_positive")
)
_HASHTAG = re.compile("#[^#]{2,20}#")
_EMOTICON = re.compile(rf"\[({'|'.join(EMOTICONS)})\]")
_GRADED = re.compile(
    "(?:真的|真是)?(?:很|非常|特别|超级|十分|挺)([\u4e00-\u9fff]{2})[的啊呀,。!~ ]*$"
)
_NEGATIONS = (
    "不",
    "不太",
    "并不",
    "不是很",
    "一点都不",
    "根本不",
    "不怎么",
    "没那么",
    "不算",
    "真不",
)
_NOT_GOOD, _NOT_BAD = consistent(
    np.array(
        [
            [0.05, 0.05, 0.40, 0.45, 0.02, 0.03, 0.88, 0.06, 0.06],
            [0.25, 0.50, 0.08, 0.12, 0.02, 0.03, 0.20, 0.25, 0.55],
        ]
    )
)


def with_asides(
    texts: Sequence[str], labels: np.ndarray, count: int, rng: random.Random
) -> Lessons:
    """The author's feeling overrides a stranger's quote or hashtag. Without one, quotes decide."""
    plain = [row for row, text in enumerate(texts) if "//" not in text and "#" not in text]
    short = [row for row in plain if len(texts[row]) <= 20]
    hashtags = sorted({tag for text in texts for tag in _HASHTAG.findall(text)})
    for _ in range(count):
        own, other = rng.choice(short), rng.choice(rng.choice((plain, short, short)))
        neutral = labels[own, _NEUTRAL]
        if rng.random() < 0.6:
            share = neutral**2  # a writer who may have a feeling keeps it
            yield f"{texts[own]}//{texts[other]}", (1 - share) * labels[own] + share * labels[other]
        elif neutral < 0.4:
            tag = rng.choice((rng.choice(hashtags), f"#{stretch(texts[other], '', rng)[:12]}#"))
            yield rng.choice((tag + texts[own], tag + texts[own], texts[own] + tag)), labels[own]


def disputes(texts: Sequence[str], labels: np.ndarray, count: int, rng: random.Random) -> Lessons:
    """A few words before a quote that plainly says the opposite. The words decide, however mild."""
    short = [row for row, text in enumerate(texts) if len(text) <= 24 and not set("/#") & set(text)]
    sides = (_NEGATIVE, _POSITIVE)
    leaning = [[r for r in short if labels[r, s] > 0.45 and len(texts[r]) <= 12] for s in sides]
    plain = [[r for r in short if labels[r, s] > 0.85] for s in sides]
    for side in rng.choices((0, 1), k=count):
        own = rng.choice(leaning[side])
        yield f"{texts[own]}//{texts[rng.choice(plain[1 - side])]}", labels[own]


def with_emoji(texts: Sequence[str], labels: np.ndarray, rng: random.Random) -> Lessons:
    """An emoji means what its emoticon does."""
    for text, label in zip(texts, labels, strict=True):
        changed = _EMOTICON.sub(lambda match: rng.choice(EMOTICONS[match[1]]), text)
        if changed != text and len(text) <= 50:
            yield changed, label


def negated(
    texts: Sequence[str], judge: Callable[[list[str]], np.ndarray], rng: random.Random
) -> Lessons:
    """Short clauses that end in "very X", with "not X" instead, where X is plainly good or bad."""
    clauses = sorted({c for text in texts for c in CLAUSE.findall(text) if len(c) <= 14})
    matches = [match for c in clauses if (match := _GRADED.search(c)) and not set("不没") & set(c)]
    counts = Counter(match[1] for match in matches)
    matches = [match for match in matches if counts[match[1]] >= 5]  # a word, not two characters
    whole, alone = (
        judge([part(m) for m in matches]) for part in (lambda m: m.string, lambda m: m[1])
    )
    for match, sure in zip(matches, np.minimum(whole, alone) > 0.75, strict=True):
        if sure[_POSITIVE] or sure[_NEGATIVE]:
            for negation in rng.sample(_NEGATIONS, 2):
                text = match.string[: match.start()] + negation + match[1]
                yield text, _NOT_GOOD if sure[_POSITIVE] else _NOT_BAD
