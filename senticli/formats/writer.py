"""The base of all writers. Workers encode blocks, and the parent puts them together."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any, ClassVar, NamedTuple, Self

import numpy as np

from senticli.cells import SURROGATE
from senticli.errors import SenticliError
from senticli.formats.records import Reader, Records, dig
from senticli.formats.rows import RowRecords

#: Every probability to four decimals, then None: the values of a column of probabilities.
DECIMALS: list[float | None] = [*(step / 10_000 for step in range(10_001)), None]

#: Keys of `Records.counts` for the two ways in which a value can come out changed.
NEUTRALIZED, REPLACED = "neutralized cells", "replaced characters"


class UnfitError(SenticliError):
    """This output can never be made from this input, so no work on it is worth keeping."""


def too_large(what: str) -> UnfitError:
    return UnfitError(f"An xlsx sheet can't hold {what}.\nWrite .csv, .jsonl or .parquet with -o.")


class CodedColumn(NamedTuple):
    """A field that labeling adds: a code for each record, and the value of each code."""

    name: str
    codes: np.ndarray
    values: list[Any]

    @property
    def is_probability(self) -> bool:
        return self.values is DECIMALS

    def spelled(self, spell: Callable[[Any], Any]) -> list[Any]:
        """Each record's value as `spell` gives it, which sees every distinct value only once."""
        table = _decimals(spell) if self.is_probability else _table(spell, self.values)
        return table[self.codes].tolist()


def _table(spell: Callable[[Any], Any], values: list[Any]) -> np.ndarray:
    return np.array(list(map(spell, values)), object)


@cache
def _decimals(spell: Callable[[Any], Any]) -> np.ndarray:
    return _table(spell, DECIMALS)


def interleaved(rows: int, pieces: Sequence[Any]) -> list[Any]:
    """Columns, and values that every row has, as one list in row order, ready to be joined."""
    cells = [None if type(piece) is list else piece for piece in pieces] * rows
    for position, piece in enumerate(pieces):
        if type(piece) is list:
            cells[position :: len(pieces)] = piece
    return cells


@dataclass
class OutputBlock:
    """One block of the output. Each has its own columns, since a key may first appear late."""

    data: bytes = b""
    columns: list[str] = field(default_factory=list)


#: Column -> the cell above it, in the output's order. Only blank or repeated headers differ.
Titles = dict[str, Any]


@dataclass(frozen=True)
class Writer(ABC):
    delimiter: str = ","
    packed: bool = False  # with gzip
    source_format: str = ""
    source_delimiter: str = ""
    source_encoding: str = ""

    #: Whether the file is its parts laid end to end. Others are assembled when all parts exist.
    direct: ClassVar[bool] = False
    most_records: ClassVar[int | None] = None

    def for_source(self, source: Reader) -> Self:
        """This writer, told what the records come from, so that it can leave them as they are."""
        dialect = source.dialect
        return replace(
            self,
            source_format=source.format,
            source_delimiter=dialect.delimiter if dialect else "",
            source_encoding=dialect.encoding if dialect else "",
        )

    @abstractmethod
    def encode(self, records: Records, fields: list[CodedColumn]) -> OutputBlock:
        """What it had to change is added to `records.counts`."""

    @abstractmethod
    def assemble(
        self, parts: Callable[[], Iterable[OutputBlock]], header: Titles, file: IO[bytes]
    ) -> None:
        """Write the whole output."""

    def reread(self, path: Path, columns: list[str], records: int) -> Iterator[OutputBlock]:
        """The first `records` of an assembled output as parts again, for `--update`."""
        raise NotImplementedError


def columns_of(records: Records) -> dict[str, list[Any]]:
    """Every top-level field, with None where a record lacks it."""
    keys = records.keys()
    if isinstance(records, RowRecords):
        cells = list(map(list, zip_longest(*records.rows)))
        cells += [[None] * len(records)] * (len(keys) - len(cells))
        return dict(zip(keys, cells, strict=True))
    values = records.values()
    return {key: dig(values, [key]) for key in keys}


def utf8(text: str, counts: Counter[str]) -> bytes:
    """An undecodable byte or half an emoji has no UTF-8, and becomes U+FFFD."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return replace_surrogates(text, counts).encode()


def replace_surrogates(text: str, counts: Counter[str]) -> str:
    text, replaced = SURROGATE.subn("\ufffd", text)
    counts[REPLACED] += replaced
    return text
