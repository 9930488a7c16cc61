"""What is done with a block of labeled records by itself, and so in any worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from senticli.cells import Memo, label_text, unguard_formula
from senticli.exports import Notes, PostTable
from senticli.fields import CONFIDENCE
from senticli.model import SKIP_REASONS
from senticli.posts import Posts
from senticli.reporting.labeled.duplicates import Identities, identities
from senticli.reporting.labeled.factors import Factor
from senticli.reporting.labeled.packing import PackedPosts
from senticli.reporting.labeled.posts import Derivation, LabeledPosts
from senticli.reporting.labeled.selection import Selection
from senticli.text import clean_block
from senticli.workers import Shared

_NO_LABEL = "no label"

#: Where fewer of a block's posts are selected, it is less work to derive columns for them alone.
_WORTH_DERIVING = 0.25


@dataclass
class PredictionColumns:
    """The columns of one file that hold predictions."""

    labels: dict[str, str]  # target -> column
    skipped: str

    @property
    def confidence(self) -> dict[str, str]:
        """The column of each target's confidence."""
        return {target: column + CONFIDENCE for target, column in self.labels.items()}


@dataclass
class Request(Shared):
    """What is asked of every block."""

    selection: Selection
    derivations: Sequence[Derivation]
    for_sheet: bool


@dataclass
class ReadBlock:
    """A block's posts, with all that can be known of them without the blocks before."""

    batch: LabeledPosts  # its classes are as the file spells them, and its keys are not final
    identities: Identities
    reasons: dict[int, str]  # why each post without a label has none
    dated: np.ndarray
    in_period: np.ndarray
    matches: np.ndarray  # --match and --exclude
    derived: list[Any]  # a column for each of the request's derivations, or none at all
    notes: Notes


def read_block(fields: PredictionColumns, table: PostTable, request: Request) -> ReadBlock:
    """Take the labels, the keys and the derived columns from a block's table."""
    posts, selection, absent = table.posts, request.selection, [None] * len(table)
    posts.texts = [unguard_formula(text) if "'" in text else text for text in posts.texts]
    marks = identities(posts, selection.dedupe, request.for_sheet)
    labels, confidence = {}, {}
    for target, column in fields.labels.items():
        labels[target] = Factor.of(_CLASS_NAME(table.columns.get(column, absent)))
        confidence[target] = _confidences(table.columns.get(fields.confidence[target], absent))
    batch = LabeledPosts(PackedPosts.of(posts), marks.keys, labels, confidence)
    reasons = _skip_reasons(posts, labels, table.columns.get(fields.skipped, absent))
    times = posts.attribute("time")
    dated = np.fromiter(map(bool, times), bool, len(times))
    in_period, matches = selection.in_period(times), selection.matches(posts.texts)
    is_worth = (in_period & matches).sum() > _WORTH_DERIVING * len(posts)
    derived = [derive(posts) for derive in request.derivations] if is_worth else []
    return ReadBlock(batch, marks, reasons, dated, in_period, matches, derived, table.notes)


def _skip_reasons(posts: Posts, labels: dict[str, Factor], cells: list[Any]) -> dict[int, str]:
    """Return why each post without a label has none, or else why no model could give one."""
    if not labels:
        codes = clean_block(posts.texts).unreadable(chinese=False).tolist()
        return {row: str(SKIP_REASONS[code]) for row, code in enumerate(codes) if code}
    judged = np.all([one.spread(map(bool, one.levels), bool) for one in labels.values()], 0)
    return {
        row: cells[row] if cells[row] and cells[row] in SKIP_REASONS else _NO_LABEL
        for row in np.flatnonzero(~judged).tolist()
    }


def _class_name(cell: Any) -> str:
    """Return a cell's class, or "" for a skipped post."""
    return "" if cell is None else label_text(unguard_formula(str(cell)))


def _confidences(cells: list[Any]) -> np.ndarray:
    """Return cells as numbers from 0 to 1, with NaN for any other."""
    try:
        numbers = np.fromiter(cells, float)
    except ValueError, TypeError, OverflowError:  # blanks in a table, or decimal commas
        numbers = np.array(_NUMBER(cells))
    return np.where((numbers >= 0) & (numbers <= 1), numbers, np.nan)


def _number(cell: Any) -> float:
    try:
        return float(str(cell).replace(",", "."))
    except ValueError:
        return np.nan


_CLASS_NAME, _NUMBER = Memo(_class_name), Memo(_number)
