"""`report --data`: a row for each counted post, for Stata or R."""

import csv
from collections.abc import Sequence
from datetime import datetime
from typing import IO, Any

import numpy as np

from senticli.cells import guard_formula
from senticli.fields import CONFIDENCE, PREFIX
from senticli.posts import ATTRIBUTES
from senticli.reporting.findings import Analysis, Findings
from senticli.reporting.labeled.factors import Numbering
from senticli.reporting.labeled.groupings import GROUPINGS, Grouping
from senticli.reporting.labeled.posts import LabeledPosts
from senticli.reporting.wording import Wording

#: These are written as the page shows them, because their cells may hold names.
_AS_SHOWN = ("location", "province", "place", "device")


class DataFile(Analysis):
    """Writes the posts as they are counted, without their texts and ids. It has no section."""

    def __init__(self, file: IO[str], by: Sequence[Grouping]) -> None:
        self._writer, self._started = csv.writer(file, lineterminator="\n"), False
        own = [grouping for grouping in by if grouping not in GROUPINGS.values()]
        self._groupings = [*(GROUPINGS[name] for name in _AS_SHOWN), *own]
        self.attributes = [*ATTRIBUTES, *(grouping.name for grouping in own)]
        self._authors, self._threads = Numbering(first=1), Numbering(first=1)

    def add(self, batch: LabeledPosts) -> None:
        """Write a batch."""
        posts = batch.posts
        columns: dict[str, Sequence[Any]] = {
            "author": _numbered(posts.authors, self._authors),
            "thread": _numbered(posts.threads, self._threads),
            "time": list(map(_plain_time, posts.attribute("time"))),
        }
        for target, labels in batch.labels.items():
            confidence = batch.confidence[target]
            columns[PREFIX + target] = labels.mapped(guard_formula).values()
            columns[PREFIX + target + CONFIDENCE] = np.where(np.isnan(confidence), None, confidence)
        for name in ATTRIBUTES:
            columns.setdefault(name, posts.attribute(name))
        for grouping in self._groupings:
            columns[grouping.name] = grouping.of(posts).mapped(_guarded).values()
        if not self._started:
            self._writer.writerow(map(guard_formula, columns))
            self._started = True
        self._writer.writerows(zip(*columns.values(), strict=True))

    def finish(self, findings: Findings) -> None:
        """Free the numberings for the analyses that come after."""
        self._authors.clear()
        self._threads.clear()

    def section(self, findings: Findings, say: Wording) -> None:
        """Add nothing to the page."""


def _numbered(names: list[str | None], numbering: Numbering) -> list[int | None]:
    return [None if name is None else numbering[name] for name in names]


def _plain_time(moment: Any) -> Any:
    """Return a local time without its zone, which Stata can't read."""
    return moment.isoformat(" ", "seconds")[:19] if isinstance(moment, datetime) else moment


def _guarded(cell: str | None) -> str | None:
    return cell and guard_formula(cell)
