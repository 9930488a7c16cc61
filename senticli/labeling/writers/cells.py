"""Values of any format as the cells of a table."""

import json
from base64 import b64encode
from collections import Counter
from datetime import date, time
from itertools import zip_longest
from typing import Any

from senticli.exports.fields import SURROGATE
from senticli.exports.records import Records, dig
from senticli.exports.rows import RowRecords

#: Keys of `Records.counts` for the two ways in which a value can come out changed.
NEUTRALIZED, REPLACED = "neutralized cells", "replaced characters"


def columns_of(records: Records) -> dict[str, list[Any]]:
    """Every top-level field, with None where a record lacks it."""
    keys = records.keys()
    if isinstance(records, RowRecords):
        cells = list(map(list, zip_longest(*records.rows)))
        cells += [[None] * len(records)] * (len(keys) - len(cells))
        return dict(zip(keys, cells, strict=True))
    values = records.values()
    return {key: dig(values, [key]) for key in keys}


def as_text(value: Any) -> str:
    """A value for a cell that holds only text. Lists, objects and truth values are JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list | tuple | bool):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return "" if value is None else str(value)


def utf8(text: str, counts: Counter[str]) -> bytes:
    """An undecodable byte or half an emoji has no UTF-8, and becomes U+FFFD."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return whole(text, counts).encode()


def whole(text: str, counts: Counter[str]) -> str:
    text, replaced = SURROGATE.subn("\ufffd", text)
    counts[REPLACED] += replaced
    return text
