"""What a user can say about an export where the reader can't tell."""

import codecs
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from senticli.errors import UsageError, unknown
from senticli.posts import ATTRIBUTES

#: What `--map` can point at a column. A birthday gives the age at posting time.
FIELDS = ("text", "id", "author", "birthday", *ATTRIBUTES)

_SYNONYMS = {"user": "author", "author_key": "author", "user_id": "author"}


@dataclass(frozen=True)
class ReadOptions:
    """The options of every command that reads posts. Mistakes in them show at once."""

    text_column: str | None = None
    map: dict[str, str] = field(default_factory=dict)  # field -> column; "" for none
    users: Path | Any = None  # a file or a DataFrame
    sheet: str | None = None
    encoding: str | None = None
    timezone: str | None = None
    author: str | None = None  # of all posts, where a file has no such column

    def __post_init__(self) -> None:
        for name in self.chosen:
            if name not in FIELDS:
                raise unknown("field", name, FIELDS)
        if self.encoding:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except LookupError:
                raise UsageError(
                    f"There is no encoding '{self.encoding}'. Try utf-8, gb18030, big5 or utf-16."
                ) from None
        if self.timezone:
            from senticli.attributes.times import zone_named

            zone_named(self.timezone)

    @property
    def chosen(self) -> dict[str, str]:
        """Field -> column, from both `map` and `text_column`."""
        chosen = {
            _SYNONYMS.get(name.lower(), name.lower()): str(column)
            for name, column in (self.map or {}).items()
        }
        return chosen if self.text_column is None else chosen | {"text": str(self.text_column)}
