"""A coded sheet as evidence of the model's error, and the reasons to refuse one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from senticli.attributes import read_count
from senticli.cells import label_text
from senticli.datasets import DRAW, KEY, read_labels
from senticli.errors import SenticliError, listing
from senticli.evaluation import confusion, scores
from senticli.exports import ReadOptions, read_table
from senticli.model import load
from senticli.reporting.counting import PostCounter
from senticli.reporting.labeled_posts import LabeledPost, LabeledPosts
from senticli.reporting.sheet import ROW, Draw, period_of, written_key

_ANOTHER = "Draw and code a new one with `senticli sample`"
_UNLIKELY = 1e-4
_ESCAPE = re.compile("_(?:x[0-9A-Fa-f]{4}_)+")  # how xlsx spells a control character


@dataclass
class Agreement:
    """How a coder's classes and the model's compare on the coded posts."""

    confusion: np.ndarray  # [coder's class, model's class]
    accuracy: float
    kappa: float

    @property
    def coded(self) -> int:
        """The number of coded posts."""
        return int(self.confusion.sum())


@dataclass
class _Row:
    number: int  # in the order of the draw, however the sheet has been sorted since
    key: str
    text: str
    cells: dict[str, Any]


class CodedSheet:
    """A sheet that people have coded. Opening it checks all that needs no labeled posts."""

    def __init__(self, source: Any, targets: Sequence[str]) -> None:
        table = read_table(source, ReadOptions(), (), [ROW, KEY, DRAW, *targets])
        columns = table.columns
        draws = {cell for cell in columns.get(DRAW, ()) if cell}
        draw = Draw.parse(draws.pop()) if len(draws) == 1 else None
        if not draw or not {ROW, KEY} <= columns.keys():
            raise _not_ours()
        self._draw = draw
        rows = [
            _Row(
                read_count(label_text(columns[ROW][at])) or 0,
                str(columns[KEY][at] or "").strip(),
                text,
                {target: columns[target][at] for target in targets if target in columns},
            )
            for at, text in enumerate(table.posts.texts)
        ]
        self._coded = {target: coded for target in targets if (coded := _coded(rows, target))}
        if not self._coded:
            raise SenticliError(
                f"The checked sheet has no codes for {' or '.join(targets)}. Fill it in first."
            )
        self._rows = max(self._coded.values(), key=len)
        keys = [row.key for row in self._rows]
        if not all(re.fullmatch("k[0-9a-f]{16}", key) for key in keys):
            raise _not_ours()
        self._keys = np.array([int(key[1:], 16) for key in keys], np.uint64)
        self._posts: dict[str, LabeledPost] = {}

    def find(self, batch: LabeledPosts) -> None:
        """Keep the posts of a batch that are on the sheet."""
        for row in np.flatnonzero(np.isin(batch.keys, self._keys)).tolist():
            self._posts.setdefault(written_key(batch.keys[row]), batch.post(row))

    def agreements(
        self, counter: PostCounter, sample: Sequence[LabeledPost]
    ) -> dict[str, Agreement]:
        """Return the agreement on each coded target, or refuse the sheet.

        `find` must have seen every batch. `sample` is a random one of the counted posts.
        """
        self._refuse_other_posts(counter)
        self._refuse_training_data(counter, sample)
        agreements = {}
        for target, coded in self._coded.items():
            classes = counter.targets[target]
            labels = read_labels([row.cells[target] for row in coded], known=classes)
            for row, code in zip(coded, labels.codes, strict=True):
                if not 0 <= code < len(classes):
                    raise SenticliError(
                        f"Row {row.number} of the checked sheet says '{row.cells[target]}', which "
                        f"is no class of {target}.\nUse one of: {', '.join(classes)}."
                    )
            # What falls in a shorter period is a random sample of that period.
            inside = [at for at, row in enumerate(coded) if row.key in self._posts]
            if not inside:
                raise SenticliError(f"No coded post lies in this period.\n{_ANOTHER}.")
            predictions = [
                classes.index(self._posts[coded[at].key].labels[target]) for at in inside
            ]
            matrix = confusion(labels.codes[inside], np.array(predictions), len(classes))
            score = scores(matrix)
            agreements[target] = Agreement(
                matrix[:, :-1], float(score.accuracy), float(score.kappa)
            )
        return agreements

    def _refuse_other_posts(self, counter: PostCounter) -> None:
        if self._draw.posts != counter.digest or not self._draw.covers(counter.selection):
            raise SenticliError(
                "The checked sheet was drawn from other posts than this report counts.\n"
                "Give `report` the same files, --dedupe, --since and --until that `sample` had."
            )
        narrowed = self._draw.period != period_of(counter.selection)
        for row in self._rows:
            post = self._posts.get(row.key)
            if _letters(post.text) != _letters(row.text) if post else not narrowed:
                raise SenticliError(
                    f"Row {row.number} of the checked sheet no longer holds the post that was "
                    "drawn.\nUndo any edit to its text, or any sort of only some columns."
                )

    def _refuse_training_data(self, counter: PostCounter, sample: Sequence[LabeledPost]) -> None:
        labelers = counter.labeled.models
        models = [load(model.place) for model in labelers if model.is_at_hand]
        is_known = models or (labelers and all(model.is_shipped for model in labelers))
        if not is_known and self._draw.labels != counter.labels_digest:
            raise SenticliError(
                "The labels have changed since the checked sheet was drawn, perhaps by training "
                "on it.\nName the model that made them with --model, so that this can be ruled out."
            )
        for model in models:
            seen = model.trained_on([post.text for post in self._posts.values()])
            if seen.any() and (
                seen.mean() > 0.5
                or _beyond_chance(seen, model.trained_on([p.text for p in sample]))
            ):
                raise SenticliError(
                    f"The model was trained on {seen.sum()} of the checked sheet's {len(seen)} "
                    f"coded posts, which hides its errors.\n{_ANOTHER}."
                )


def _beyond_chance(in_sheet: np.ndarray, in_all: np.ndarray) -> bool:
    """Return whether a sheet holds more of a model's training texts than a random one would."""
    from scipy.special import bdtrc

    rate = (in_all.sum() + 1) / (len(in_all) + 1)
    return bool(bdtrc(int(in_sheet.sum()) - 1, len(in_sheet), rate) < _UNLIKELY)


def _coded(rows: list[_Row], target: str) -> list[_Row]:
    """Return a target's coded rows, which must be the first ones of the draw."""
    coded = [row for row in rows if label_text(row.cells.get(target))]
    numbers = Counter(row.number for row in coded)
    if numbers[0] or len(numbers) < len(coded):
        raise SenticliError(
            f"The checked sheet has rows that were added or copied: each needs its own '{ROW}' "
            "number.\nGive one coder's sheet, with the rows that `senticli sample` wrote."
        )
    gaps = [number for number in range(1, len(coded) + 1) if number not in numbers]
    if gaps:
        shown = listing(map(str, gaps), most=8)
        raise SenticliError(
            f"The checked sheet has rows skipped before its last coded one ({target}: {ROW} "
            f"{shown}).\nCode them too: leaving out hard posts would bias the shares."
        )
    return sorted(coded, key=lambda row: row.number)


def _letters(text: str) -> str:
    """Return a text's first 30 letters, which no spreadsheet changes."""
    return "".join(filter(str.isalpha, _ESCAPE.sub("", text[:1000])))[:30]


def _not_ours() -> SenticliError:
    return SenticliError(
        "The checked sheet doesn't record that it was drawn at random: it is not from `senticli "
        f"sample`, or its hidden columns were changed.\n{_ANOTHER}."
    )
