"""`senticli.label`: files to labeled files, and posts in memory to labeled posts."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

from senticli import options as shared
from senticli.errors import UsageError
from senticli.exports import Export, find_inputs, input_paths, open_exports
from senticli.fields import PREFIX
from senticli.formats import by_row
from senticli.labeling import jobs, resuming
from senticli.labeling.arguments import find_paths
from senticli.labeling.labeler import Labeler, LabelOptions
from senticli.labeling.run import LabelingRun, summary_of
from senticli.labeling.summary import Summary
from senticli.model import Model, Predictions, find_model
from senticli.options import Option, PathName
from senticli.progress import Listener
from senticli.reading import read_options


@shared.checks_options
def label(
    posts: Annotated[Any, shared.input_files("Files, folders, or - for standard input.", "IN...")],
    output: Annotated[
        PathName | None, shared.output_file("A .jsonl, .csv, .xlsx or .parquet file, or -.", "OUT")
    ] = None,
    *,
    model: shared.ModelChoice = "weibo",
    attrs: shared.AttributeChoice = None,
    codebook: shared.CodebookFile = None,
    settings: shared.ModelSettings = None,
    yes: shared.Yes = False,
    workers: shared.WorkerCount = None,
    probabilities: Annotated[bool, Option("Add the probability of every class.")] = False,
    prefix: Annotated[str, Option("Starts each new field.", "P")] = PREFIX,
    force: shared.Force = False,
    update: Annotated[bool, Option("Label only what the input has gained.")] = False,
    strict: Annotated[bool, Option("Stop at the first line that is no record.")] = False,
    scheduler: Annotated[str | None, Option("Label on this Dask cluster.", "ADDRESS")] = None,
    device: shared.Device = "cpu",
    listener: Listener | None = None,
    **reading: Any,
) -> Any:
    """Label posts. The keywords are the options of `senticli label`.

    A DataFrame or Series gives a new DataFrame with the predictions as more columns. Texts or
    dicts give a list of dicts. A path, or several with `output`, gives the `Summary` of the file
    that was written; a folder or several paths without `output` give a list of them.

    A list of strings is texts, unless all are existing files or `output` is given. In a list, give
    a folder as a `Path`.
    """
    options = LabelOptions(
        prefix=prefix,
        probabilities=probabilities,
        force=force,
        update=update,
        strict=strict,
        workers=workers,
        scheduler=scheduler,
        device=device,
        reading=read_options(label, reading),
        yes=yes,
    )
    destination = None if output is None else Path(output)
    paths = find_paths(posts, has_output=destination is not None)
    if paths is None and destination:
        raise UsageError("`output` is for files. Save the labeled posts that `label` returns.")
    info = find_model(model, codebook, settings).reading(attrs)
    loaded = model if isinstance(model, Model) else None
    labeler = Labeler(info, loaded, options, listener or Listener())
    if paths is None:
        return _label_in_memory(posts, labeler)
    files = find_inputs(paths)
    folder = jobs.output_folder(paths, files, destination)
    # A pipe can be read only once, so its posts can't be counted first.
    again = open_exports(paths, options.reading) if all(map(Path.is_file, files)) else ()
    with labeler.working(folder, again):
        return _label_files(paths, files, destination, labeler)


def _label_files(
    paths: list[Path], files: list[Path], output: Path | None, labeler: Labeler
) -> Any:
    reading = labeler.options.reading
    if output:
        jobs.format_of(output)  # a wrong suffix is told before any file is opened
    several = len(files) > 1 or any(path.is_dir() for path in paths)
    protected = jobs.InputFiles(files, input_paths(reading.users))
    note = _once(labeler.listener)
    exports = partial(open_exports, paths, reading, note)

    def run(job: jobs.Job, source: resuming.Exports, is_last: bool = True) -> Summary:
        if job.output != jobs.STANDARD_OUTPUT:
            jobs.check_destination(job, protected)
        elif labeler.options.update:
            raise UsageError("--update adds to a file. Name one with -o.")
        return LabelingRun(job, source, labeler)(is_last)

    def job_of(export: Export, output: Path | None) -> tuple[jobs.Job, resuming.Exports]:
        if not export.archive:
            return jobs.job_for(export, output, protected), lambda: [export]
        job = jobs.archive_job(export, output, protected)
        return job, partial(open_exports, export.archive, reading, note)

    if not several:
        return run(*job_of(next(exports()), output))
    if output:
        return run(jobs.merged_job(files, output), exports)

    # An interrupted run over many files goes on after those that it finished.
    summaries, finished = [], []
    for file, inside in groupby(exports(), lambda export: export.archive or export.path):
        job, source = job_of(next(inside), None)
        if not (labeler.options.force or labeler.options.update) and resuming.is_current(
            job, labeler
        ):
            finished.append(job)
            summaries.append(summary_of(job, labeler))
        else:
            summaries.append(run(job, source, file == files[-1]))
    if len(finished) == len(summaries):
        raise resuming.exists_error(finished[0])
    if finished:
        labeler.listener.note(f"Outputs that were up to date already: {len(finished):,}.")
    return summaries


def _once(listener: Listener) -> Callable[[str], None]:
    """Return a function that passes each note on only once: a merged run opens its inputs again."""
    said: set[str] = set()

    def note(message: str) -> None:
        if message not in said:
            said.add(message)
            listener.note(message)

    return note


def _label_in_memory(posts: Any, labeler: Labeler) -> Any:
    naming = labeler.options.prefix, labeler.options.probabilities
    if not hasattr(posts, "iloc"):
        posts = by_row(posts) if isinstance(posts, Mapping) else posts
        records = [post if isinstance(post, Mapping) else {"text": post} for post in posts]
        rows = _predict(records, labeler).rows(*naming)
        return [{**record, **row} for record, row in zip(records, rows, strict=True)]

    import pandas as pd

    frame = posts.to_frame(posts.name or "text") if posts.ndim == 1 else posts.copy(deep=False)
    for name, codes, values in _predict(posts, labeler).fields(*naming):
        frame[name] = pd.Series(values).array.take(codes)
    return frame


def _predict(posts: Any, labeler: Labeler) -> Predictions:
    parts, records = [], 0
    exports = [Export(posts, labeler.options.reading)]
    with labeler.working(Path(), exports):
        for origin, labeled in labeler.label(exports):
            records += labeled.counts.records
            labeler.report_progress(origin, records)
            if labeled.predictions is not None:
                parts.append(labeled.predictions)
    return Predictions.concatenate(labeler.model.targets, parts)
