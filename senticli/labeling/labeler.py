"""A model and its workers, labeling the blocks of exports."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from senticli import __version__
from senticli.errors import SenticliError, UsageError
from senticli.exports import Export, ReadOptions, as_paths, parsing_notes, reading_notes
from senticli.fields import SOURCE_FILE, field_names
from senticli.files import file_checksum
from senticli.formats import Writer
from senticli.labeling.jobs import Job
from senticli.labeling.pipeline import LabeledBlock, Pipeline, WorkerState, clash_error
from senticli.labeling.spool import Bookmark
from senticli.model import Model, ModelInfo, load
from senticli.packages import require
from senticli.progress import Listener
from senticli.workers import Pool, Task, Workers

#: Workers take about half a second to start, so fewer blocks than this are done before they are up.
_WORTH_WORKERS = 7


class BlockOrigin(NamedTuple):
    """Where a labeled block came from."""

    name: str
    key: str
    mark: Bookmark
    share: float | None


@dataclass(frozen=True)
class LabelOptions:
    """The arguments of `label` that say how to label."""

    prefix: str
    probabilities: bool
    force: bool
    update: bool
    strict: bool
    workers: int | None  # one a core if None
    scheduler: str | None
    device: str
    reading: ReadOptions
    yes: bool = False

    def __post_init__(self) -> None:
        if self.scheduler and self.workers:
            raise UsageError("--workers is for this machine. With --scheduler, leave it out.")
        if not self.prefix.isprintable():
            raise UsageError("--prefix must be plain text, as in --prefix mine_.")


class Labeler:
    """Labels the blocks of exports. The model is loaded only where that work is done."""

    def __init__(
        self, model: ModelInfo, loaded: Model | None, options: LabelOptions, listener: Listener
    ) -> None:
        self.model, self.options, self.listener = model, options, listener
        self.fields = field_names(self.model.targets, options.prefix, options.probabilities)
        state, workers = WorkerState(self.model, options.device), options.workers
        if self.model.threaded and not options.scheduler:
            # Its time is all in ONNX Runtime, so threads can share one copy of a large network.
            state.threads, workers = workers, 1
        if model.codebook:
            if options.scheduler:
                raise UsageError(
                    f"The server does the work of {model.name}. Leave out --scheduler."
                )
            workers = 1  # one process keeps the answers and the server's rate
        if options.device != "cpu":
            workers = 1  # each would copy the model to the GPU
        if loaded and not options.workers:
            state.model = load(loaded, options.device, attrs=model.attributes)
        connect = partial(_cluster, options.scheduler) if options.scheduler else None
        self.workers = Workers(state, workers, _WORTH_WORKERS, connect)
        self._state = state
        self._announced: dict[str, str] = {}

    @contextmanager
    def working(self, folder: Path, exports: Iterable[Export]) -> Iterator[None]:
        """Enclose a whole command. Only a coder reads `exports`, to state the cost beforehand."""
        with self.workers, ExitStack() as stack:
            if self.model.codebook:
                posts = (
                    export.parser_for(self.model.fields)
                    .parse(block, self.model.fields)
                    .posts(self.model.fields)
                    for export in exports
                    for block in export.blocks()
                )
                job = self._state.model.working(folder, self.listener, self.options.yes, posts)
                stack.enter_context(job)
            yield

    @cached_property
    def read_options(self) -> dict[str, Any]:
        """The options for reading as JSON data, with the path of the users table."""
        reading = self.options.reading
        paths = as_paths(reading.users)
        return reading.given | {"users": str(paths[0].resolve()) if paths else None}

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The settings whose change invalidates a checkpoint, by the names that users see."""
        options = self.options
        return {
            "version of senticli": __version__,
            "model": self.model.fingerprint,
            "choice of attributes": self.model.attributes,
            "users table": self._users_checksum(),
            "options": {
                **self.read_options,
                "users": options.reading.users is not None,
                "prefix": options.prefix,
                "probabilities": options.probabilities,
                "device": options.device,
            },
        }

    def _users_checksum(self) -> int | str | None:
        users = self.options.reading.users
        if users is None or not self.model.attributes:
            return None
        if (paths := as_paths(users)) and paths[0].is_file():
            return file_checksum(paths[0], paths[0].stat().st_size)
        return os.urandom(8).hex()  # a DataFrame or a pipe can't be compared with an earlier one

    def columns_checksum(self, export: Export) -> int:
        """Return a checksum of the names of the columns that the model reads."""
        used = [export.mapping.get(name) for name in ("text", *self.model.attributes)]
        return crc32(ascii(used).encode())

    def label(
        self,
        exports: Iterable[Export],
        job: Job | None = None,
        writer: Writer | None = None,
        marks: dict[str, Bookmark] | None = None,
    ) -> Iterator[tuple[BlockOrigin, LabeledBlock]]:
        """Yield each labeled block after `marks`, in order, across all the exports."""
        tasks = (
            task for export in exports for task in self._tasks(export, job, writer, marks or {})
        )
        for origin, labeled in self.workers.map(tasks):
            if self.options.strict and labeled.rejects:
                line, cause, _ = labeled.rejects[0]
                raise SenticliError(
                    f"{origin.name}, line {line:,} is no record: {cause}.\n"
                    "Mend it, or leave out --strict to set such lines aside."
                )
            yield origin, labeled

    def _tasks(
        self, export: Export, job: Job | None, writer: Writer | None, marks: dict[str, Bookmark]
    ) -> Iterator[Task]:
        options, key = self.options, job.key(export) if job else ""
        if taken := [name for name in self.fields if name in export.columns]:
            raise clash_error(export.name, taken[0])
        self._announce(export)
        source = (self.source_field(export), key) if job and job.merged else None
        writer = writer and writer.for_source(export.reader)
        parser = export.parser_for(self.model.attributes)
        pipeline = Pipeline(
            export.name, parser, options.prefix, options.probabilities, writer, source
        )
        users, columns = export.users(self.model.attributes), self.columns_checksum(export)
        for block in export.blocks(marks[key].position if key in marks else None):
            mark = Bookmark(list(block.end), columns, block.complete)
            share = block.done / export.size if export.size else None
            yield Task(partial(pipeline, block), users, BlockOrigin(export.name, key, mark, share))

    def source_field(self, export: Export) -> str:
        """Return the name of a merged output's field for this input's name."""
        return self.options.prefix + SOURCE_FILE if SOURCE_FILE in export.columns else SOURCE_FILE

    def report_progress(self, origin: BlockOrigin, records: int) -> None:
        """Tell the listener how many records are done, and how much of the current input."""
        if self.model.codebook:  # it tells of each reply, which is more often
            return
        total = None if origin.share is None else 1
        self.listener.progress(f"{origin.name}: {records:,} posts", origin.share or 0, total)

    def _announce(self, export: Export) -> None:
        for note in reading_notes(export):
            self.listener.note(f"{export.name}: {note}")
        if export.empty:
            self.listener.note(f"{export.name} holds no records.")
        if export.mapping != self._announced and export.columns:
            self._announced = export.mapping
            pairs = (k if k == column else f"{k}={column}" for k, column in export.mapping.items())
            self.listener.note(f"Columns: {', '.join(pairs)}")
            for note in parsing_notes(export):
                self.listener.note(note)


def _cluster(address: str, state: WorkerState) -> Pool:
    require("distributed", "--scheduler")
    from senticli.labeling.cluster import Cluster

    return Cluster(address, state)
