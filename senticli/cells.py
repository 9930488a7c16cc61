"""A cell of any format as text, so that it reads the same from JSON, CSV, Excel or a DataFrame.

`cell_text` keeps all that a cell holds, for writing it out. `cell_value` tidies an attribute, and
`label_text` a class name: "none" and 其他 are no attribute, but may well be a class.
"""

import json
import re
import unicodedata
from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, time
from typing import Any

#: What exports write where there is no value, in lower case.
MISSING = {
    *("无", "其他", "其它", "未知", "保密", "不详", "暂无", "未填写", "未设置"),
    *("null", "none", "nil", "nan", "nat", "na", "n/a", "#n/a", "<na>", "unknown", "undefined"),
    *(r"\n", "[]", "{}", "-", "--", "—", "/"),
}

#: Keys under which an object holds its value: MongoDB's wrappers, then the names of places.
_HOLDERS = (
    *("$numberInt", "$numberLong", "$numberDouble", "$numberDecimal", "$date"),
    *("full_name", "name", "title"),
)

#: No attribute is longer. Cutting a cell here bounds the time and memory of every parser.
LONGEST = 300

_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\ud800-\uf8ff]")
_ZERO_WIDTH = re.compile("[\u200b-\u200d\u2060\ufeff]")
SURROGATE = re.compile("[\ud800-\udfff]")

#: What pandas, databases and spreadsheets write for an empty cell.
_BLANKS = {"nan", "<na>", "null", "#n/a"}
WHOLE_NUMBER = re.compile(r"([+-]?\d{1,18})(?:\.0*)?")

#: Keys of `Records.counts` for the two ways in which a value can come out changed.
NEUTRALIZED, REPLACED = "neutralized cells", "replaced characters"

FORMULA_STARTS = frozenset("=+-@\t\r")
_NUMBER = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")


def cell_text(value: Any) -> str:
    """Return a value as the text of a cell. Lists, objects and truth values become JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list | tuple | bool):
        return json.dumps(value, ensure_ascii=False, default=cell_text)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return "" if value is None else str(value)


def post_texts(cells: list[Any], damaged: bool = True) -> list[str]:
    """Return cells as texts: no text is "", a number its digits, and half a character U+FFFD."""
    try:
        joined = "".join(cells)  # the quickest proof that all are strings
    except TypeError:
        cells = [cell if isinstance(cell, str) else _post_text(cell) for cell in cells]
        joined = "".join(cells)
    if damaged and SURROGATE.search(joined):
        return [SURROGATE.sub("\ufffd", cell) for cell in cells]
    return cells


def _post_text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, list):  # Scrapy's extract() gives the pieces of a text
        return "".join(piece for piece in cell if isinstance(piece, str))
    return "" if isinstance(cell, dict) else cell_value(cell)


def are_decimal(cells: Sequence[Any]) -> bool:
    """Return whether there are cells, and each is a string of digits. It is quick."""
    try:
        return "".join(cells).isdecimal() and all(cells)
    except TypeError:
        return False


def label_text(cell: Any) -> str:
    """Return a label without stray spaces, with one spelling for each number, or "" if blank."""
    if isinstance(cell, list) and len(cell) <= 1:  # as annotation tools export a class
        cell = cell[0] if cell else None
    name = "" if cell is None else " ".join(_ZERO_WIDTH.sub("", str(cell)).split())
    number = WHOLE_NUMBER.fullmatch(unicodedata.normalize("NFKC", name).replace("\u2212", "-"))
    if number:
        return str(int(number[1]))
    return "" if name.casefold() in _BLANKS else name


def utf8(text: str, counts: Counter[str]) -> bytes:
    """Encode text as UTF-8, with U+FFFD for an undecodable byte or half an emoji."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return replace_surrogates(text, counts).encode()


def replace_surrogates(text: str, counts: Counter[str]) -> str:
    """Replace and count what has no UTF-8."""
    text, replaced = SURROGATE.subn("\ufffd", text)
    counts[REPLACED] += replaced
    return text


def guard_formula(text: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run as a formula."""
    is_formula = text[:1] in FORMULA_STARTS and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def unguard_formula(text: str) -> str:
    """Take the apostrophe of `guard_formula` off a text that starts with a sign."""
    # Not before white space: stored review sheets identify such posts with the apostrophe.
    return text[1:] if text.startswith(("'@", "'=", "'+", "'-")) else text


def cell_value(cell: Any) -> str:
    """Return the cell's value without padding or invisible characters, or "" if it has none."""
    if type(cell) is not str:
        cell = _unwrapped(cell)
    elif cell.startswith('{"$'):  # MongoDB's wrapper, in a table that was made from JSON
        with suppress(ValueError):
            cell = _unwrapped(json.loads(cell[:LONGEST]))
    text = cell[:LONGEST].strip()
    if not text.isprintable():
        text = " ".join(_INVISIBLE.sub("", text).split())
    return "" if text.lower() in MISSING else text


def _unwrapped(cell: Any) -> str:
    while isinstance(cell, dict) and (key := next((k for k in _HOLDERS if cell.get(k)), None)):
        cell = cell[key]
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)  # one blank turns a DataFrame's whole column of counts into floats
    try:
        return str(cell)
    except ValueError, RecursionError:  # an integer of thousands of digits; endless nesting
        return "?"


class Memo(dict[Any, Any]):
    """A function of one cell that runs on columns, once per distinct value, in bounded memory."""

    _SIZE = 30_000
    _KEYS = frozenset({str, int, date, type(None)})  # not bool or float: True == 1.0 == 1

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __missing__(self, cell: Any) -> Any:
        value = self._function(cell)
        if type(cell) is not str or len(cell) <= LONGEST:
            if len(self) >= self._SIZE:
                self.clear()
            self[cell] = value
        return value

    def __call__(self, cells: Sequence[Any]) -> list[Any]:
        if not self._KEYS.issuperset(map(type, cells)):
            cells = [cell if type(cell) in self._KEYS else _unwrapped(cell) for cell in cells]
        return list(map(self.__getitem__, cells))
