"""Looks that can be told apart without color vision.

Any two fills differ clearly in lightness or in hatching, and any two lines in their markers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

INK, FAINT, RULE, SHADE, PAPER = "#1d2733", "#5d6875", "#e4e7eb", "#f4f5f7", "#ffffff"

#: What replaces a chart's colors in dark mode. The others are legible on both grounds.
DARK = {
    INK: "#e3e8ee",
    FAINT: "#a3aebb",
    RULE: "#343e4a",
    SHADE: "#252d37",
    PAPER: "#1b222b",
    "#1c3557": "#5675ad",
    "#b23a2f": "#cf4f43",
    "#7a5aa6": "#8d6cbd",
    "#8a6242": "#9c714d",
    "#2b7bba": "#5b9fd4",
}


@dataclass(frozen=True)
class Look:
    """The colors, hatching, dashes and marker of one series."""

    fill: str
    line: str
    text: str  # what is legible on the fill
    hatch: str
    dash: str
    marker: str


LOOKS = {
    "blue": Look("#5b9fd4", "#2b7bba", "black", "", "10px,3px", "circle"),
    "red": Look("#b23a2f", "#b23a2f", "white", "", "solid", "triangle-down"),
    "amber": Look("#f0b840", "#c4880a", "black", ".", "dash", "triangle-up"),
    "navy": Look("#1c3557", "#1c3557", "white", "", "dashdot", "square"),
    "teal": Look("#6cc0b0", "#1d8a78", "black", "\\", "4px,4px", "star"),
    "purple": Look("#7a5aa6", "#7a5aa6", "white", "/", "2px,5px", "x"),
    "gray": Look("#d5d9df", "#7f8995", "black", "", "dot", "diamond"),
    "brown": Look("#8a6242", "#8a6242", "white", "x", "longdashdot", "cross"),
    "pink": Look("#e8a3c0", "#c2588a", "black", "-", "dash", "pentagon"),
    "olive": Look("#b3bd62", "#78822a", "black", "|", "dashdot", "hourglass"),
}

#: Classes that readers expect in a certain color.
_CUSTOMARY = {
    "negative": "red",
    "neutral": "gray",
    "positive": "blue",
    "anger": "red",
    "happiness": "amber",
    "sadness": "navy",
    "fear": "purple",
    "surprise": "teal",
}


def looks(names: Sequence[str]) -> list[Look]:
    """Return a look for each name. They repeat only when there are more names than looks."""
    owners = {_CUSTOMARY[name]: name for name in names if name in _CUSTOMARY}
    chosen = {name: color for color, name in owners.items()}
    free = cycle([*(color for color in LOOKS if color not in owners), *owners])
    return [LOOKS[chosen.get(name) or next(free)] for name in names]
