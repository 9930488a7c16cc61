"""The workbook that people code. It never holds a prediction."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime
from itertools import zip_longest
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs
from xlsxwriter.worksheet import Worksheet

from senticli.datasets import DRAW, KEY, find_class
from senticli.posts import ATTRIBUTES
from senticli.reporting.counting import PostCounter, Selection
from senticli.reporting.labeled_posts import LabeledPost, Reservoir, keys_of
from senticli.reporting.wording import Wording
from senticli.reporting.workbooks import new_workbook, write_row

ROW = "row"
MOST_DRAWN = 100_000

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
    format: int = 1  # of the sheet

    @classmethod
    def parse(cls, cell: Any) -> "Draw | None":
        """Read the hidden cell that records a random draw, or return None."""
        try:
            fields = json.loads(cell)
            return cls(**fields) if fields.pop("kind") == _KIND else None
        except (ValueError, TypeError, KeyError, AttributeError):
            return None

    def covers(self, selection: Selection) -> bool:
        """Return whether the period of a selection lies within that of the draw."""
        since, until = (datetime.fromisoformat(end) if end else None for end in self.period)
        return (not since or bool(selection.since and selection.since >= since)) and (
            not until or bool(selection.until and selection.until <= until)
        )


def draw_random(counter: PostCounter, count: int, seed: int) -> list[LabeledPost]:
    """Draw posts in random order, so that the first rows alone are a random sample too."""
    models = counter.labeled.models
    # Another model gets another draw: it may have been trained on the one before.
    fingerprints = keys_of(model.fingerprint for model in models).tolist()
    random, drawn = np.random.default_rng([seed, *fingerprints]), Reservoir(count)
    attributes = [*ATTRIBUTES, *(name for model in models for name in model.attributes)]
    for batch in counter.batches(attributes):
        drawn.offer(batch, random.random(len(batch)))
    return drawn.posts()


def period_of(selection: Selection) -> list[str | None]:
    """Return the two ends of a selection's period, as a draw records them."""
    return [end.isoformat() if end else None for end in (selection.since, selection.until)]


def written_key(key: Any) -> str:
    """Return a post's key as a sheet holds it."""
    return f"k{int(key):016x}"  # with a letter, or a spreadsheet may take it for a number


def sheet_bytes(posts: Sequence[LabeledPost], draw: Draw, say: Wording) -> bytes:
    """Return the workbook for coders: a row for each post, drop-downs and a guide."""
    hidden = _hidden_columns(posts, draw)
    choices = {target: _choices(classes, say) for target, classes in draw.targets.items()}
    with new_workbook() as (workbook, content):
        sheet = workbook.add_worksheet(_KIND)
        guide = _add_guide(workbook, choices, say)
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


def _add_guide(workbook: Workbook, choices: dict[str, list[str]], say: Wording) -> Worksheet:
    guide = workbook.add_worksheet(say("sheet_guide"))
    guide.set_column(0, 0, 90, workbook.add_format({"text_wrap": True, "valign": "top"}))
    guide.set_column(1, len(choices), 16, options={"hidden": True})
    lines = [say("guide_pick"), say("guide_random"), say("guide_save")]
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
