"""Fills the gaps in training posts' attributes, which would give away each post's source."""

import random
import re
from collections.abc import Iterator, Sequence

from corpora import Row

ATTRIBUTES = (
    *("gender", "age", "location", "following", "followers", "posts"),
    *("time", "place", "device", "reposts", "comments", "likes"),
)
_TIME_OF_DAY = re.compile(r"\d:\d\d")


def complete_attributes(rows: Sequence[Row]) -> Iterator[Row]:
    """Yield each row's attributes, with a random post's value in place of each missing one.

    Training then hides values by chance, so a gap says nothing about the label. A date without
    a time of day counts as missing, as only some crawlers write one.
    """
    rng = random.Random(0)
    known = [{name: row[name] for name in ATTRIBUTES if _has(row, name)} for row in rows]
    values = {name: [row[name] for row in known if name in row] for name in ATTRIBUTES}
    for row in known:
        yield {name: rng.choice(values[name]) for name in ATTRIBUTES} | row


def _has(row: Row, name: str) -> bool:
    if name == "time":
        return bool(_TIME_OF_DAY.search(row.get(name) or ""))
    return row.get(name) is not None
