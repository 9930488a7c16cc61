"""Which posts count: by period and words, and without duplicates. For `report` and `sample`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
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
from senticli.exports import Export, Notes, PostTable, iter_tables
from senticli.model import SKIP_REASONS, UNANSWERED
from senticli.options import Names, split_names
from senticli.posts import ATTRIBUTES
from senticli.progress import Listener
from senticli.reporting.duplicates import OWN_FIELDS, Duplicates
from senticli.reporting.labeled_files import LabeledFiles, PredictionColumns
from senticli.reporting.labeled_posts import LabeledPosts
from senticli.text import clean_block

Moment = str | date | None

NO_LABEL = "no label"

_OTHER_LANGUAGE = "other language"


@dataclass(frozen=True)
class Selection:
    """The period and the words of a report or a sample, and its rule for duplicates."""

    since: datetime | None = None  # both ends are inside
    until: datetime | None = None
    dedupe: tuple[str, ...] | None = None  # the fields that duplicates share; None: the usual
    match: tuple[str, ...] = ()  # a post must have one of these words,
    exclude: tuple[str, ...] = ()  # and none of these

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

    def in_period(self, times: Sequence[date | None]) -> np.ndarray:
        """Return which times lie in the period. Without a period, all do."""
        if not self.has_window:
            return np.ones(len(times), bool)
        return np.array([moment is not None and self.holds(moment) for moment in times], bool)

    def matches(self, texts: Sequence[str]) -> np.ndarray:
        """Return which texts have a word of `match`, if there are any, and none of `exclude`."""
        kept = _have_any(texts, self.match) if self.match else np.ones(len(texts), bool)
        return kept & ~_have_any(texts, self.exclude) if self.exclude else kept

    def covers(self, other: "Selection") -> bool:
        """Return whether this selects every post that the other does."""
        return all(
            [
                not self.since or (other.since and other.since >= self.since),
                not self.until or (other.until and other.until <= self.until),
                not self.match or (other.match and _have_any(other.match, self.match).all()),
                not self.exclude
                or (other.exclude and _have_any(self.exclude, other.exclude).all()),
            ]
        )


def _have_any(texts: Sequence[str], words: Sequence[str]) -> np.ndarray:
    pattern = re.compile("|".join(map(re.escape, words)), re.IGNORECASE)
    return np.array([pattern.search(text) is not None for text in texts], bool)


def select(
    since: Moment,
    until: Moment,
    dedupe: str,
    zone: tzinfo,
    match: Names | None = None,
    exclude: Names | None = None,
) -> Selection:
    """Return the selection that the options of these names ask for."""
    first, last = _end("--since", since, time.min, zone), _end("--until", until, time.max, zone)
    if first and last and first > last:
        raise UsageError(f"--since {since} is later than --until {until}.")
    fields = tuple(split_names(dedupe))
    if not fields:
        raise UsageError("--dedupe takes auto, none, or fields such as author,text.")
    named: dict[tuple[str, ...], tuple[()] | None] = {("auto",): None, ("none",): ()}
    words = _words("--match", match), _words("--exclude", exclude)
    return Selection(first, last, named.get(fields, fields), *words)


def _words(option: str, given: Names | None) -> tuple[str, ...]:
    words = tuple(split_names(given))
    if isinstance(given, str) and not words:
        raise UsageError(f"{option} takes words with commas between them, such as 涨价,退款.")
    return words


def _end(option: str, given: Moment, clock: time, zone: tzinfo) -> datetime | None:
    if given is None:
        return None
    moment = typed_time(option, given, zone)
    return moment if isinstance(moment, datetime) else datetime.combine(moment, clock, zone)


@dataclass
class Counts:
    """What became of the records.

    Duplicates, skipped, outside, undated, unmatched and counted add up to read.
    """

    read: int = 0
    duplicates: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    outside: int = 0  # of the period
    undated: int = 0  # when a period was asked for
    counted: int = 0
    unidentified: int = 0  # records that can't be recognized as duplicates
    rejected: int = 0  # lines that were no record
    unmatched: int = 0  # left out by --match or --exclude
    unanswered: int = 0  # of the skipped, those that would count had the model not refused them
    edited: list[str] = field(default_factory=list)  # files that aren't as `label` wrote them


@dataclass
class DistinctPosts:
    """A block's posts without its duplicates, and which of them count."""

    batch: LabeledPosts  # a skipped post has the label ""
    eligible: np.ndarray  # labeled or refused; in an export without labels, all that have words
    selected: np.ndarray  # eligible, and in the period and with the words that were asked for
    counted: np.ndarray  # selected, and not refused


