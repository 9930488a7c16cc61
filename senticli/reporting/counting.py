"""The posts that count. `report` and `sample` both get them here, so they get the same ones."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import compress
from typing import Any
from zlib import crc32

import numpy as np

from senticli.cells import Memo, label_text, unguard_formula
from senticli.datasets import MOST_CLASSES, find_class, fold_class, in_order
from senticli.errors import SenticliError
from senticli.exports import Notes, PostTable, iter_tables
from senticli.model import SKIP_REASONS
from senticli.posts import ATTRIBUTES
from senticli.progress import Listener
from senticli.reporting.duplicates import KeySet, keys_of
from senticli.reporting.labeled_files import LabeledFiles, PredictionColumns
from senticli.reporting.labeled_posts import LabeledPosts
from senticli.reporting.selection import Selection

NO_LABEL = "no label"
OWN_FIELDS = ("id", "author", "text")


@dataclass
class Counts:
    """Each record that was read is in one of the next five."""

    read: int = 0
    duplicates: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    outside: int = 0  # of the period
    undated: int = 0  # when a period was asked for
    counted: int = 0
    unidentified: int = 0  # records that can't be recognized as duplicates
    rejected: int = 0  # lines that were no record


class PostCounter:
    """Its counts, classes and digests are whole once `batches` has run to its end."""

    def __init__(self, labeled: LabeledFiles, selection: Selection, listener: Listener) -> None:
        self.labeled, self.selection, self._listener = labeled, selection, listener
        for name in set(selection.dedupe or ()) - {*OWN_FIELDS, *ATTRIBUTES}:
            labeled.column(name, ["auto", "none", *OWN_FIELDS])
        self.counts = Counts(rejected=labeled.rejected)
        self.notes: list[str] = []
        #: Of the posts and of their predictions, in any period and any order.
        self.digest = self.labels_digest = 0
        self._seen = KeySet()
        self._known = {target: labeled.known_classes(target) for target in labeled.targets}
        self._met: dict[str, dict[str, str]] = {target: {} for target in labeled.targets}
        self._classes = {target: Memo(partial(self._class, target)) for target in labeled.targets}

    @property
    def targets(self) -> dict[str, list[str]]:
        return {
            target: in_order(self._met[target].values(), known)
            for target, known in self._known.items()
        }

    def batches(self, attributes: Iterable[str]) -> Iterator[LabeledPosts]:
        compared = [name for name in self.selection.dedupe or () if name not in OWN_FIELDS]
        wanted = list(dict.fromkeys(["time", *attributes, *compared]))
        notes = Notes()
        for export in self.labeled.exports():
            fields, position = self.labeled.fields(export), 0
            if set(fields.labels) != set(self._known):
                raise SenticliError(
                    f"{export.name} has labels for {', '.join(fields.labels)}, but the first file "
                    f"has {', '.join(self._known)}.\nLabel all files with one model."
                )
            columns = [*fields.labels.values(), *fields.confidence.values(), fields.skipped]
            for table in iter_tables(export, None, wanted, columns):
                if table and (batch := self._counted(table, fields, position)):
                    yield batch
                self._listener.progress(f"Read {self.counts.read:,} records", 0, None)
                position += len(table)
                notes.add(table.notes)
        self.counts.rejected += notes.counts["rejects"]
        self.notes = [*dict.fromkeys(self.labeled.notes), *notes.lines()]
        if not self.counts.counted:
            raise SenticliError(_nothing_left(self.counts))

    def _counted(self, table: PostTable, fields: PredictionColumns, position: int) -> LabeledPosts:
        counts, absent = self.counts, [None] * len(table)
        table.posts.texts = list(map(unguard_formula, table.posts.texts))
        times = table.posts.attribute("time")
        keys, anonymous = _keys(table, times, position)
        kept = self._firsts(table, keys, anonymous)
        counts.read += len(table)
        counts.duplicates += len(table) - int(kept.sum())

        labels = {
            target: self._classes[target](table.columns.get(fields.labels[target], absent))
            for target in self._known
        }
        judged = np.fromiter(map(all, zip(*labels.values(), strict=True)), bool)
        reasons = compress(table.columns.get(fields.skipped, absent), kept & ~judged)
        counts.skipped.update(why if why and why in SKIP_REASONS else NO_LABEL for why in reasons)
        kept &= judged

        confidence = {
            target: np.array(_NUMBER(table.columns.get(fields.confidence[target], absent)))
            for target in self._known
        }
        self.digest = _added(self.digest, keys[kept])
        for target, values in confidence.items():
            marks = np.nan_to_num(values * 10_000).round() + _CHECKSUM(labels[target])
            self.labels_digest = _added(self.labels_digest, (keys * marks.astype(np.uint64))[kept])

        if self.selection.has_window:
            dated = np.array([time is not None for time in times])
            inside = np.array([time is not None and self.selection.holds(time) for time in times])
            counts.undated += int((kept & ~dated).sum())
            counts.outside += int((kept & dated & ~inside).sum())
            kept &= inside
        counts.counted += int(kept.sum())
        return LabeledPosts(table.posts, keys, labels, confidence).where(kept)

    def _firsts(self, table: PostTable, keys: np.ndarray, anonymous: np.ndarray) -> np.ndarray:
        """Which records are no duplicate of an earlier one."""
        first, names = np.ones(len(table), bool), self.selection.dedupe
        if names is None:
            self.counts.unidentified += int(anonymous.sum())
            first[~anonymous] = self._seen.add(keys[~anonymous])
        elif names:
            own = dict(
                zip(
                    OWN_FIELDS,
                    (table.posts.ids, table.posts.authors, table.posts.texts),
                    strict=True,
                )
            )
            columns = [(own | table.posts.attributes).get(name) for name in names]
            rows = list(zip(*(column or [None] * len(table) for column in columns), strict=True))
            whole = np.array([None not in row for row in rows])  # two blanks are not the same id
            described = ("\0".join(map(str, row)) for row in compress(rows, whole))
            first[whole] = self._seen.add(keys_of(described))
        return first

    def _class(self, target: str, cell: Any) -> str:
        """Empty for a skipped post. People touch up labeled files: spelling makes no new class."""
        name, met = (
            label_text(unguard_formula(str(cell))) if cell is not None else "",
            self._met[target],
        )
        if name and fold_class(name) not in met:
            if len(met) >= MOST_CLASSES:
                raise SenticliError(f"The labels of {target} have over {MOST_CLASSES} classes.")
            met[fold_class(name)] = find_class(name, self._known[target]) or name
        return name and met[fold_class(name)]


def _keys(table: PostTable, times: list[Any], position: int) -> tuple[np.ndarray, np.ndarray]:
    """Each record's key, and whether it has nothing but its place in the file to go by.

    Without an author or a time of day, the same words may well be two people's.
    """
    marks: list[Any] = table.posts.ids
    anonymous = np.zeros(len(table), bool)
    if None in marks:
        marks = marks.copy()
        for row, (author, time) in enumerate(zip(table.posts.authors, times, strict=True)):
            if marks[row] is None:
                anonymous[row] = author is None and not isinstance(time, datetime)
                marks[row] = f"\0{position + row}" if anonymous[row] else f"{author}\0{time}"
    described = (f"{mark}\0{text}" for mark, text in zip(marks, table.posts.texts, strict=True))
    return keys_of(described), anonymous


def _number(cell: Any) -> float:
    try:
        number = float(str(cell).replace(",", "."))
    except ValueError:
        return np.nan
    return number if 0 <= number <= 1 else np.nan


_NUMBER = Memo(_number)
_CHECKSUM = Memo(lambda name: crc32(name.encode(errors="replace")))


def _added(digest: int, keys: np.ndarray) -> int:
    return (digest + int(keys.sum())) % 2**64


def _nothing_left(counts: Counts) -> str:
    if counts.outside or counts.undated:
        return (
            f"No post lies in that period: {counts.outside:,} are outside it and "
            f"{counts.undated:,} have no time. Change --since or --until."
        )
    return f"None of the {counts.read:,} records has a label: the model skipped them all."
