"""Texts, ids and authors' keys as strings, whatever the file made of them."""

import re
from collections.abc import Sequence
from typing import Any

from senticli.attributes.cells import written

SURROGATE = re.compile("[\ud800-\udfff]")
_PROFILE = re.compile(r"weibo\.(?:com|cn)/+(?:u/|profile/)?(\w+)")
_WHOLE = re.compile(r"""^(?:="(.*)"|'(\d+)|(\d+)\.0)$""")  # as spreadsheets and pandas keep ids


def as_texts(cells: list[Any], damaged: bool) -> list[str]:
    """No text is "", a number is its digits, and half a character is U+FFFD."""
    try:
        joined = "".join(cells)  # the quickest proof that all are strings
    except TypeError:
        cells = [cell if isinstance(cell, str) else _as_text(cell) for cell in cells]
        joined = "".join(cells)
    if damaged and SURROGATE.search(joined):
        return [SURROGATE.sub("\ufffd", cell) for cell in cells]
    return cells


def _as_text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, list):  # Scrapy's extract() gives the pieces of a text
        return "".join(piece for piece in cell if isinstance(piece, str))
    return "" if isinstance(cell, dict) else written(cell)


def as_keys(cells: Sequence[Any]) -> list[str | None]:
    """Ids that compare equal across files: 7, "7", 7.0, "7\\t" and a link to user 7's profile."""
    return [cell if type(cell) is str and cell.isdecimal() else _as_key(cell) for cell in cells]


def _as_key(cell: Any) -> str | None:
    if type(cell) is int:
        return str(cell)
    key = written(cell.get("$oid", cell) if isinstance(cell, dict) else cell)
    if not key.isalnum() and (match := _WHOLE.match(key) or _PROFILE.search(key)):
        key = match[match.lastindex or 0]
    return key or None
