"""A model and its workers, labeling the blocks of exports."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from senticli import __version__
from senticli.errors import SenticliError
from senticli.exports.export import Export
from senticli.exports.names import SOURCE_FILE
from senticli.exports.sources import as_paths
from senticli.labeling.checkpoint import Mark
from senticli.labeling.jobs import Job
from senticli.labeling.options import LabelOptions
from senticli.labeling.pipeline import Kit, Labeled, Pipeline, clash
from senticli.labeling.spool import file_checksum
from senticli.labeling.summary import Listener, Summary
from senticli.labeling.tally import Tally
from senticli.labeling.workers import Task, Workers
from senticli.labeling.writers.writer import Writer
from senticli.model import folder
from senticli.model.predictions import field_names


class Step(NamedTuple):
    """Where a labeled block came from."""

    name: str
    key: str
    mark: Mark
    share: float | None


class Labeler:
    """It reads only the model's manifest. The network is loaded where the blocks are labeled."""

    def __init__(
        self, model: str | os.PathLike[str], options: LabelOptions, listener: Listener
    ) -> None:
        self.name, self.options, self.listener = str(model), options, listener
        self.folder = folder.locate(model)
        self.manifest = folder.read_manifest(self.folder)
        self.fields = field_names(self.manifest.targets, options.prefix, options.probabilities)
        self.attributes = self.manifest.choose_attributes(options.attrs)
        kit = Kit(
            self.name,
            self.folder.resolve(),
            self.manifest.fingerprint,
            self.attributes,
            options.device,
        )
        if self.manifest.quantized and not options.scheduler:
            # Its time is all in ONNX Runtime, so threads can share one copy of a large network.
            kit.threads, options = options.workers, replace(options, workers=1)
        self.workers = Workers(kit, options)
        self._announced: dict[str, str] = {}

    @cached_property
    def read_options(self) -> dict[str, Any]:
        """As JSON, with the path of the users table."""
        reading = self.options.reading
        paths = as_paths(reading.users)
        return vars(reading) | {"users": str(paths[0].resolve()) if paths else None}

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All but the inputs that decides an output, by what the user would call it."""
        options = self.options
        return {
            "version of senticli": __version__,
            "model": self.manifest.fingerprint,
            "choice of attributes": self.attributes,
            "users table": self._users_checksum(),
            "options": {
                **self.read_options,
                "users": options.reading.users is not None,
                "prefix": options.prefix,
                "probabilities": options.probabilities,
                "device": options.device,
            },
        }

    def summary(self, output: Path) -> Summary:
        """Return the summary of an output that has no records yet."""
        optional = [name for name in self.manifest.attributes if name not in self.attributes]
        return Summary(output, Tally(), 0, None, {}, self.attributes, optional, self.name)

    def _users_checksum(self) -> int | str | None:
        users = self.options.reading.users
        if users is None or not self.attributes:
            return None
        if (paths := as_paths(users)) and paths[0].is_file():
            return file_checksum(paths[0], paths[0].stat().st_size)
        return os.urandom(8).hex()  # a DataFrame or a pipe can't be compared with an earlier one

    def columns_checksum(self, export: Export) -> int:
        used = [export.mapping.get(name) for name in ("text", *self.attributes)]
        return crc32(ascii(used).encode())

    def label(
        self,
        exports: Iterable[Export],
        job: Job | None = None,
        writer: Writer | None = None,
        marks: dict[str, Mark] | None = None,
    ) -> Iterator[tuple[Step, Labeled]]:
        """Each block after `marks`, in order, across all the exports without a pause."""
        tasks = (
            task for export in exports for task in self._tasks(export, job, writer, marks or {})
        )
        for step, labeled in self.workers.map(tasks):
            if self.options.strict and labeled.rejects:
                line, cause, _ = labeled.rejects[0]
                raise SenticliError(
                    f"{step.name}, line {line:,} is no record: {cause}.\n"
                    "Mend it, or leave out --strict to set such lines aside."
                )
            yield step, labeled

    def _tasks(
        self, export: Export, job: Job | None, writer: Writer | None, marks: dict[str, Mark]
    ) -> Iterator[Task]:
        options, key = self.options, job.key(export) if job else ""
        if taken := [name for name in self.fields if name in export.columns]:
            raise clash(export.name, taken[0])
        self._announce(export)
        source = (self.source_field(export), key) if job and job.merged else None
        writer = writer and writer.reading(export)
        pipeline = Pipeline(
            export.name, export.parser, options.prefix, options.probabilities, writer, source
        )
        users, columns = export.users(self.attributes), self.columns_checksum(export)
        for block in export.blocks(marks[key].position if key in marks else None):
            mark = Mark(list(block.end), columns, block.complete)
            share = block.done / export.size if export.size else None
            yield Task(partial(pipeline, block), users, Step(export.name, key, mark, share))

    def source_field(self, export: Export) -> str:
        return self.options.prefix * (SOURCE_FILE in export.columns) + SOURCE_FILE

    def _announce(self, export: Export) -> None:
        for note in export.notes:
            self.listener.note(f"{export.name}: {note}")
        if export.empty:
            self.listener.note(f"{export.name} holds no records.")
        if export.mapping != self._announced and export.columns:
            self._announced = export.mapping
            self.listener.columns(export.mapping)
