"""What a user can say about an export where the reader can't tell."""

import codecs
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from senticli.attributes import TimeContext, typed_time, zone_named
from senticli.errors import UsageError, unknown
from senticli.options import Option, declared_options, pairs
from senticli.posts import ATTRIBUTES

#: What `--map` can point at a column. A birthday gives the age at posting time.
FIELDS = ("text", "id", "thread", "author", "birthday", *ATTRIBUTES)

_SYNONYMS = {"user": "author", "author_key": "author", "user_id": "author"}


_PANEL = "Reading posts"


@dataclass(frozen=True)
class AddedColumns:
    """The columns that some program added to an export after the crawler wrote it."""

    names: frozenset[str] = frozenset()
    file: str | None = None  # the one that names each record's file, where several were merged


def _none_added(columns: list[str]) -> AddedColumns:
    return AddedColumns()


@dataclass(frozen=True)
class ReadOptions:
    """The options of every command that reads posts. Mistakes in them show at once."""

    text_column: Annotated[
        str | None, Option("The text's column: a name, a.b or 0, 1, ...", "C", panel=_PANEL)
    ] = None
    #: Field -> column; "" for none.
    map: Annotated[
        dict[str, str] | None, pairs("Where a field is.", "FIELD=COLUMN", panel=_PANEL)
    ] = None
    #: A file or a DataFrame.
    users: Annotated[
        Any, Option("The authors' table, to join.", "FILE", typed_as=Path, panel=_PANEL)
    ] = None
    sheet: Annotated[str | None, Option("The sheet of a workbook.", "S", panel=_PANEL)] = None
    encoding: Annotated[
        str | None, Option("The text encoding, if detection is wrong.", "E", panel=_PANEL)
    ] = None
    timezone: Annotated[
        str | None, Option("Zone of times that name none; China's if unset.", "Z", panel=_PANEL)
    ] = None
    crawled: Annotated[
        Any,
        Option("When the crawler ran; completes 昨天 12:25.", "TIME", typed_as=str, panel=_PANEL),
    ] = None
    author: str | None = None  # of all posts, where a file has no such column
    find_added: Callable[[list[str]], AddedColumns] = _none_added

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
        self.times  # noqa: B018 (it checks the zone and the time)

    @cached_property
    def times(self) -> TimeContext:
        """What the user says of the times."""
        zone = zone_named(self.timezone)
        crawled = None if self.crawled is None else typed_time("--crawled", self.crawled, zone)
        return TimeContext(zone, crawled)

    @property
    def given(self) -> dict[str, Any]:
        """The options that a user can set, by name."""
        given = {name: getattr(self, name) for name in declared_options(ReadOptions)}
        if given.pop("crawled") is not None:  # stored checkpoints have no such key otherwise
            given["crawled"] = str(self.times.crawled)
        return given | {"map": self.map or {}}

    @property
    def chosen(self) -> dict[str, str]:
        """Field -> column, from both `map` and `text_column`."""
        chosen = {
            _SYNONYMS.get(name.lower(), name.lower()): str(column)
            for name, column in (self.map or {}).items()
        }
        return chosen if self.text_column is None else chosen | {"text": str(self.text_column)}
