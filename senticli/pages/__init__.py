"""One self-contained HTML page, for reports, studies and training curves."""

from senticli.pages.elements import (
    Card,
    Chart,
    Element,
    Figure,
    Grid,
    Quotes,
    Section,
    Table,
    Tags,
    Text,
)
from senticli.pages.page import render
from senticli.pages.palette import LOOKS, looks

__all__ = [
    "LOOKS",
    "Card",
    "Chart",
    "Element",
    "Figure",
    "Grid",
    "Quotes",
    "Section",
    "Table",
    "Tags",
    "Text",
    "looks",
    "render",
]
