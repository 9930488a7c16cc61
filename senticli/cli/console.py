"""The terminal: results on standard output, all else on standard error.

Markup is off on both consoles, because posts, columns and classes contain brackets.
"""

import json
import re
import sys
from collections.abc import Iterable
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(value: object, style: str = "") -> Text:
    """Return any value as text that can't steer the terminal."""
    return Text(_CONTROLS.sub(" ", str(value)), style=style)


def say(message: str, style: str = "") -> None:
    """Print a line on standard error. It is not folded, so that paths can be copied."""
    err.print(plain(message, style), soft_wrap=True)


def show_error(error: Exception) -> None:
    """Print an error without its traceback."""
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}." if error.filename else error.strerror
    err.print(Text("Error: ", style="bold red") + plain(message), soft_wrap=True)


def table(
    header: Iterable[str], rows: Iterable[Iterable[object]], *, title: str = "", left: int = 1
) -> Table:
    """Return a table in the program's style. Columns after the first `left` are aligned right."""
    result = Table(
        title=plain(title, "bold") if title else None,
        title_justify="left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
        min_width=min(len(title), 80),
    )
    for position, name in enumerate(header):
        justify: Any = "left" if position < left else "right"
        result.add_column(plain(name), justify=justify, overflow="fold")
    for row in rows:
        result.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return result


def print_json(value: object) -> None:
    """Print a value as JSON, in ASCII, which survives a console of any encoding."""
    sys.stdout.write(json.dumps(value, indent=2, allow_nan=False) + "\n")