@dataclass
class Population:
    """Identifies a set of posts, in any order."""

    size: int = 0
    digest: int = 0

    def add(self, keys: np.ndarray) -> None:
        """Add posts by their keys."""
        self.size += len(keys)
        self.digest = _added(self.digest, keys)


class PostCounter:
    """Picks and counts the posts that count. Its figures are whole once all were read."""

    def __init__(self, labeled: LabeledFiles, selection: Selection, listener: Listener) -> None:
        self.labeled, self.selection, self._listener = labeled, selection, listener
        for name in set(selection.dedupe or ()) - {*OWN_FIELDS, *ATTRIBUTES}:
            labeled.column(name, ["auto", "none", *OWN_FIELDS])
        self.counts = Counts(rejected=labeled.rejected)
        self.notes: list[str] = []
        #: In any period, with any words. `worded` also has the posts in other languages.
        self.eligible, self.worded = Population(), Population()
        self.labels_digest = 0
        self._duplicates = Duplicates(selection.dedupe)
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

    def batches(
        self, attributes: Iterable[str], watch: Callable[[DistinctPosts], None] | None = None
    ) -> Iterator[LabeledPosts]:
        """Yield the counted posts, with their time and these attributes. `watch` sees all posts."""
        for distinct in self.distinct_posts(attributes):
            if watch:
                watch(distinct)
            if distinct.counted.any():
                yield distinct.batch.where(distinct.counted)

    def distinct_posts(self, attributes: Iterable[str]) -> Iterator[DistinctPosts]:
        """Yield every post that is no duplicate, with its time and these attributes."""
        compared = [name for name in self.selection.dedupe or () if name not in OWN_FIELDS]
        wanted = list(dict.fromkeys(["time", *attributes, *compared]))
        notes = Notes()
        for export in self.labeled.exports():
            yield from self._read(export, wanted, notes)
        self.counts.rejected += notes.counts["rejects"]
        self.counts.unidentified = self._duplicates.unidentified
        self.notes = [*dict.fromkeys(self.labeled.notes), *notes.lines()]
        self.notes += [f"{name} was edited after it was labeled." for name in self.counts.edited]
        if not self.counts.counted:
            raise SenticliError(_nothing_left(self.counts, bool(self._known)))

    def _read(self, export: Export, wanted: list[str], notes: Notes) -> Iterator[DistinctPosts]:
        fields, position = self.labeled.fields(export), 0
        if set(fields.labels) != set(self._known):
            raise SenticliError(
                f"{export.name} has labels for {', '.join(fields.labels)}, but the first file "
                f"has {', '.join(self._known)}.\nLabel all files with one model."
            )
        columns = [*fields.labels.values(), *fields.confidence.values(), fields.skipped]
        classes: dict[str, Counter[str]] = {target: Counter() for target in self._known}
        for table in iter_tables(export, None, wanted, columns):
            if table:
                batch, first = self._identified(table, fields, position)
                if export.path in self.labeled.repeats:
                    first[:] = False
                for target, labels in batch.labels.items():
                    classes[target].update(labels)
                yield self._counted(batch, first, self._skip_reasons(table, batch, fields))
            self._listener.progress(f"Read {self.counts.read:,} records", 0, None)
            position += len(table)
            notes.add(table.notes)
        if self.labeled.is_edited(export, position, classes):
            self.counts.edited.append(export.path.name if export.path else export.name)

    def _identified(
        self, table: PostTable, fields: PredictionColumns, position: int
    ) -> tuple[LabeledPosts, np.ndarray]:
        """Return a table's records with keys and labels, and which of them are no duplicates."""
        absent = [None] * len(table)
        table.posts.texts = list(map(unguard_formula, table.posts.texts))
        keys, first = self._duplicates.identify(table.posts, position)
        labels, confidence = {}, {}
        for target in self._known:
            labels[target] = self._classes[target](table.columns.get(fields.labels[target], absent))
            cells = table.columns.get(fields.confidence[target], absent)
            confidence[target] = _confidences(cells)
        return LabeledPosts(table.posts, keys, labels, confidence), first

    def _skip_reasons(
        self, table: PostTable, batch: LabeledPosts, fields: PredictionColumns
    ) -> dict[int, str]:
        """Return why each post without a label has none, or else why no model could give one."""
        if not self._known:
            codes = clean_block(batch.posts.texts).unreadable(chinese=False).tolist()
            return {row: str(SKIP_REASONS[code]) for row, code in enumerate(codes) if code}
        cells = table.columns.get(fields.skipped, [None] * len(table))
        judged = np.fromiter(map(all, zip(*batch.labels.values(), strict=True)), bool)
        return {
            row: cells[row] if cells[row] and cells[row] in SKIP_REASONS else NO_LABEL
            for row in np.flatnonzero(~judged).tolist()
        }

    def _counted(
        self, batch: LabeledPosts, first: np.ndarray, reasons: dict[int, str]
    ) -> DistinctPosts:
        counts = self.counts
        counts.read += len(batch)
        counts.duplicates += int((~first).sum())
        counts.skipped.update(compress(reasons.values(), first[list(reasons)]))

        judged, refused, foreign = first.copy(), np.zeros_like(first), np.zeros_like(first)
        for row, reason in reasons.items():
            judged[row] = False
            refused[row] = first[row] and reason in UNANSWERED
            foreign[row] = first[row] and reason == _OTHER_LANGUAGE
        eligible = judged | refused
        self.eligible.add(batch.keys[eligible])
        self.worded.add(batch.keys[eligible | foreign])
        for target, values in batch.confidence.items():
            marks = np.nan_to_num(values * 10_000).round() + _CHECKSUM(batch.labels[target])
            marked = batch.keys * marks.astype(np.uint64)
            self.labels_digest = _added(self.labels_digest, marked[judged])

        times = batch.posts.attribute("time")
        in_period = self.selection.in_period(times)
        selected = eligible & in_period & self.selection.matches(batch.posts.texts)
        left_out = list(compress(times, judged & ~in_period)) if self.selection.has_window else []
        counts.undated += left_out.count(None)
        counts.outside += len(left_out) - left_out.count(None)
        counts.unmatched += int((judged & in_period & ~selected).sum())
        counts.unanswered += int((refused & selected).sum())
        counts.counted += int((judged & selected).sum())
        masks = eligible[first], selected[first], (judged & selected)[first]
        return DistinctPosts(batch.where(first), *masks)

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


