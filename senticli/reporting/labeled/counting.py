"""The one pass over labeled files, which picks and counts posts. For `report` and `sample`."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import compress, groupby
from operator import itemgetter
from zlib import crc32

import numpy as np

from senticli.datasets import MOST_CLASSES, find_class, fold_class, in_order
from senticli.errors import SenticliError
from senticli.exports import Export, Notes, file_notes, table_tasks, table_workers
from senticli.model import UNANSWERED
from senticli.posts import ATTRIBUTES
from senticli.progress import Listener
from senticli.reporting.labeled.blocks import ReadBlock, Request, read_block
from senticli.reporting.labeled.duplicates import OWN_FIELDS, Duplicates
from senticli.reporting.labeled.files import LabeledFiles
from senticli.reporting.labeled.posts import Derivation, LabeledPosts
from senticli.reporting.labeled.selection import Selection
from senticli.workers import Task

_OTHER_LANGUAGE = "other language"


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

    def __init__(
        self, labeled: LabeledFiles, selection: Selection, workers: int | None, listener: Listener
    ) -> None:
        self.labeled, self.selection = labeled, selection
        self._workers, self._listener = workers, listener
        for name in set(selection.dedupe or ()) - {*OWN_FIELDS, *ATTRIBUTES}:
            labeled.column(name, ["auto", "none", *OWN_FIELDS])
        self.counts = Counts(rejected=labeled.rejected)
        self.notes: list[str] = []
        #: In any period, with any words. `worded` also has the posts in other languages.
        self.eligible, self.worded = Population(), Population()
        self.labels_digest = 0
        self._known = {target: labeled.known_classes(target) for target in labeled.targets}
        self._met: dict[str, dict[str, str]] = {target: {} for target in labeled.targets}

    @property
    def targets(self) -> dict[str, list[str]]:
        """Each target's classes, in order."""
        return {
            target: in_order(self._met[target].values(), known)
            for target, known in self._known.items()
        }

    def distinct_posts(
        self, attributes: Iterable[str], derivations: Sequence[Derivation], for_sheet: bool
    ) -> Generator[DistinctPosts]:
        """Yield every post that is no duplicate, with its time and these attributes.

        The workers also make the columns that will be derived from the posts. Close it to end them.
        The keys and the digests are those that sheets store only if they are `for_sheet`.
        """
        compared = [name for name in self.selection.dedupe or () if name not in OWN_FIELDS]
        wanted = list(dict.fromkeys(["time", *attributes, *compared]))
        request = Request(self.selection, derivations, for_sheet)
        notes, duplicates = Notes(), Duplicates()
        tasks = (task for export in self.labeled.exports() for task in self._tasks(export, wanted))
        with table_workers(request, self._workers) as workers:
            for export, results in groupby(workers.map(tasks), itemgetter(0)):
                notes.add(file_notes(export))
                blocks = map(itemgetter(1), results)
                yield from self._read(export, blocks, request, duplicates, notes)
        self.counts.rejected += notes.counts["rejects"]
        self.counts.unidentified = duplicates.unidentified
        self.notes = [*dict.fromkeys(self.labeled.notes), *notes.lines()]
        self.notes += [f"{name} was edited after it was labeled." for name in self.counts.edited]
        if not self.counts.counted:
            raise SenticliError(_nothing_left(self.counts, bool(self._known)))

    def _tasks(self, export: Export, attributes: list[str]) -> Iterator[Task]:
        fields = self.labeled.fields(export)
        if set(fields.labels) != set(self._known):
            raise SenticliError(
                f"{export.name} has labels for {', '.join(fields.labels)}, but the first file "
                f"has {', '.join(self._known)}.\nLabel all files with one model."
            )
        columns = [*fields.labels.values(), *fields.confidence.values(), fields.skipped]
        return table_tasks(export, attributes, columns, partial(read_block, fields))

    def _read(
        self,
        export: Export,
        blocks: Iterable[ReadBlock],
        request: Request,
        duplicates: Duplicates,
        notes: Notes,
    ) -> Iterator[DistinctPosts]:
        """Go through one file's blocks, in order."""
        position = 0
        classes: dict[str, Counter[str]] = {target: Counter() for target in self._known}
        for block in blocks:
            keys, first = duplicates.identify(block.identities, block.batch.packed, position)
            if export.path in self.labeled.repeats:
                first[:] = False
            if len(keys):
                batch = self._completed(block, keys, request)
                for target, labels in batch.labels.items():
                    classes[target].update(labels.counts())
                yield self._counted(batch, first, block)
            self._listener.progress(f"Read {self.counts.read:,} records", 0, None)
            position += len(keys)
            notes.add(block.notes)
        if self.labeled.is_edited(export, position, classes):
            self.counts.edited.append(export.path.name if export.path else export.name)

    def _completed(self, block: ReadBlock, keys: np.ndarray, request: Request) -> LabeledPosts:
        """Return a block's posts with their keys and classes. Targets get the usual order."""
        read = block.batch
        return LabeledPosts(
            read.packed,
            keys,
            {name: read.labels[name].mapped(partial(self._class, name)) for name in self._known},
            {name: read.confidence[name] for name in self._known},
            dict(zip(request.derivations, block.derived, strict=False)),
        )

    def _counted(self, batch: LabeledPosts, first: np.ndarray, block: ReadBlock) -> DistinctPosts:
        counts, reasons = self.counts, block.reasons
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
        for target, labels in batch.labels.items():
            checksums = labels.spread(crc32(one.encode(errors="replace")) for one in labels.levels)
            marks = np.nan_to_num(batch.confidence[target] * 10_000).round() + checksums
            marked = batch.keys * marks.astype(np.uint64)
            self.labels_digest = _added(self.labels_digest, marked[judged])

        selected = eligible & block.in_period & block.matches
        counts.undated += int((judged & ~block.in_period & ~block.dated).sum())
        counts.outside += int((judged & ~block.in_period & block.dated).sum())
        counts.unmatched += int((judged & block.in_period & ~selected).sum())
        counts.unanswered += int((refused & selected).sum())
        counts.counted += int((judged & selected).sum())
        masks = eligible[first], selected[first], (judged & selected)[first]
        return DistinctPosts(batch.where(first), *masks)

    def _class(self, target: str, name: str) -> str:
        """Return the class that a label names, or "" for none. Spelling makes no new class."""
        met = self._met[target]
        if name and fold_class(name) not in met:
            if len(met) >= MOST_CLASSES:
                raise SenticliError(f"The labels of {target} have over {MOST_CLASSES} classes.")
            met[fold_class(name)] = find_class(name, self._known[target]) or name
        return name and met[fold_class(name)]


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
