"""Records: a block once it is parsed. Values are still as the file has them."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import msgspec

from senticli import column_names
from senticli.formats.blocks import Block, Position

if TYPE_CHECKING:
    from senticli.formats.csv_dialect import Dialect
    from senticli.formats.rows import Header


SAMPLED = 500  # values of each column, by which it is recognized


class Reject(NamedTuple):
    """A line that is no record."""

    line: int
    cause: str
    data: bytes  # as in the file, up to its last line feed


class Records(ABC):
    """The records of one block, with its rejects and the count of each kind of oddity."""

    def __init__(self) -> None:
        self.rejects: list[Reject] = []
        self.counts: Counter[str] = Counter()
        self.damaged = False  # whether a string may hold a lone surrogate

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def column(self, name: str) -> list[Any]:
        """Return the value in each record, or None. `a.b` reaches into an object."""

    @abstractmethod
    def values(self) -> list[dict[str, Any]]:
        """Return each whole record, exactly. A byte that didn't decode is U+DC80 to U+DCFF."""

    def keys(self) -> list[str]:
        """Return all the keys of `values`, in the order in which they first appear."""
        return list(dict.fromkeys(key for record in self.values() for key in record))

    def columns(self) -> dict[str, list[Any]]:
        """Return every top-level field, with None where a record lacks it."""
        values = self.values()
        return {key: dig(values, [key]) for key in self.keys()}

    def among(self, wanted: Collection[str]) -> list[str]:
        """Return those of `wanted` that some record has as a key."""
        return [key for key in self.keys() if key in wanted]

    def may_have(self, name: str) -> bool:
        """Return False only if no record has this column. It is quicker than reading it."""
        return True

    def sample(self) -> dict[str, list[Any]]:
        """Return some values of every column, nested ones too, to recognize the columns by."""
        return flatten(self.values())


class Decoder(Protocol):
    """The part of a format that runs in workers, so it is small and picklable."""

    def __call__(self, block: Block, wanted: Collection[str] | None) -> Records:
        """Parse a block. `wanted` names the columns that will be asked for, to save time."""


@dataclass(frozen=True)
class Hints:
    """What the user said about a file, for a format that can't tell by itself."""

    text_column: str | None = None
    sheet: str | None = None
    of_users: bool = False  # whether it is a users table, which has no text
    may_guess: bool = False  # whether a lone column of prose is taken for the text


@dataclass
class Reader:
    """A source, opened in its format."""

    format: str
    decoder: Decoder
    #: (start, only peeking) -> blocks. Formats made of lines start there; others ignore it.
    blocks: Callable[[Position | None, bool], Iterator[Block]]
    newline: bytes | None = None  # of a format made of lines
    size: int | None = None  # in records, where they are counted beforehand
    notes: list[str] = field(default_factory=list)
    header: Header | None = None  # of a table
    dialect: Dialect | None = None  # of delimited text
    encoding: str | None = None  # of a text file
    open_keys: bool = False  # whether a later record may have keys that the first ones lack


def dig(values: Iterable[Any], path: Iterable[str]) -> list[Any]:
    """Return what each value holds under the keys of `path`, or None."""
    found = list(values)
    for key in path:
        try:
            found = list(map(dict.get, found, repeat(key)))
        except TypeError:
            found = [_item(value, key) for value in found]
    return found


def as_object(value: Any) -> Any:
    """Parse a cell that holds a JSON object, as in a table that was made from JSON."""
    if isinstance(value, str) and value.startswith('{"'):
        with suppress(ValueError, RecursionError):
            return msgspec.json.decode(value)
    return value


def _item(value: Any, key: str) -> Any:
    value = as_object(value)
    if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
        return value[int(key)]
    return value.get(key) if isinstance(value, dict) else None


def nested_column(top: Callable[[str], list[Any]], name: str) -> list[Any]:
    """Return column `a.b`: key b of `top("a")`, unless the dot is in the key itself."""
    first, *rest = name.split(".")
    values = dig(top(first), rest) if rest else top(name)
    return top(name) if rest and values.count(None) == len(values) else values


def flatten(records: list[dict[str, Any]], depth: int = 4) -> dict[str, list[Any]]:
    """Return the first values of each column, with nested keys as dotted columns."""
    columns: dict[str, list[Any]] = {}
    for key in dict.fromkeys(chain.from_iterable(records)):
        values = [value for value in dig(records, [key]) if value is not None]
        if not column_names.is_text(str(key)):
            values = [*map(as_object, values[:SAMPLED]), *_objects(values[SAMPLED:])]
        objects = _objects(values) if depth else []
        if len(objects) < len(values) or not objects:
            first = values[:SAMPLED]
            columns[str(key)] = [value for value in first if not (objects and _is_object(value))]
        if objects:
            inner = flatten(objects, depth - 1)
            columns |= {f"{key}.{name}": cells for name, cells in inner.items()}
    return columns


def _objects(values: list[Any]) -> list[dict[str, Any]]:
    may_have_any = any(issubclass(kind, dict) for kind in set(map(type, values)))
    return list(filter(_is_object, values)) if may_have_any else []


def _is_object(value: Any) -> bool:
    # MongoDB wraps a plain value as {"$numberInt": "664"}.
    return isinstance(value, dict) and not str(next(iter(value), "$")).startswith("$")
