"""What every writer does, and what they share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import IO, Any, ClassVar, NamedTuple, Self

import numpy as np

from senticli.errors import SenticliError
from senticli.exports.export import Export
from senticli.exports.records import Records
from senticli.model.predictions import DECIMALS, Predictions, field_names


class UnfitError(SenticliError):
    """This output can never be made from this input, so no work on it is worth keeping."""


def too_large(what: str) -> UnfitError:
    return UnfitError(f"An xlsx sheet can't hold {what}.\nWrite .csv, .jsonl or .parquet with -o.")


class Field(NamedTuple):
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


def fields_of(predictions: Predictions, prefix: str, probabilities: bool) -> list[Field]:
    names = field_names(predictions.targets, prefix, probabilities)
    coded = predictions.coded(probabilities)
    return [Field(name, *codes) for name, codes in zip(names, coded, strict=True)]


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
class Part:
    """One block of the output. Each has its own columns, since a key may first appear late."""

    data: bytes = b""
    columns: list[str] = field(default_factory=list)


#: Column -> the cell above it, in the output's order. Only blank or repeated headers differ.
Header = dict[str, Any]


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

    def reading(self, export: Export) -> Self:
        """This writer, told what the records come from, so that it can leave them as they are."""
        dialect = export.dialect
        return replace(
            self,
            source_format=export.format,
            source_delimiter=dialect.delimiter if dialect else "",
            source_encoding=dialect.encoding if dialect else "",
        )

    @abstractmethod
    def encode(self, records: Records, fields: list[Field]) -> Part:
        """What it had to change is added to `records.counts`."""

    @abstractmethod
    def assemble(
        self, parts: Callable[[], Iterable[Part]], header: Header, file: IO[bytes]
    ) -> None:
        """Write the whole output."""

    def reread(self, path: Path, columns: list[str], records: int) -> Iterator[Part]:
        """The first `records` of an assembled output as parts again, for `--update`."""
        raise NotImplementedError