def _confidences(cells: list[Any]) -> np.ndarray:
    """Return cells as numbers from 0 to 1, with NaN for any other."""
    try:
        numbers = np.fromiter(cells, float)
    except (ValueError, TypeError, OverflowError):  # blanks in a table, or decimal commas
        numbers = np.array(_NUMBER(cells))
    return np.where((numbers >= 0) & (numbers <= 1), numbers, np.nan)


def _number(cell: Any) -> float:
    try:
        return float(str(cell).replace(",", "."))
    except ValueError:
        return np.nan


_NUMBER = Memo(_number)
_CHECKSUM = Memo(lambda name: crc32(name.encode(errors="replace")))


def _added(digest: int, keys: np.ndarray) -> int:
    return (digest + int(keys.sum())) % 2**64


def _nothing_left(counts: Counts, has_labels: bool) -> str:
    if counts.unmatched:
        return f"--match and --exclude leave none of the {counts.unmatched:,} posts. Change them."
    if counts.outside or counts.undated:
        return (
            f"No post lies in that period: {counts.outside:,} are outside it and "
            f"{counts.undated:,} have no time. Change --since or --until."
        )
    if not has_labels:
        return f"None of the {counts.read:,} records has words. Check --text-column."
    return f"None of the {counts.read:,} records has a label: the model skipped them all."
