"""A coded sheet as evidence of the model's error, and the reasons to refuse one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from senticli.attributes import read_count
from senticli.cells import label_text
from senticli.datasets import DRAW, KEY, read_labels
from senticli.errors import SenticliError, listing
from senticli.evaluation import confusion, scores
from senticli.exports import ReadOptions, read_table
from senticli.model import Model, load
from senticli.reporting.counting import DistinctPosts, PostCounter
from senticli.reporting.labeled_posts import LabeledPost
from senticli.reporting.matching import UNLIKELY, Row, RowFinder
from senticli.reporting.sheet import ROW, Draw

_ANOTHER = "Draw and code a new one with `senticli sample`"


@dataclass
class Agreement:
    """The coded posts of one target, with the coder's classes and the model's.

    Each array has an index into `classes` for each post, or -1 where the model gave no answer.
    """

    classes: list[str]
    posts: list[LabeledPost]
    codes: np.ndarray
    labels: np.ndarray  # as the labeled file has them, and as the report counts them
    predictions: np.ndarray  # the same, but out of fold where the model learned from the post
    cross_fitted: int = 0  # how many are out of fold

    @property
    def coded(self) -> int:
        """The number of coded posts."""
        return len(self.codes)

    @property
    def confusion(self) -> np.ndarray:
        """Counts of the answered posts, as [coder's class, model's class]."""
        return self._matrix[:, :-1]

    @property
    def accuracy(self) -> float:
        """The share of the answered posts on which the two agree."""
        return float(scores(self._matrix).accuracy)

    @property
    def kappa(self) -> float:
        """Cohen's kappa on the answered posts."""
        return float(scores(self._matrix).kappa)

    @cached_property
    def _matrix(self) -> np.ndarray:
        answered = self.predictions >= 0
        return confusion(self.codes[answered], self.predictions[answered], len(self.classes))


class CodedSheet:
    """A sheet that people have coded. Opening it checks all that needs no labeled posts."""

    def __init__(self, source: Any, targets: Sequence[str]) -> None:
        table = read_table(source, ReadOptions(), ["time"], [ROW, KEY, DRAW, *targets])
        columns, posts = table.columns, table.posts
        draws = {cell for cell in columns.get(DRAW, ()) if cell}
        draw = Draw.parse(draws.pop()) if len(draws) == 1 else None
        if not draw or not {ROW, KEY} <= columns.keys():
            raise _not_ours()
        self._draw = draw
        present = [target for target in targets if target in columns]
        if not present:
            raise SenticliError(
                f"The checked sheet is for {listing(draw.targets)}, but the posts are labeled for "
                f"{listing(targets)}.\nLabel them with a model for the sheet's codebook, such as "
                "one that `senticli train` makes from the sheet."
            )
        times = posts.attribute("time")
        rows = [
            Row(
                number=read_count(label_text(columns[ROW][at])) or 0,
                key=_key(columns[KEY][at]),
                text=text,
                id=posts.ids[at],
                time=times[at],
                cells={target: label_text(columns[target][at]) for target in present},
            )
            for at, text in enumerate(posts.texts)
        ]
        self._coded = {target: coded for target in present if (coded := _coded(rows, target))}
        if not self._coded:
            raise SenticliError(
                f"The checked sheet has no codes for {' or '.join(targets)}. Fill it in first."
            )
        longest = max(self._coded.values(), key=len)
        if not all(row.key for row in longest):
            raise _not_ours()
        rest = [row for row in rows if row.key and row.number > len(longest)]
        self._finder = RowFinder([*longest, *rest], draw)

    def find(self, distinct: DistinctPosts) -> None:
        """Keep those of some posts that are on the sheet."""
        self._finder.find(distinct)

    def agreements(
        self, counter: PostCounter, sample: Sequence[LabeledPost]
    ) -> dict[str, Agreement]:
        """Return the agreement on each coded target, or refuse the sheet.

        `find` must have seen all posts. `sample` is a random one of the counted posts.
        """
        found, models = self._finder.posts(counter), self._models(counter)
        agreements = {}
        for target, coded in self._coded.items():
            classes = counter.targets[target]
            codes = _codes(coded, target, classes)
            # What falls in a narrower selection is a random sample of that selection.
            inside = [at for at, row in enumerate(coded) if row.number in found]
            posts = [found[coded[at].number] for at in inside]
            indices = {name: index for index, name in enumerate(classes)}
            labels = np.array([indices.get(post.labels[target], -1) for post in posts], int)
            if not (labels >= 0).any():
                raise SenticliError(f"No coded post is among those counted.\n{_ANOTHER}.")
            agreement = Agreement(classes, posts, codes[inside], labels, labels.copy())
            for model in models:
                if _learned_from(model, posts, sample):
                    raise _trained_on(model.trained_on([post.text for post in posts]))
            agreements[target] = agreement
        return agreements

    def _models(self, counter: PostCounter) -> list[Model]:
        """Return the models that can tell what they learned from, or refuse labels of no origin."""
        labelers = counter.labeled.models
        models = [load(model.place) for model in labelers if model.is_at_hand]
        if self._draw.labels != counter.labels_digest:
            if edited := counter.counts.edited:
                raise SenticliError(
                    f"{edited[0]} was edited, perhaps with the checked sheet's codes, "
                    "which would hide the model's errors.\nLabel the posts again with --force."
                )
            if not models and not (labelers and all(model.is_shipped for model in labelers)):
                raise SenticliError(
                    "The labels are newer than the checked sheet, so their model may have learned "
                    "from it.\nName the model that made them with --model."
                )
        return models


def _key(cell: Any) -> int:
    """Return the key that `written_key` wrote, or 0."""
    match = re.fullmatch("k([0-9a-f]{16})", str(cell).strip())
    return int(match[1], 16) if match else 0


def _codes(coded: list[Row], target: str, classes: list[str]) -> np.ndarray:
    codes = read_labels([row.cells[target] for row in coded], known=classes).codes
    for row, code in zip(coded, codes, strict=True):
        if not 0 <= code < len(classes):
            raise SenticliError(
                f"Row {row.number} of the checked sheet says '{row.cells[target]}', which "
                f"is no class of {target}.\nUse one of: {', '.join(classes)}."
            )
    return codes


def _learned_from(
    model: Model, posts: Sequence[LabeledPost], sample: Sequence[LabeledPost]
) -> bool:
    """Return whether a model trained on more of a sheet's posts than of a random sample's."""
    from scipy.special import bdtrc

    seen = model.trained_on([post.text for post in posts])
    if not seen.any() or seen.mean() > 0.5:
        return bool(seen.any())
    elsewhere = model.trained_on([post.text for post in sample])
    rate = (elsewhere.sum() + 1) / (len(elsewhere) + 1)
    return bool(bdtrc(int(seen.sum()) - 1, len(seen), rate) < UNLIKELY)


def _trained_on(seen: np.ndarray) -> SenticliError:
    return SenticliError(
        f"The model was trained on {seen.sum()} of the checked sheet's {len(seen)} coded posts, "
        f"which hides its errors.\n{_ANOTHER}."
    )


def _coded(rows: list[Row], target: str) -> list[Row]:
    """Return a target's coded rows, which must be the first ones of the draw."""
    coded = [row for row in rows if row.cells[target]]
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


def _not_ours() -> SenticliError:
    return SenticliError(
        "The checked sheet doesn't record that it was drawn at random: it is not from `senticli "
        f"sample`, or its hidden columns were changed.\n{_ANOTHER}."
    )
