"""Where a run starts: at a checkpoint, at the end of a finished output, or afresh."""

from collections.abc import Callable, Iterable
from typing import Any

from senticli.errors import SenticliError
from senticli.exports import Export
from senticli.labeling.jobs import Job
from senticli.labeling.labeler import Labeler
from senticli.labeling.meta import read_meta, stamp
from senticli.labeling.spool import Checkpoint, Spool

Exports = Callable[[], Iterable[Export]]


def input_stamps(job: Job) -> list[list[int] | None]:
    """Return the stamp of each input, or None for a pipe."""
    return [stamp(path) for path in job.inputs]


def settings_of(job: Job, labeler: Labeler) -> dict[str, Any]:
    """Return the settings whose change invalidates this job's checkpoint."""
    return labeler.settings | {"layout of the output": [job.delimiter, job.merged]}


def read_finished(job: Job) -> tuple[Checkpoint, dict[str, Any]] | None:
    """Return the checkpoint and meta of an output that is still as senticli wrote it."""
    meta = read_meta(job.output) or {}
    update = meta.get("update")
    if not (isinstance(update, dict) and job.output.is_file()):
        return None
    checkpoint = Checkpoint.from_json(update.get("checkpoint"))
    is_intact = update.get("size") == job.output.stat().st_size
    return (checkpoint, meta) if checkpoint and is_intact else None


def is_current(job: Job, labeler: Labeler) -> bool:
    """Return whether the output is what this run would write."""
    if not (found := read_finished(job)):
        return False
    checkpoint, meta = found
    stamps = input_stamps(job)
    is_same = all(stamps) and stamps == meta["update"]["inputs"]
    return is_same and not _changed_setting(checkpoint, job, labeler)


def exists_error(job: Job) -> SenticliError:
    """Return the error for an output that must not be replaced."""
    return SenticliError(
        f"{job.output} exists already.\n"
        "Pass --force to replace it, or --update to add what the input has gained."
    )


def _other_model(job: Job, before: str, now: str) -> SenticliError:
    other = f"other weights of '{now}'" if before == now else f"'{before}', not by '{now}'"
    return SenticliError(
        f"{job.output} was labeled by {other}, and --update would change its labels.\n"
        "Pass --force to label all of it anew, or choose another -o."
    )


def start_or_resume(job: Job, exports: Exports, labeler: Labeler, spool: Spool) -> Checkpoint:
    """Open the spool where the work can go on, and say where that is."""
    options, note, older = labeler.options, labeler.listener.note, stamp(job.output)
    fresh, obstacle = Checkpoint(settings_of(job, labeler), replaces=older), None
    may_replace = options.force or older is None

    if saved := spool.saved():
        if not (obstacle := _obstacle(saved, job, exports, labeler)):
            may_replace |= older == saved.replaces  # the interrupted run had that settled
            fresh.keep_older = saved.keep_older
            obstacle = None if spool.holds(saved) else "the saved work is damaged"
        if may_replace and not obstacle:
            saved.replaces = older
            spool.open(saved)
            note(f"Resuming {job.output} after {saved.tally.records:,} records.")
            return saved

    if options.update and (found := read_finished(job)):
        checkpoint, meta = found
        if meta["model"]["fingerprint"] != labeler.model.fingerprint and not options.force:
            raise _other_model(job, meta["model"]["name"], labeler.model.name)
        if not (obstacle := _obstacle(checkpoint, job, exports, labeler)):
            checkpoint.replaces, checkpoint.keep_older, checkpoint.tails = older, False, {}
            spool.open_with_output(checkpoint, meta["update"]["columns"])
            return checkpoint
        # The older output may be the only copy of posts that the input no longer has.
        fresh.keep_older = not options.force and not _only_grew(checkpoint, job, exports)
    elif options.update and not may_replace:
        raise SenticliError(
            f"{job.output} was changed since senticli wrote it, or has lost its .meta.json, so it "
            "can't be updated.\nPass --force to replace it, or choose another -o."
        )
    elif not may_replace:
        raise exists_error(job)

    if obstacle:
        note(f"Starting afresh: {obstacle}.")
    spool.open(fresh)
    return fresh


def _changed_setting(checkpoint: Checkpoint, job: Job, labeler: Labeler) -> str | None:
    for name, value in settings_of(job, labeler).items():
        if value != checkpoint.settings.get(name):
            return name
    return None


def _obstacle(checkpoint: Checkpoint, job: Job, exports: Exports, labeler: Labeler) -> str | None:
    """Return why the work can't go on from the checkpoint."""
    if setting := _changed_setting(checkpoint, job, labeler):
        return f"the {setting} changed"
    if labeler.options.strict and checkpoint.tally.rejected:
        return "--strict has to see the lines that were rejected"
    if not all(input_stamps(job)):
        return "a pipe can't be read twice"
    if not _only_grew(checkpoint, job, exports):
        return "the part of the input that was labeled has changed"
    for export in exports():
        if mark := checkpoint.marks.get(job.key(export)):
            if mark.columns != labeler.columns_checksum(export):
                return f"the columns of {export.name} changed"
            if not mark.complete and next(export.blocks(mark.position), None):
                return f"the last record of {export.name} may have changed"
    return None


def _only_grew(checkpoint: Checkpoint, job: Job, exports: Exports) -> bool:
    ends = checkpoint.ends
    for export in exports() if all(input_stamps(job)) else ():
        if (end := ends.pop(job.key(export), None)) and not export.unchanged(end):
            return False
    return not ends
