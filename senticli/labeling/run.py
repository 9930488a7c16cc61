"""One job from start to end: to a file that appears when it is whole, or to standard output."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from senticli import __version__
from senticli.errors import SenticliError
from senticli.exports import Export, filled_attributes
from senticli.files import check_writable
from senticli.formats import OutputBlock, Reject, Titles, UnfitError, too_large, writer_for
from senticli.labeling import resuming
from senticli.labeling.jobs import STANDARD_OUTPUT, Job, rejects_path
from senticli.labeling.labeler import BlockOrigin, Labeler
from senticli.labeling.meta import read_meta, stamp
from senticli.labeling.pipeline import LabeledBlock
from senticli.labeling.spool import Checkpoint, Spool
from senticli.labeling.summary import LabelCounts, Summary
from senticli.posts import ATTRIBUTES

_SLOW_SHEET = 300_000  # records


class LabelingRun:
    """Labels one job. Call it to do the work and get its summary."""

    def __init__(self, job: Job, exports: resuming.Exports, labeler: Labeler) -> None:
        self._job, self._exports, self._labeler = job, exports, labeler
        self._writer = writer_for(job.format, job.delimiter, job.packed)
        self._stamps = resuming.input_stamps(job)
        self._summary = Summary(job.output, labeler.model)
        self._added = dict.fromkeys(labeler.fields)  # the output's last columns
        self._titles: Titles = {}
        self._first_reject = ""

    def __call__(self, is_last: bool = True) -> Summary:
        if self._job.output == STANDARD_OUTPUT:
            self._to_pipe()
        else:
            self._to_file(is_last)
        if self._summary.counts.rejected:
            self._summary.rejects = rejects_path(self._job)
        return self._summary

    def _to_pipe(self) -> None:
        rejects, counts = rejects_path(self._job), self._summary.counts

        def parts() -> Iterator[OutputBlock]:
            for origin, labeled in self._labeler.label(self._opened(), self._job, self._writer):
                if labeled.rejects:
                    with rejects.open("ab" if counts.rejected else "wb") as file:
                        file.write(self._set_aside(origin, labeled.rejects))
                self._count(origin, labeled, counts)
                yield labeled.part

        rest = parts()
        first = list(islice(rest, 1))
        header = self._header(first[0].columns if first else [])
        self._writer.assemble(lambda: chain(first, rest), header, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        self._refuse_mostly_rejects(counts)

    def _to_file(self, is_last: bool) -> None:
        job, labeler = self._job, self._labeler
        with Spool(job, self._writer) as spool:
            was_published = spool.finish_publishing()
            if (was_published or labeler.options.update) and resuming.is_current(job, labeler):
                self._summary = summary_of(job, labeler)
                return
            check_writable(job.output)
            checkpoint = resuming.start_or_resume(job, self._exports, labeler, spool)
            try:
                self._refuse_too_many()
                settled = self._fill(spool, checkpoint)
                if is_last:  # so that nothing is left to do once the output has its name
                    labeler.workers.close()
                self._publish(spool, checkpoint, settled)
            except BaseException as error:
                if isinstance(error, UnfitError) or not checkpoint.marks:
                    spool.discard()
                elif isinstance(error, OSError):
                    raise SenticliError(
                        f"{error.filename or job.output}: {error.strerror}.\n"
                        "Once that is mended, run the same command again to resume."
                    ) from error
                raise

    def _fill(self, spool: Spool, checkpoint: Checkpoint) -> Checkpoint:
        """Label all blocks. What it returns stops before a last record that may be unfinished."""
        self._summary.counts = checkpoint.tally
        blocks = self._labeler.label(
            self._opened(), self._job, self._writer, dict(checkpoint.marks)
        )
        settled = checkpoint.copy()
        try:
            for origin, labeled in blocks:
                spool.add(labeled.part, self._set_aside(origin, labeled.rejects), checkpoint)
                checkpoint.marks[origin.key] = origin.mark
                self._count(origin, labeled, checkpoint.tally)
                if origin.mark.complete:
                    settled = checkpoint.copy()
                if spool.due:
                    spool.save(settled)
        except BaseException:
            with suppress(OSError):
                spool.save(settled)
            raise
        spool.save(settled)
        return settled

    def _publish(self, spool: Spool, checkpoint: Checkpoint, settled: Checkpoint) -> None:
        job, labeler = self._job, self._labeler
        self._refuse_mostly_rejects(checkpoint.tally)
        header = self._header(checkpoint.columns)
        if job.format == "xlsx" and checkpoint.tally.records > _SLOW_SHEET:
            labeler.listener.note("All is labeled. Writing the workbook takes a while longer.")
        size = spool.assemble(header, self._writer)
        if stamp(job.output) not in (None, checkpoint.replaces) and not labeler.options.force:
            raise resuming.exists_error(job)
        if checkpoint.keep_older and job.output.exists():
            labeler.listener.note(f"The older output is kept as {spool.keep_older()}.")
        settled.replaces = None
        settled.tails = {
            key: mark.position
            for key, mark in checkpoint.marks.items()
            if mark != settled.marks.get(key)
        }
        update = {"size": size, "inputs": self._stamps, "columns": list(header)}
        spool.publish(self._meta() | {"update": update | {"checkpoint": settled.to_json()}})

    def _opened(self) -> Iterator[Export]:
        for export in self._exports():
            self._summary.columns |= {
                field: column
                for field, column in export.mapping.items()
                if field not in self._summary.columns
            }
            if export.mapping.keys() & set(ATTRIBUTES) - self._summary.filled:
                self._summary.filled |= filled_attributes(export)
            if self._job.merged:
                self._added = {self._labeler.source_field(export): None} | self._added
            else:
                self._writer = self._writer.for_source(export.reader)
                if header := export.reader.header:
                    self._titles = dict(
                        zip(header.columns, header.cells or header.columns, strict=True)
                    )
            yield export

    def _header(self, columns: Iterable[str]) -> Titles:
        own = (name for name in chain(self._titles, columns) if name not in self._added)
        return {name: self._titles.get(name, name) for name in chain(own, self._added)}

    def _count(self, origin: BlockOrigin, labeled: LabeledBlock, counts: LabelCounts) -> None:
        counts.add(labeled.counts)
        self._summary.new += labeled.counts.records
        self._check_count(counts.records)
        self._labeler.report_progress(origin, counts.records)

    def _set_aside(self, origin: BlockOrigin, rejects: list[Reject]) -> bytes:
        """Return rejects as lines of the rejects file: number, cause and bytes."""
        where = f"{origin.key}, " if self._job.merged else ""
        if rejects and not self._first_reject:
            self._first_reject = f"{origin.name}, line {rejects[0].line:,}: {rejects[0].cause}"
        return b"".join(
            f"{where}line {line}\t{cause}\t".encode(errors="replace") + data + b"\n"
            for line, cause, data in rejects
        )

    def _refuse_mostly_rejects(self, counts: LabelCounts) -> None:
        if counts.rejected > counts.records:
            raise UnfitError(
                f"Most lines are no records: {counts.rejected:,} of "
                f"{counts.rejected + counts.records:,}. Check the file and its --encoding.\n"
                f"{self._first_reject}".strip()
            )

    def _check_count(self, records: int) -> None:
        if (most := self._writer.most_records) and records > most:
            raise too_large(f"more than {most:,} records")

    def _refuse_too_many(self) -> None:
        """Count the records first where the format has a limit: that is quick."""
        if (most := self._writer.most_records) and all(self._stamps):
            records = 0
            for export in self._exports():
                if not self._job.merged and 0 < (export.reader.size or 0) <= most:
                    return
                for block in export.blocks():
                    records += len(export.parser.decoder(block, ()))
                    self._check_count(records)

    def _meta(self) -> dict[str, Any]:
        labeler, model = self._labeler, self._labeler.model
        path = {} if model.is_named else {"path": str(model.folder)}
        facts = {key: getattr(model, key) for key in ("fingerprint", "targets", "attributes")}
        if model.codebook:
            facts["codebook"] = model.codebook.rows()
        return {
            "senticli": __version__,
            "model": {"name": model.name, **path, **facts},
            "prefix": labeler.options.prefix,
            "inputs": [str(path) for path in self._job.inputs],
            "columns": self._summary.columns,
            "options": labeler.read_options,
            **self._users_from_output(),
            "counts": self._summary.counts.to_json(),
        }

    def _users_from_output(self) -> dict[str, str]:
        """Return the way to the users table, which still holds when the project is moved."""
        if users := self._labeler.read_options["users"]:
            with suppress(ValueError):  # on Windows, none leads to another drive
                way = os.path.relpath(users, self._job.output.resolve().parent)
                return {"users_from_output": Path(way).as_posix()}
        return {}


def summary_of(job: Job, labeler: Labeler) -> Summary:
    """Return the summary of an output that needs no work."""
    meta = read_meta(job.output) or {}
    counts = LabelCounts.from_json(meta["counts"])
    rejects = rejects_path(job) if counts.rejected else None
    return Summary(job.output, labeler.model, counts, 0, rejects, meta["columns"])
