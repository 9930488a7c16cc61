"""Synthetic training posts, for what real posts show too seldom."""

import random
import re
import tomllib
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from corpora import PROBABILITIES, Row, soft_label

_LONGEST_COMMENT = 10  # characters; in a longer one, a single term would not settle the feeling
_HASHTAG = re.compile("#[^#]{2,20}#")


def slang_posts(labeled: Sequence[Row], per_term: int) -> Iterator[Row]:
    """Yield slang.toml's sentences, and its terms alone and beside `per_term` neutral comments."""
    rng = random.Random(0)
    examples = _examples()
    comments = [row["text"] for row in labeled if _is_plain_comment(row)]

    def with_comments(term: str, emotion: str, certainty: float) -> Iterator[Row]:
        yield {"text": term, **soft_label(emotion, 0.9)}
        for comment in rng.sample(comments, per_term):
            text = comment + rng.choice(("", " ", "，")) + term
            if rng.random() < 0.25:
                text = f"{term} {comment}"
            yield {"text": text, **soft_label(emotion, certainty)}

    for emotion, sentences in examples["sentences"].items():
        for sentence in sentences.split():
            yield {"text": sentence, **soft_label(emotion, 0.95)}
    for emotion, terms in examples["terms"].items():
        for term in terms.split():
            yield from with_comments(term, emotion, 0.8)
    for emotion, names in examples["emoticons"].items():
        for name in names.split():
            yield from with_comments(f"[{name}]", emotion, 0.65)
            yield {"text": f"[{name}R]", **soft_label(emotion, 0.9)}


def negated_posts(per_sentence: int) -> Iterator[Row]:
    """Yield clauses with one or two negations, and slang.toml's sentences in pairs."""
    rng, examples = random.Random(0), _examples()
    once, twice = examples["negated"], examples["twice_negated"]
    for emotion in ("happiness", "anger"):
        for negation, word in product(once["negations"].split(), once[emotion].split()):
            for subject in ("", *rng.sample(once["subjects"].split(), 2)):
                yield {"text": subject + negation + word, **soft_label(emotion, 0.9)}
        for negation, verb in product(twice["negations"].split(), twice[emotion].split()):
            for target in rng.sample(twice["objects"].split(), 4):
                yield {"text": negation + verb + target, **soft_label(emotion, 0.9)}
    for emotion, listed in examples["sentences"].items():
        sentences = listed.split()
        for sentence in sentences:
            for other in rng.sample(sentences, per_sentence):
                yield {"text": f"{other}，{sentence}", **soft_label(emotion, 0.95)}


def posts_with_asides(teacher_labeled: Sequence[Row], count: int) -> Iterator[Row]:
    """Yield short posts with a stranger's quote or hashtag, which the author's feeling overrides.

    Where the author shows no feeling, the quote decides.
    """
    rng = random.Random(0)
    hashtags = sorted({tag for row in teacher_labeled for tag in _HASHTAG.findall(row["text"])})
    short = [
        row
        for row in teacher_labeled
        if len(row["text"]) <= 2 * _LONGEST_COMMENT and not set("/#@") & set(row["text"])
    ]
    for _ in range(count):
        own, other = rng.sample(short, 2)
        neutral = own["emotion_p_neutral"]
        if rng.random() < 0.6:
            share = neutral**2
            label = {key: (1 - share) * own[key] + share * other[key] for key in PROBABILITIES}
            yield {"text": f"{own['text']}//@user:{other['text']}", **label}
        elif neutral < 0.4:
            hashtag = rng.choice((rng.choice(hashtags), f"#{other['text'][:12]}#"))
            yield own | {"text": hashtag + own["text"]}


def _examples() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("slang.toml").read_text("utf-8"))


def _is_plain_comment(row: Row) -> bool:
    text = row["text"]
    is_neutral = row["emotion"] == "neutral" and not row["unsure"]
    return is_neutral and text.isalpha() and 2 <= len(text) <= _LONGEST_COMMENT
