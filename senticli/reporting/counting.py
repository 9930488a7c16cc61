"""Which posts count: by period, and without duplicates. `report` and `sample` share this."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, tzinfo
from functools import partial
from itertools import compress
from typing import Any
from zlib import crc32

import numpy as np

from senticli.attributes import typed_time
from senticli.cells import Memo, label_text, unguard_formula
from senticli.datasets import MOST_CLASSES, find_class, fold_class, in_order
from senticli.errors import SenticliError, UsageError
from senticli.exports import Notes, PostTable, iter_tables
from senticli.model import SKIP_REASONS
from senticli.options import split_names
from senticli.posts import ATTRIBUTES
from senticli.progress import Listener
from senticli.reporting.labeled_files import LabeledFiles, PredictionColumns
from senticli.reporting.labeled_posts import KeySet, LabeledPosts, keys_of

Moment = str | date | None

NO_LABEL = "no label"
OWN_FIELDS = ("id", "author", "text")


@dataclass(frozen=True)
class Selection:
    """The period of a report or a sample, and its rule for duplicates."""

    since: datetime | None = None  # both ends are inside
    until: datetime | None = None
    dedupe: tuple[str, ...] | None = None  # the fields that duplicates share; None: the usual

    @property
    def has_window(self) -> bool:
        """Whether a period was asked for."""
        return bool(self.since or self.until)

    def holds(self, moment: date) -> bool:
        """Return whether a moment or a day lies in the period."""
        if isinstance(moment, datetime):
            return (self.since or moment) <= moment <= (self.until or moment)
        first, last = (end.date() if end else moment for end in (self.since, self.until))
        return first <= moment <= last


def select(since: Moment, until: Moment, dedupe: str, zone: tzinfo) -> Selection:
    """Return the selection that the options of these names ask for."""
    first, last = _end("--since", since, time.min, zone), _end("--until", until, time.max, zone)
    if first and last and first > last:
        raise UsageError(f"--since {since} is later than --until {until}.")
    fields = tuple(split_names(dedupe))
    if not fields:
        raise UsageError("--dedupe takes auto, none, or fields such as author,text.")
    named: dict[tuple[str, ...], tuple[()] | None] = {("auto",): None, ("none",): ()}
    return Selection(first, last, named.get(fields, fields))


def _end(option: str, given: Moment, clock: time, zone: tzinfo) -> datetime | None:
    if given is None:
        return None
    moment = typed_time(option, given, zone)
    return moment if isinstance(moment, datetime) else datetime.combine(moment, clock, zone)


@dataclass
class Counts:
    """What became of the records.

    Duplicates, skipped, outside, undated and counted add up to read.
    """

    read: int = 0
    duplicates: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    outside: int = 0  # of the period
    undated: int = 0  # when a period was asked for
    counted: int = 0
    unidentified: int = 0  # records that can't be recognized as duplicates
    rejected: int = 0  # lines that were no record


class PostCounter:
    """Picks and counts the posts that count. Its figures are whole once `batches` has ended."""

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
        """Each target's classes, in order."""
        return {
            target: in_order(self._met[target].values(), known)
            for target, known in self._known.items()
        }

    def batches(self, attributes: Iterable[str]) -> Iterator[LabeledPosts]:
        """Yield the counted posts, with their time and these attributes."""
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
            dated = np.array([moment is not None for moment in times])
            inside = np.array([bool(moment) and self.selection.holds(moment) for moment in times])
            counts.undated += int((kept & ~dated).sum())
            counts.outside += int((kept & dated & ~inside).sum())
            kept &= inside
        counts.counted += int(kept.sum())
        return LabeledPosts(table.posts, keys, labels, confidence).where(kept)

    def _firsts(self, table: PostTable, keys: np.ndarray, anonymous: np.ndarray) -> np.ndarray:
        """Return which records are no duplicate of an earlier one."""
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
        """Return a cell's class, or "" for a skipped post. Spelling makes no new class."""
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
    """Return each record's key, and whether it has nothing but its place in the file to go by.

    Without an author or a time of day, the same words may well be two people's.
    """
    marks: list[Any] = table.posts.ids
    anonymous = np.zeros(len(table), bool)
    if None in marks:
        marks = marks.copy()
        for row, (author, moment) in enumerate(zip(table.posts.authors, times, strict=True)):
            if marks[row] is None:
                anonymous[row] = author is None and not isinstance(moment, datetime)
                marks[row] = f"\0{position + row}" if anonymous[row] else f"{author}\0{moment}"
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
