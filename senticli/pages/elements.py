"""What a page is made of. Every string in an element is shown as text, never read as HTML."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

type Figure = dict[str, Any]  # plotly's {"data": [...], "layout": {...}}


@dataclass
class Text:
    """A paragraph."""

    text: str
    style: str = ""  # "note" is small print, "caveat" stands out, "cite" is for copying


@dataclass
class Bullets:
    """A list of findings, each a sentence or two."""

    items: Sequence[str]


@dataclass
class Card:
    """A headline figure."""

    value: str
    label: str
    detail: str = ""
    color: str = ""


@dataclass
class Chart:
    """A plotly figure with its title."""

    figure: Figure
    title: str = ""
    note: str = ""  # what a reader must know to read it; a saved chart keeps it


@dataclass
class Table:
    """Rows of text and numbers under a header."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    title: str = ""
    formats: Sequence[str] = ()  # a format spec per column, such as ".1%", for its numbers
    left: int = 1  # the columns after these are aligned right
    muted: Collection[int] = ()  # rows to play down
    optional: Collection[int] = ()  # columns to leave out where the table would be too wide
    folded: bool = False  # hidden until its title is clicked; on paper, in the appendix
    total: int | None = None  # the number of rows, if these are only the first ones

    def cells(self, row: Sequence[Any]) -> list[str]:
        """Return a row as it is shown."""
        specs = [*self.formats, *[""] * (len(row) - len(self.formats))]
        return [
            "–" if value is None else value if isinstance(value, str) else format(value, spec)
            for value, spec in zip(row, specs, strict=True)
        ]


@dataclass
class Quotes:
    """A titled list of posts."""

    title: str
    quotes: Sequence[tuple[str, str]]  # the text, and a line about it
    color: str = ""
    tags: Sequence[str] = ()  # words that go above the posts


@dataclass
class Grid:
    """Elements side by side, or one under another where the window is narrow."""

    elements: Sequence[Element]
    size: str = "wide"  # the least width of a cell: "wide", "medium" or "narrow"


@dataclass
class Section:
    """A heading and its elements. Sections at the top of a page are listed in its contents."""

    title: str
    elements: Sequence[Element]
    folded: bool = False  # neither shown nor printed until its title is clicked


type Element = Text | Bullets | Card | Chart | Table | Quotes | Grid | Section
