"""Files of a folder that hold the same posts, as a crawler writes them in several forms.

weibo-crawler saves a user's posts as both CSV and JSON, and their comments both by post and all in
one file. Names only make files suspects: one is left out when all its posts are in the other.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

#: Crawlers put an id or a date in a name. Files that people have named are all read.
_OF_CRAWLER = re.compile(r"\d|_comments$|_reposts$")

#: A post's id in a name like NAME_5001_comments.csv.
_POST_ID = re.compile(r"_\d+(?=_(?:comments|reposts)$)")


def find_twins(
    paths: Sequence[Path], describe: Callable[[Path], tuple[np.ndarray, int] | None]
) -> dict[Path, Path]:
    """Return each file that adds nothing to another, and that other.

    `describe` gives the sorted hashes of a file's posts and its number of fields, if it has posts.
    """
    families = defaultdict(list)
    for path in paths:
        if _OF_CRAWLER.search(stem := path.name.partition(".")[0]):
            families[path.parent, _POST_ID.sub("", stem)].append(path)
    twins = {}
    for family in (family for family in families.values() if len(family) > 1):
        found = {path: facts for path in family if (facts := describe(path))}
        # The fullest first: with the most posts, then the most fields, then the shortest name.
        ranked = sorted(
            found, key=lambda path: (-len(found[path][0]), -found[path][1], len(path.name))
        )
        for path in ranked[1:]:
            if len(found[path][0]) and _holds_all(found[ranked[0]][0], found[path][0]):
                twins[path] = ranked[0]
    return twins


def _holds_all(ordered: np.ndarray, hashes: np.ndarray) -> bool:
    return bool((ordered.take(np.searchsorted(ordered, hashes), mode="clip") == hashes).all())
