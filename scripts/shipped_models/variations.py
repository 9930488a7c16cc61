"""Synthetic variations of real posts. They show a student what the teacher makes of each part."""

import random
import re
from collections.abc import Iterator, Sequence

from emoticons import EMOTICONS

CLAUSE = re.compile(r"[^,。!?;~… ]+[,。!?;~… ]*")


def varied(sources: Sequence[str], count: int, rng: random.Random) -> Iterator[str]:
    for _ in range(count):
        change = rng.choices(list(_CHANGES), list(_CHANGES.values()))[0]
        yield change(rng.choice(sources), rng.choice(sources), rng).strip()


def stretch(text: str, other: str, rng: random.Random) -> str:
    """A few clauses in a row."""
    clauses = CLAUSE.findall(text) or [text]
    first = rng.randrange(len(clauses))
    return "".join(clauses[first : first + rng.choice((1, 1, 2, 2, 3, 5))]).rstrip(",;")


def _spliced(text: str, other: str, rng: random.Random) -> str:
    return f"{stretch(text, '', rng)},{stretch(other, '', rng)}"


def _thinned(text: str, other: str, rng: random.Random) -> str:
    clauses = CLAUSE.findall(text)
    kept = [clause for clause in clauses if rng.random() < 0.65]
    kept.insert(rng.randrange(len(kept) + 1), stretch(other, "", rng)[:12] + ",")
    return "".join(kept).rstrip(",")


def _with_emoticon(text: str, other: str, rng: random.Random) -> str:
    name = rng.choice(list(EMOTICONS))
    sign = rng.choice((f"[{name}]", rng.choice(EMOTICONS[name])))
    return stretch(text, "", rng) + sign * rng.choice((1, 1, 1, 2, 3))


_CHANGES = {stretch: 3, _spliced: 2, _thinned: 3, _with_emoticon: 1}
