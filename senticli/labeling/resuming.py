"""Where a run starts: at a checkpoint, at the end of a finished output, or afresh."""

from collections.abc import Callable, Iterable
from typing import Any

from senticli.errors import SenticliError
from senticli.exports.export import Export
from senticli.labeling.checkpoint import Checkpoint
from senticli.labeling.jobs import Job
from senticli.labeling.labeler import Labeler
from senticli.labeling.meta import read_meta, stamp
from senticli.labeling.spool import Spool

Exports = Callable[[], Iterable[Export]]

_INPUT = "input"


def input_stamps(job: Job) -> list[list[int] | None]:
    return [stamp(path) for path in job.inputs]


def settings_of(job: Job, labeler: Labeler) -> dict[str, Any]:
    return labeler.settings | {"layout of the output": [job.delimiter, job.merged]}


def finished(job: Job) -> tuple[Checkpoint, dict[str, Any]] | None:
    """The checkpoint and meta of an output that is still as senticli wrote it."""
    meta = read_meta(job.output) or {}
    update = meta.get("update")
    if not (isinstance(update, dict) and job.output.is_file()):
        return None
    checkpoint = Checkpoint.from_json(update.get("checkpoint"))
    is_intact = update.get("size") == job.output.stat().st_size
    return (checkpoint, meta) if checkpoint and is_intact else None


def is_current(job: Job, labeler: Labeler) -> bool:
    """Whether the output is what this run would write."""
    if not (found := finished(job)):
        return False
    checkpoint, meta = found
    stamps = input_stamps(job)
    is_same = all(stamps) and stamps == meta["update"]["inputs"]
    return is_same and not _changed_setting(checkpoint, job, labeler)


def exists(job: Job) -> SenticliError:
    return SenticliError(
        f"{job.output} exists already.\n"
        "Pass --force to replace it, or --update to add what the input has gained."
    )


def begin(job: Job, exports: Exports, labeler: Labeler, spool: Spool) -> Checkpoint:
    """Open the spool where the work can go on, and say where that is."""
    options, note, older = labeler.options, labeler.listener.note, stamp(job.output)
    cause = None
    if saved := spool.saved():
        cause = _change(saved, job, exports, labeler) or (None if spool.holds(saved) else "spool")
        if options.strict and saved.tally.rejected:
            cause = "options"  # or the lines that were set aside would go unnoticed
        if not cause and (options.force or older in (None, saved.replaces)):
            saved.replaces = older
            spool.open(saved)
            note(f"Resuming {job.output} after {saved.tally.records:,} records.")
            return saved
    fresh = Checkpoint(settings_of(job, labeler), replaces=older)
    if older and options.update and (found := finished(job)):
        checkpoint, meta = found
        if not (cause := _change(checkpoint, job, exports, labeler)):
            checkpoint.replaces, checkpoint.keep_older = older, False
            spool.open_with_output(checkpoint, meta["update"]["columns"])
            return checkpoint
        # The older output may be the only copy of posts that the input no longer has.
        fresh.keep_older = not options.force and not _only_grew(checkpoint, job, exports())
    elif older and options.update and not options.force:
        raise SenticliError(
            f"{job.output} was changed since senticli wrote it, or has lost its .meta.json, so it "
            "can't be updated.\nPass --force to replace it, or choose another -o."
        )
    elif (
        older and not options.force and not (saved and saved.replaces == older and cause == "spool")
    ):
        raise exists(job)
    if cause:
        what = "saved work is damaged" if cause == "spool" else f"{cause} changed"
        note(f"Starting afresh: the {what} since the last run.")
    spool.open(fresh)
    return fresh


def _changed_setting(checkpoint: Checkpoint, job: Job, labeler: Labeler) -> str | None:
    for name, value in settings_of(job, labeler).items():
        if value != checkpoint.settings.get(name) or value == -1:  # a table that can't be checked
            return name
    return None


def _change(checkpoint: Checkpoint, job: Job, exports: Exports, labeler: Labeler) -> str | None:
    """What stands in the way of going on from the checkpoint."""
    if setting := _changed_setting(checkpoint, job, labeler):
        return setting
    marks = dict(checkpoint.marks)
    for export in exports():
        if mark := marks.pop(job.key(export), None):
            if mark.columns != labeler.columns_checksum(export):
                return _INPUT
            if not export.unchanged(mark.position):
                return _INPUT
            if not mark.complete and next(export.blocks(mark.position), None):
                return _INPUT  # a record that is in the output as a half has gained its rest
        if not marks:
            return None
    return _INPUT if marks else None


def _only_grew(checkpoint: Checkpoint, job: Job, exports: Iterable[Export]) -> bool:
    marks = checkpoint.marks
    kept = (e for e in exports if job.key(e) in marks and e.unchanged(marks[job.key(e)].position))
    return bool(marks) and sum(1 for _ in kept) == len(marks)
