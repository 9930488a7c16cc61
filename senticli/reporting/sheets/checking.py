"""A coded sheet as evidence of the model's error, and the reasons to refuse one."""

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
from senticli.reporting.labeled.counting import DistinctPosts, PostCounter
from senticli.reporting.labeled.posts import LabeledPost
from senticli.reporting.sheets.matching import UNLIKELY, Row, RowFinder
from senticli.reporting.sheets.sheet import ROW, Draw, read_key
from senticli.text import clean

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
                key=read_key(columns[KEY][at]),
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
        keys = {post.key for post in found.values()}
        others = [post.text for post in sample if post.key not in keys]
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
                seen = model.trained_on([post.text for post in posts])
                if not _is_beyond_chance(seen, model, others):
                    continue
                if len(counter.labeled.models) > 1:  # there is no telling which labeled a post
                    raise _trained_on(seen)
                _cross_fit(agreement, target, model, others)
            agreements[target] = agreement
        return agreements

    def _models(self, counter: PostCounter) -> list[Model]:
        """Return the models that can tell what they learned from, or refuse labels of no origin."""
        labelers = counter.labeled.models
        own = [model for model in labelers if not model.is_shipped]
        models = [load(model.place) for model in own if model.is_at_hand]
        if self._draw.labels != counter.labels_digest:
            if edited := counter.counts.edited:
                raise SenticliError(
                    f"{edited[0]} was edited, perhaps with the checked sheet's codes, "
                    "which would hide the model's errors.\nLabel the posts again with --force."
                )
            if not labelers or len(models) < len(own):
                raise SenticliError(
                    "The labels are newer than the checked sheet, so their model may have learned "
                    "from it.\nName the model that made them with --model."
                )
        return models


def _codes(coded: list[Row], target: str, classes: list[str]) -> np.ndarray:
    codes = read_labels([row.cells[target] for row in coded], known=classes).codes
    for row, code in zip(coded, codes, strict=True):
        if not 0 <= code < len(classes):
            raise SenticliError(
                f"Row {row.number} of the checked sheet says '{row.cells[target]}', which "
                f"is no class of {target}.\nUse one of: {', '.join(classes)}."
            )
    return codes


def _is_beyond_chance(seen: np.ndarray, model: Model, others: list[str]) -> bool:
    """Return whether a model trained on more of a sheet's posts, `seen`, than of other posts."""
    from scipy.stats import fisher_exact

    if not seen.any():
        return False
    elsewhere = model.trained_on(others)
    table = [[group.sum(), (~group).sum()] for group in (seen, elsewhere)]
    excess = seen.mean() - elsewhere.sum() / max(len(others), 1)
    return bool(excess > 0.5 or fisher_exact(table, "greater").pvalue < UNLIKELY)


def _cross_fit(agreement: Agreement, target: str, model: Model, others: list[str]) -> None:
    """Put in out-of-fold predictions for the posts that a model learned from, or refuse it."""
    texts = [post.text for post in agreement.posts]
    seen, probabilities = model.trained_on(texts), model.out_of_fold(texts)[target]
    has_fold = probabilities.sum(axis=1) > 0
    if not has_fold.any() or _is_beyond_chance(seen & ~has_fold, model, others):
        raise _trained_on(seen)
    # A text that is on the sheet twice would be learned without either row, and its copies among
    # the uncoded posts are labeled with that knowledge. So its rows keep their labels, too.
    cleaned = clean(texts)
    copies = Counter(cleaned)
    held_out = has_fold & np.array([copies[text] == 1 for text in cleaned])
    indices = np.array([agreement.classes.index(name) for name in model.targets[target]])
    agreement.predictions[held_out] = indices[probabilities[held_out].argmax(axis=1)]
    agreement.cross_fitted = int(held_out.sum())


def _trained_on(seen: np.ndarray) -> SenticliError:
    return SenticliError(
        f"The model was trained on {seen.sum()} of the checked sheet's {len(seen)} coded posts, "
        "and has no fold models to show its errors on them.\n"
        "Label all posts with the model of a plain `senticli train SHEET`, or code a new sheet."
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
