"""The base of all writers. Workers encode blocks, and the parent puts them together."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import IO, Any, ClassVar, NamedTuple, Self

import numpy as np

from senticli.errors import SenticliError
from senticli.formats.records import Reader, Records

#: Every probability to four decimals, then None: the values of a column of probabilities.
DECIMALS: list[float | None] = [*(step / 10_000 for step in range(10_001)), None]


class UnfitError(SenticliError):
    """This output can never be made from this input, so no work on it is worth keeping."""


def too_large(what: str) -> UnfitError:
    """Return the error for an output that a sheet can't hold."""
    return UnfitError(f"An xlsx sheet can't hold {what}.\nWrite .csv, .jsonl or .parquet with -o.")


class CodedColumn(NamedTuple):
    """A field that labeling adds: a code for each record, and the value of each code."""

    name: str
    codes: np.ndarray
    values: list[Any]

    @property
    def is_probability(self) -> bool:
        """Whether its values are probabilities."""
        return self.values is DECIMALS

    def spelled(self, spell: Callable[[Any], Any]) -> list[Any]:
        """Return each record's value as `spell` gives it, calling that once a value."""
        table = _decimals(spell) if self.is_probability else _table(spell, self.values)
        return table[self.codes].tolist()


def _table(spell: Callable[[Any], Any], values: list[Any]) -> np.ndarray:
    return np.array(list(map(spell, values)), object)


@cache
def _decimals(spell: Callable[[Any], Any]) -> np.ndarray:
    return _table(spell, DECIMALS)


def interleaved(rows: int, pieces: Sequence[Any]) -> list[Any]:
    """Return columns and constants as one list in row order, ready to be joined."""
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
type Titles = dict[str, Any]


@dataclass(frozen=True)
class Writer(ABC):
    """Writes records with added fields in one format."""

    delimiter: str = ","
    packed: bool = False  # with gzip
    source_format: str = ""
    source_delimiter: str = ""
    source_encoding: str = ""

    #: Whether the file is its parts laid end to end. Others are assembled when all parts exist.
    direct: ClassVar[bool] = False
    most_records: ClassVar[int | None] = None
    #: Raise it when `encode` changes its form, so that no run resumes with the older blocks.
    block_version: ClassVar[int] = 1

    def for_source(self, source: Reader) -> Self:
        """Return this writer for one source, whose records it may leave as they are."""
        dialect = source.dialect
        return replace(
            self,
            source_format=source.format,
            source_delimiter=dialect.delimiter if dialect else "",
            source_encoding=dialect.encoding if dialect else "",
        )

    @abstractmethod
    def encode(self, records: Records, fields: list[CodedColumn]) -> OutputBlock:
        """Return a block of the output. What had to change is added to `records.counts`."""

    @abstractmethod
    def assemble(
        self, parts: Callable[[], Iterable[OutputBlock]], header: Titles, file: IO[bytes]
    ) -> None:
        """Write the whole output."""

    def reread(self, path: Path, columns: list[str], records: int) -> Iterator[OutputBlock]:
        """Yield the first `records` of an assembled output as blocks again, for `--update`."""
        raise NotImplementedError
