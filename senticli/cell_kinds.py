"""What a cell looks like, whatever its header says: a count, a date, a link, a sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise
from typing import Any

BLANK, FLAG, COUNT, NUMBER, LONG_NUMBER = "blank", "flag", "count", "number", "long number"
DATE, LINK, CODE, WORD, SENTENCE = "date", "link", "code", "word", "sentence"

#: The kinds that are told by their form, in the order in which they are tried.
FORMS = {
    COUNT: r"[0-9]{1,8}(?:\.[0-9]+)?[万亿wk]?\+?",
    NUMBER: r"[0-9]{9,14}(?:\.0)?",  # a user's id, or a Unix time
    LONG_NUMBER: r"[0-9]{15,}(?:\.0+)?|[0-9](?:\.[0-9]+)?[Ee]\+[0-9]+",  # a post's id
    DATE: (
        r"(?:[发编][布辑]于 ?)?(?:[0-9]{1,4}[-/.年][0-9]{1,2}[-/.月][0-9]|[0-9]{1,2}月[0-9]{1,2}日"
        r"|[A-Z][a-z]{2} [A-Z][a-z]{2} [ 0-9]?[0-9] )[-+:/. 0-9TZCSAPM日]*(?:来自.*)?"
    ),
    LINK: r"(?:https?:)?//[!-~]+",
    FLAG: "True|False|true|false|TRUE|FALSE",
    CODE: r"[-\w]*[0-9_][-\w]*",
}
_FORM = re.compile("|".join(f"({pattern})" for pattern in FORMS.values()), re.ASCII)
_FORM_NAMES = list(FORMS)

#: No nickname, region or device has these, or is this long.
_SENTENCE = re.compile(r"[，。！？；…!?#]|\[\w+\]|[\u4e00-\u9fff][^\0]{15}|(?:[A-Za-z']{2,},? ){4}")
_ENOUGH = 200  # characters to tell a kind by


def kind_of(cell: Any) -> str:
    """Return the kind of a cell of any format."""
    if isinstance(cell, date):
        return DATE
    if isinstance(cell, dict | list):
        return CODE
    text = "" if cell is None else str(cell)[:_ENOUGH].strip()
    if not text:
        return BLANK
    if match := _FORM.fullmatch(text):
        return _FORM_NAMES[(match.lastindex or 0) - 1]
    return SENTENCE if _SENTENCE.search(text) and not text.startswith(('{"', "['", '["')) else WORD


def shares_of(kinds: Iterable[str]) -> dict[str, float]:
    """Return the share of each kind among the cells that aren't blank."""
    counts = Counter(kind for kind in kinds if kind != BLANK)
    return {kind: count / counts.total() for kind, count in counts.items()}


def is_prose(cells: Sequence[Any]) -> bool:
    """Return whether a column reads like posts: sentences that change from row to row."""
    cells = [cell for cell in cells if kind_of(cell) != BLANK]
    changes = sum(cell != before for before, cell in pairwise(cells))
    return shares_of(map(kind_of, cells)).get(SENTENCE, 0) >= 0.3 and 2 * changes >= len(cells) - 1
