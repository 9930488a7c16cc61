"""Posts as they leave the reader: text as written, attributes as typed values."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from senticli.options import Names, split_names

#: The paper's twelve attributes, in its order: those of the author, then those of the post.
AUTHOR_ATTRIBUTES = ("age", "gender", "location", "posts", "following", "followers")
ATTRIBUTES = (*AUTHOR_ATTRIBUTES, "time", "place", "device", "likes", "reposts", "comments")


def named_attributes(attrs: Names | None) -> tuple[str, ...] | None:
    """Return the attributes that --attrs names, or None for all that there are."""
    if attrs is None or attrs == "all":
        return None
    names = split_names(None if attrs == "none" else attrs)
    return tuple(dict.fromkeys(n.lower() if n.lower() in ATTRIBUTES else n for n in names))


@dataclass
class Posts:
    """Many posts, a list per field, because every later step works on whole columns.

    An attribute that the source lacks has no list; a missing value is None. Ages and counts are
    ints, gender is "male" or "female", time is an aware datetime or, without an hour, a date,
    and the rest are strings. Any other column can be an attribute too, under its own name.
    """

    texts: list[str]
    attributes: dict[str, list[Any]] = field(default_factory=dict)
    ids: list[str | None] = field(default_factory=list)
    authors: list[str | None] = field(default_factory=list)
    threads: list[str | None] = field(default_factory=list)  # the post that a comment answers

    def __post_init__(self) -> None:
        self.ids = self.ids or [None] * len(self)
        self.authors = self.authors or [None] * len(self)
        self.threads = self.threads or [None] * len(self)

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: slice) -> Posts:
        attributes = {name: values[rows] for name, values in self.attributes.items()}
        keys = self.ids[rows], self.authors[rows], self.threads[rows]
        return Posts(self.texts[rows], attributes, *keys)

    def attribute(self, name: str) -> list[Any]:
        """Return an attribute's values, which are all None if the source lacks it."""
        return self.attributes.get(name) or [None] * len(self)

    def take(self, rows: Iterable[int]) -> Posts:
        """Return the posts at these positions."""
        rows = list(rows)

        def pick(values: list[Any]) -> list[Any]:
            return [values[row] for row in rows]

        attributes = {name: pick(values) for name, values in self.attributes.items()}
        return Posts(
            pick(self.texts), attributes, pick(self.ids), pick(self.authors), pick(self.threads)
        )

    def extend(self, other: Posts) -> None:
        """Append other posts. An attribute that only one side has is None on the other."""
        extend_columns(self.attributes, other.attributes, len(self), len(other))
        self.texts += other.texts
        self.ids += other.ids
        self.authors += other.authors
        self.threads += other.threads


def extend_columns(
    columns: dict[str, list[Any]], more: dict[str, list[Any]], rows: int, more_rows: int
) -> None:
    """Append `more` to `columns`, and fill a column that either lacks with None."""
    for name in list(columns | more):
        if name not in columns:
            columns[name] = [None] * rows
        columns[name] += more.get(name) or [None] * more_rows
