"""The workbook that people code. It never holds a prediction."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from itertools import zip_longest
from typing import Any

import msgspec
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs
from xlsxwriter.worksheet import Worksheet

from senticli.codebook import HEADERS, Codebook, Row
from senticli.datasets import DRAW, KEY, find_class
from senticli.errors import SenticliError
from senticli.keys import keys_of
from senticli.reporting.labeled.counting import PostCounter
from senticli.reporting.labeled.posts import LabeledPost
from senticli.reporting.labeled.selection import Selection
from senticli.reporting.wording import LANGUAGES, Wording
from senticli.reporting.workbooks import new_workbook, write_row

ROW = "row"
FORMAT = 2
#: The sheet's own columns, whose names no target can have.
OWN_COLUMNS = (ROW, "text", KEY, DRAW)

_KIND = "random"  # of every draw; format 1 records it

_LONGEST_LIST = 255  # characters that Excel allows for a drop-down's own list


@dataclass
class Draw:
    """How a sheet came about. Every row holds it, so it survives any way of saving or sorting."""

    targets: dict[str, list[str]]
    seed: int
    posts: int  # the digests of the counter
    labels: int
    period: list[str | None]
    format: int = 1  # of the sheet; the fields below came with format 2
    size: int | None = None  # how many posts the digest is of
    match: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, counter: PostCounter, targets: dict[str, list[str]], seed: int) -> Draw:
        """Describe a draw from the posts that a counter has read."""
        chosen = counter.selection
        return cls(
            targets=targets,
            seed=seed,
            posts=counter.eligible.digest,
            labels=counter.labels_digest,
            period=[end.isoformat() if end else None for end in (chosen.since, chosen.until)],
            format=FORMAT,
            size=counter.eligible.size,
            match=list(chosen.match),
            exclude=list(chosen.exclude),
        )

    @classmethod
    def parse(cls, cell: Any) -> Draw | None:
        """Read the hidden cell that records a random draw, or return None."""
        try:
            fields = json.loads(cell)
            if fields.get("format", 1) > FORMAT:
                raise SenticliError("The checked sheet is from a newer senticli. Upgrade senticli.")
            return msgspec.convert(fields, cls) if fields["kind"] == _KIND else None
        except ValueError, TypeError, KeyError, AttributeError:
            return None

    @property
    def selection(self) -> Selection:
        """The period and the words that the posts were drawn by."""
        since, until = (datetime.fromisoformat(end) if end else None for end in self.period)
        return Selection(since, until, None, tuple(self.match), tuple(self.exclude))


def written_key(key: Any) -> str:
    """Return a post's key as a sheet holds it."""
    return f"k{int(key):016x}"  # with a letter, or a spreadsheet may take it for a number


def read_key(cell: Any) -> int:
    """Return the key that `written_key` wrote, or 0."""
    match = re.fullmatch("k([0-9a-f]{16})", str(cell).strip())
    return int(match[1], 16) if match else 0


def sheet_bytes(
    posts: Sequence[LabeledPost], draw: Draw, codebook: Codebook, say: Wording
) -> bytes:
    """Return the workbook for coders: a row for each post, drop-downs, a guide and definitions."""
    hidden = _hidden_columns(posts, draw)
    choices = {target: _choices(classes, say) for target, classes in draw.targets.items()}
    with new_workbook() as (workbook, content):
        sheet = workbook.add_worksheet(_KIND)
        definitions = _definitions(codebook, draw.targets, choices)
        guide = _add_guide(workbook, choices, bool(definitions), say)
        if definitions:
            _add_definitions(workbook, definitions, say)
        cell = {"valign": "top", "bottom": 1, "bottom_color": "#e4e7eb"}
        last, end = 1 + len(choices), 1 + len(choices) + len(hidden)
        sheet.set_column(0, 0, 6, workbook.add_format(cell | {"align": "left"}))
        sheet.set_column(1, 1, 90, workbook.add_format(cell | {"text_wrap": True}))
        sheet.set_column(2, last, 16)
        sheet.set_column(last + 1, end, options={"hidden": True})
        sheet.freeze_panes(1, 0)
        header = [ROW, "text", *choices, *hidden]
        write_row(sheet, 0, header, workbook.add_format({"bold": True, "bottom": 1}))
        shaded = workbook.add_format(cell | {"bg_color": "#fdf6e3", "num_format": "@"})
        for row, post in enumerate(posts, 1):
            rest = (column[row - 1] for column in hidden.values())
            write_row(sheet, row, [row, post.text, *[None] * len(choices), *rest])
            sheet.write_row(row, 2, [None] * len(choices), shaded)
        for position, names in enumerate(choices.values()):
            # Only a warning: for training, people may bring classes of their own.
            rule = {
                "validate": "list",
                "error_type": "warning",
                "error_message": say("guide_other"),
            }
            rule["source"] = _source(names, guide, 1 + position)
            sheet.data_validation(1, 2 + position, len(posts), 2 + position, rule)
    return content.getvalue()


