"""Posts as they leave the reader: text as written, attributes as typed values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

#: The paper's twelve attributes, in its order: six of the author, six of the post.
ATTRIBUTES = (
    *("age", "gender", "location", "posts", "following", "followers"),
    *("time", "place", "device", "likes", "reposts", "comments"),
)


def named_attributes(attrs: str | Sequence[str] | None) -> tuple[str, ...] | None:
    """The attributes that the user insists on, or None for whichever the data has."""
    if attrs is None or attrs == "all":
        return None
    if attrs == "none":
        return ()
    names = attrs.replace("，", ",").split(",") if isinstance(attrs, str) else attrs
    names = [name.strip() for name in names if name.strip()]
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

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: slice) -> "Posts":
        return Posts(self.texts[rows], {name: v[rows] for name, v in self.attributes.items()})

    def take(self, rows: Iterable[int]) -> "Posts":
        rows = list(rows)
        return Posts(
            [self.texts[row] for row in rows],
            {name: [values[row] for row in rows] for name, values in self.attributes.items()},
        )
