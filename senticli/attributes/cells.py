"""Any cell as tidy text, so that a value reads the same from JSON, CSV, Excel or a DataFrame."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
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


def written(cell: Any) -> str:
    """The cell's value without padding or invisible characters, or "" if it has none."""
    if type(cell) is not str:
        cell = _as_text(cell)
    elif cell.startswith('{"$'):  # MongoDB's wrapper, in a table that was made from JSON
        with suppress(ValueError):
            cell = _as_text(json.loads(cell[:LONGEST]))
    text = cell[:LONGEST].strip()
    if not text.isprintable():
        text = " ".join(_INVISIBLE.sub("", text).split())
    return "" if text.lower() in MISSING else text


def _as_text(cell: Any) -> str:
    while isinstance(cell, dict) and (key := next((k for k in _HOLDERS if cell.get(k)), None)):
        cell = cell[key]
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)  # one blank turns a DataFrame's whole column of counts into floats
    try:
        return str(cell)
    except (ValueError, RecursionError):  # an integer of thousands of digits; endless nesting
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
            cells = [cell if type(cell) in self._KEYS else _as_text(cell) for cell in cells]
        return list(map(self.__getitem__, cells))