def _hidden_columns(posts: Sequence[LabeledPost], draw: Draw) -> dict[str, list[Any]]:
    """Return what `train`, `eval` and `report` need, and coders should not be swayed by."""
    pseudonyms = keys_of(str(post.author) for post in posts)
    columns: dict[str, list[Any]] = {
        "id": [post.id for post in posts],
        "author": [p.author and written_key(k) for p, k in zip(posts, pseudonyms, strict=True)],
    }
    for name in dict.fromkeys(name for post in posts for name in post.attributes):
        values = (post.attributes.get(name) for post in posts)
        columns[name] = [v.isoformat() if isinstance(v, date) else v for v in values]
    filled = {
        name: values
        for name, values in columns.items()
        if values.count(None) < len(values) and name not in (ROW, *draw.targets)
    }
    record = json.dumps({"kind": _KIND, **asdict(draw)}, ensure_ascii=False)
    return filled | {KEY: [written_key(post.key) for post in posts], DRAW: [record] * len(posts)}


def _choices(classes: list[str], say: Wording) -> list[str]:
    """Return the classes in the coder's language, if each name leads back to its class."""
    names = [say.term(name) for name in classes]
    return names if [find_class(name, classes) for name in names] == classes else classes


def _definitions(
    codebook: Codebook, targets: dict[str, list[str]], choices: dict[str, list[str]]
) -> list[Row]:
    """Return the codebook's rows for a sheet's targets, with the drop-downs' class names."""
    rows = []
    for target, name, definition in codebook.rows():
        if set(targets.get(target, ())) == set(codebook.targets[target]):
            shown = choices[target][targets[target].index(name)] if name else ""
            rows.append((target, shown, definition))
    return rows


def _add_definitions(workbook: Workbook, rows: list[Row], say: Wording) -> None:
    page = workbook.add_worksheet(say("sheet_definitions"))
    wrapped = workbook.add_format({"text_wrap": True, "valign": "top"})
    page.set_column(0, 1, 18, wrapped)
    page.set_column(2, 2, 90, wrapped)
    header = HEADERS[LANGUAGES.index(say.lang)]
    write_row(page, 0, header, workbook.add_format({"bold": True, "bottom": 1}))
    for number, row in enumerate(rows, 1):
        write_row(page, number, row)


def _add_guide(
    workbook: Workbook, choices: dict[str, list[str]], has_definitions: bool, say: Wording
) -> Worksheet:
    guide = workbook.add_worksheet(say("sheet_guide"))
    guide.set_column(0, 0, 90, workbook.add_format({"text_wrap": True, "valign": "top"}))
    guide.set_column(1, len(choices), 16, options={"hidden": True})
    lines = [say("guide_pick"), say("guide_random"), say("guide_save")]
    if has_definitions:
        lines.insert(1, say("guide_definitions", page=say("sheet_definitions")))
    lines += [
        say("guide_classes", target=say.heading(target), classes=say.listed(names))
        for target, names in choices.items()
    ]
    for row, cells in enumerate(zip_longest(lines, *choices.values())):
        write_row(guide, row, cells)
    return guide


def _source(names: list[str], guide: Worksheet, column: int) -> Any:
    """Return a drop-down's list itself where Excel can hold it, or else its range in the guide."""
    joined = "".join(names)
    if len(joined) + len(names) <= _LONGEST_LIST and not {",", '"'} & set(joined):
        return names
    return f"='{guide.name}'!{xl_range_abs(0, column, len(names) - 1, column)}"
