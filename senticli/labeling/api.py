"""`senticli.label`: files to labeled files, and posts in memory to labeled posts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from senticli.errors import UsageError
from senticli.exports.export import Export, open_exports
from senticli.exports.formats import by_row
from senticli.exports.options import ReadOptions
from senticli.exports.sources import as_paths, find_inputs
from senticli.labeling import jobs, resuming
from senticli.labeling.labeler import Labeler
from senticli.labeling.options import LabelOptions
from senticli.labeling.run import Run, summary_of
from senticli.labeling.summary import Listener, Summary
from senticli.model.predictions import PREFIX, Predictions


def label(
    posts: Any,
    output: str | PathLike[str] | None = None,
    *,
    model: str | PathLike[str] = "weibo",
    attrs: str | Sequence[str] | None = None,
    workers: int | None = None,
    probabilities: bool = False,
    prefix: str = PREFIX,
    force: bool = False,
    update: bool = False,
    strict: bool = False,
    scheduler: str | None = None,
    device: str = "cpu",
    listener: Listener | None = None,
    **reading: Any,
) -> Any:
    """Label posts. The keywords are the options of `senticli label`.

    A DataFrame or Series gives a new DataFrame with the predictions as more columns. Texts or
    dicts give a list of dicts. A path, or several with `output`, gives the `Summary` of the file
    that was written; a folder or several paths without `output` give a list of them.
    """
    if attrs is None:
        attrs = getattr(model, "attributes", None)  # a loaded model's
    options = LabelOptions(
        prefix,
        probabilities,
        force,
        update,
        strict,
        workers,
        scheduler,
        device,
        attrs,
        ReadOptions(**reading),
    )
    paths, destination = as_paths(posts), None if output is None else Path(output)
    if paths is None and destination:
        raise UsageError("`output` is for files. Save the labeled posts that `label` returns.")
    labeler = Labeler(model, options, listener or Listener())
    with labeler.workers:
        if paths is None:
            return _label_in_memory(posts, labeler)
        return _label_files(paths, destination, labeler)


def _label_files(paths: list[Path], output: Path | None, labeler: Labeler) -> Any:
    inputs, reading = find_inputs(paths), labeler.options.reading
    several = len(inputs) > 1 or any(path.is_dir() for path in paths)
    protected = jobs.Inputs(inputs, as_paths(reading.users) or ())
    exports = partial(open_exports, paths, reading, _once(labeler.listener))

    def run(job: jobs.Job, source: resuming.Exports, is_last: bool = True) -> Summary:
        if job.output != jobs.STANDARD_OUTPUT:
            jobs.check_destination(job, protected)
        elif labeler.options.update:
            raise UsageError("--update adds to a file. Name one with -o.")
        summary = Run(job, source, labeler)(is_last)
        labeler.listener.done(summary)
        return summary

    if not several:
        export = next(exports())
        return run(jobs.job_for(export, output, protected), lambda: [export])
    if output:
        return run(jobs.merged_job(inputs, output), exports)

    # An interrupted run over many files goes on after those that it finished.
    summaries, finished = [], []
    for export in exports():
        job = jobs.job_for(export, None, protected)
        if not (labeler.options.force or labeler.options.update) and resuming.is_current(
            job, labeler
        ):
            finished.append(job)
            summaries.append(summary_of(job, labeler))
            labeler.listener.done(summaries[-1])
        else:
            summaries.append(run(job, partial(list, [export]), export.path == inputs[-1]))
    if len(finished) == len(summaries):
        raise resuming.exists(finished[0])
    if finished:
        labeler.listener.note(f"Outputs that were up to date already: {len(finished):,}.")
    return summaries


def _once(listener: Listener) -> Callable[[str], None]:
    """A merged run goes through its inputs more than once, but says each thing once."""
    said: set[str] = set()

    def note(message: str) -> None:
        if message not in said:
            said.add(message)
            listener.note(message)

    return note


def _label_in_memory(posts: Any, labeler: Labeler) -> Any:
    if not hasattr(posts, "iloc"):
        posts = by_row(posts) if isinstance(posts, Mapping) else posts
        records = [post if isinstance(post, Mapping) else {"text": post} for post in posts]
        columns = _predict(records, labeler).columns(
            labeler.options.prefix, labeler.options.probabilities
        )
        rows = zip(records, *columns.values(), strict=True)
        return [{**record, **dict(zip(columns, row, strict=True))} for record, *row in rows]

    import pandas as pd

    frame = posts.to_frame(posts.name or "text") if posts.ndim == 1 else posts.copy(deep=False)
    coded = _predict(posts, labeler).coded(labeler.options.probabilities)
    for name, (codes, values) in zip(labeler.fields, coded, strict=True):
        frame[name] = pd.Series(values).array.take(codes)
    return frame


def _predict(posts: Any, labeler: Labeler) -> Predictions:
    targets = labeler.manifest.targets
    parts = list(_predictions(posts, labeler))
    probabilities = {
        target: np.concatenate(
            [np.empty((0, len(classes)), np.float32), *(p.probabilities[target] for p in parts)]
        )
        for target, classes in targets.items()
    }
    skipped = np.concatenate([np.empty(0, np.uint8), *(part.skipped for part in parts)])
    return Predictions(targets, probabilities, skipped)


def _predictions(posts: Any, labeler: Labeler) -> Iterator[Predictions]:
    records = 0
    for step, labeled in labeler.label([Export(posts, labeler.options.reading)]):
        records += labeled.tally.records
        labeler.listener.progress(step.name, step.share, records)
        if labeled.predictions is not None:
            yield labeled.predictions
