"""Codebooks: the targets of a study, with their classes and what each class means."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any, Self
from unicodedata import normalize

import msgspec

from senticli.cells import cell_text, label_text
from senticli.errors import NoPostsError, SenticliError
from senticli.formats import (
    Hints,
    Records,
    RowRecords,
    Stream,
    first_records,
    open_objects,
    open_stream,
)

#: The names of the three columns, in each language.
HEADERS = (("target", "class", "definition"), ("变量", "类别", "定义"))

type Row = tuple[str, str, str]


@dataclass(frozen=True)
class Codebook:
    """What coders, be they people or an LLM, are asked about each post."""

    definitions: dict[str, dict[str, str]]  # target -> class -> its definition, which may be ""
    descriptions: dict[str, str] = field(default_factory=dict)  # of the targets that have one

    @property
    def targets(self) -> dict[str, list[str]]:
        """The classes of each target, in the order of the file."""
        return {target: list(classes) for target, classes in self.definitions.items()}

    def rows(self) -> list[Row]:
        """Return (target, class, definition) rows. A target's description has the class ""."""
        rows = []
        for target, classes in self.definitions.items():
            if target in self.descriptions:
                rows.append((target, "", self.descriptions[target]))
            rows += [(target, name, definition) for name, definition in classes.items()]
        return rows

    @classmethod
    def from_rows(cls, rows: Iterable[Iterable[str]], name: str = "The codebook") -> Self:
        """Check rows as `rows` gives them, and return their codebook. Errors call it `name`."""
        book = cls({})
        spellings: dict[str, str] = {}
        for written, label, definition in rows:
            target = spellings.setdefault(normalize("NFKC", written).casefold(), written)
            classes = book.definitions.setdefault(target, {})
            if not label:
                earlier = book.descriptions.get(target, "")
                if description := f"{earlier}\n{definition}".strip():
                    book.descriptions[target] = description
            elif label.casefold() in map(str.casefold, classes):
                raise SenticliError(f"{name} has the class '{label}' of '{target}' twice.")
            else:
                classes[label] = definition
        if not book.definitions:
            raise SenticliError(f"{name} has no classes. Give each a row under the header.")
        for target, classes in book.definitions.items():
            if len(classes) < 2:
                raise SenticliError(
                    f"{name} has fewer than two classes for '{target}'. Give each class a row."
                )
        return book


def builtin_codebook(language: str = "en") -> Codebook:
    """Return the codebook for sentiment and emotion, with definitions in "en" or "zh"."""
    rows = msgspec.toml.decode(files("senticli").joinpath("codebook.toml").read_bytes())["row"]
    return Codebook.from_rows((row["target"], row.get("class", ""), row[language]) for row in rows)


def read_codebook(source: Any) -> Codebook:
    """Read a codebook from a file in any format, a DataFrame or a list of dicts."""
    if isinstance(source, Codebook):
        return source
    is_file = isinstance(source, str | PathLike)
    name = f"The codebook {source}" if is_file else "The codebook"
    if is_file and not Path(source).is_file():
        raise SenticliError(f"There is no codebook file {source}.")
    for header in HEADERS:
        try:
            # The hint finds the header, which has none of the names that exports have.
            hints = Hints(text_column=header[1])
            reader = open_stream(Stream(Path(source)), hints) if is_file else open_objects(source)
        except NoPostsError:
            continue
        if set(header[:2]) <= set(map(_fold, first_records(reader).sample())):
            blocks = (reader.decoder(block, None) for block in reader.blocks(None, False))
            return Codebook.from_rows(_rows(_records(blocks, name), header, name), name)
    english, chinese = (", ".join(header) for header in HEADERS)
    raise SenticliError(f"{name} needs the columns {english} (or {chinese}).")


def _fold(column: Any) -> str:
    return str(column).strip().casefold()


def _records(blocks: Iterable[Records], name: str) -> Iterator[dict[str, Any]]:
    for records in blocks:
        if records.rejects:
            line, cause, _ = records.rejects[0]
            raise SenticliError(f"{name} can't be read: line {line} is {cause}.")
        if isinstance(records, RowRecords):
            width = len(records.header.columns)
            if long := [row for row in records.rows if any(row[width:])]:
                raise SenticliError(
                    f"{name} has more cells than columns in the row of '{long[0][1]}'. "
                    "Put quotes around a definition that has commas."
                )
        yield from records.values()


def _rows(records: Iterable[Mapping[str, Any]], header: Row, name: str) -> Iterator[Row]:
    target = ""
    for record in records:
        cells = {_fold(column): cell for column, cell in record.items()}
        named, label = label_text(cells.get(header[0])), label_text(cells.get(header[1]))
        cell = cells.get(header[2])
        definition = cell_text(cell).strip() if label_text(cell) else ""
        target = named or target  # of merged cells, only the first has the value
        if not target and (label or definition):
            raise SenticliError(f"{name} has no {header[0]} in its first row.")
        if named or label or definition:
            yield target, label, definition
