"""An unfinished output: `OUT.partial`, its checkpoint and its lock, and how they become `OUT`."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import IO, Any, Self

from filelock import FileLock, Timeout
from zlib_ng.zlib_ng import crc32

from senticli.errors import SenticliError
from senticli.files import draft_path, file_checksum, rename, unwritable
from senticli.formats import OutputBlock, Titles, Writer
from senticli.labeling.jobs import Job, rejects_path
from senticli.labeling.meta import companion_path, meta_path, read_json, write_json
from senticli.labeling.summary import LabelCounts

_SAVE_SECONDS = 0.5


@dataclass(frozen=True)
class Bookmark:
    """The end of the last block of one input that is in the output."""

    position: list[int]
    columns: int  # a checksum of the columns that the model was given
    complete: bool  # not if the input stopped in the middle of a record


@dataclass
class Checkpoint:
    """What of each input is in an unfinished output, and under which settings."""

    settings: dict[str, Any]  # what else decides the output: the version, model and options
    marks: dict[str, Bookmark] = field(default_factory=dict)  # by `Job.key`
    tails: dict[str, list[int]] = field(default_factory=dict)  # after an unfinished last record
    tally: LabelCounts = field(default_factory=LabelCounts)
    columns: dict[str, None] = field(default_factory=dict)  # of all parts, in order
    size: int = 0  # of the spool
    checksum: int = 0  # of the spool, which a power cut can leave with holes
    rejects_size: int = 0
    replaces: list[int] | None = None  # the stamp of the older output that it may replace
    keep_older: bool = False

    def copy(self) -> Self:
        """Return a copy that later blocks don't change."""
        tally = LabelCounts()
        tally.add(self.tally)
        return replace(self, marks=dict(self.marks), columns=dict(self.columns), tally=tally)

    @property
    def ends(self) -> dict[str, list[int]]:
        """How far each input was read."""
        return {key: mark.position for key, mark in self.marks.items()} | self.tails

    def to_json(self) -> dict[str, Any]:
        """Return the checkpoint as plain JSON data."""
        marks = {key: vars(mark) for key, mark in self.marks.items()}
        return vars(self) | {
            "marks": marks,
            "tally": self.tally.to_json(),
            "columns": [*self.columns],
        }

    @classmethod
    def from_json(cls, saved: Any) -> Self | None:
        """Return a saved checkpoint, or None if it can't be read."""
        try:
            restored = {
                "marks": {key: Bookmark(**mark) for key, mark in saved["marks"].items()},
                "tally": LabelCounts.from_json(saved["tally"]),
                "columns": dict.fromkeys(saved["columns"]),
            }
            return cls(**saved | restored)
        except KeyError, TypeError, AttributeError:
            return None


class Spool:
    """The files of an unfinished output. Entering it takes a lock, which dies with the process."""

    def __init__(self, job: Job, writer: Writer) -> None:
        self._output, self._writer = job.output, writer
        self._parts = companion_path(job.output, "partial")
        self._rejects, self._published_rejects = (
            companion_path(self._parts, "rejects"),
            rejects_path(job),
        )
        self._checkpoint = companion_path(self._parts, "checkpoint")
        self._whole = self._parts if writer.direct else companion_path(self._parts, "whole")
        self._meta = companion_path(self._parts, "meta")
        self._lock = FileLock(companion_path(self._parts, "lock"), timeout=0)
        self._files: list[IO[bytes]] = []
        self._saved_at = 0.0

    def __enter__(self) -> Self:
        try:
            self._lock.acquire()
        except Timeout:
            raise SenticliError(
                f"Another run is writing {self._output}. Wait for it, or choose another -o."
            ) from None
        except OSError as error:
            raise unwritable(self._output, error) from None
        return self

    def __exit__(self, *exception: object) -> None:
        self._close()
        # POSIX must remove the file while it is locked, and Windows can only do so afterwards.
        with suppress(OSError):
            Path(self._lock.lock_file).unlink()
        self._lock.release()

    def _close(self) -> None:
        while self._files:
            with suppress(OSError):  # what a full disk refused is after the last checkpoint
                self._files.pop().close()

    def saved(self) -> Checkpoint | None:
        """Return the checkpoint of an interrupted run."""
        saved = read_json(self._checkpoint) or {}
        is_readable = saved.get("blocks", 1) == self._writer.block_version
        return Checkpoint.from_json(saved.get("checkpoint")) if is_readable else None

    def holds(self, checkpoint: Checkpoint) -> bool:
        """Return whether the saved work is all there, as a checkpoint describes it."""
        return (
            self._parts.exists()
            and self._rejects.exists()
            and self._rejects.stat().st_size >= checkpoint.rejects_size
            and file_checksum(self._parts, checkpoint.size) == checkpoint.checksum
        )

    def open(self, checkpoint: Checkpoint) -> None:
        """Go on from a checkpoint, and drop what was written after it."""
        self.save(checkpoint)
        for path, size in (
            (self._parts, checkpoint.size),
            (self._rejects, checkpoint.rejects_size),
        ):
            self._files.append(path.open("ab"))
            self._files[-1].truncate(size)

    def open_with_output(self, checkpoint: Checkpoint, columns: list[str]) -> None:
        """Go on from the finished output, whose meta gave the checkpoint."""
        self._checkpoint.unlink(missing_ok=True)
        if checkpoint.rejects_size and self._published_rejects.exists():
            shutil.copyfile(self._published_rejects, self._rejects)
            checkpoint.rejects_size = min(checkpoint.rejects_size, self._rejects.stat().st_size)
        else:
            checkpoint.rejects_size = 0
        if self._writer.direct:
            shutil.copyfile(self._output, self._parts)
            checkpoint.checksum = file_checksum(self._parts, checkpoint.size) or 0
        else:
            checkpoint.size = checkpoint.checksum = 0
            with self._parts.open("wb") as file:
                for part in self._writer.reread(self._output, columns, checkpoint.tally.records):
                    self._write(file, part, checkpoint)
        self.open(checkpoint)

    def add(self, part: OutputBlock, rejects: bytes, checkpoint: Checkpoint) -> None:
        """Append a block and its rejects, and count their bytes in the checkpoint."""
        self._write(self._files[0], part, checkpoint)
        checkpoint.rejects_size += self._files[1].write(rejects)

    def _write(self, file: IO[bytes], part: OutputBlock, checkpoint: Checkpoint) -> None:
        frame = json.dumps([len(part.data), part.columns]).encode() + b"\n"
        for data in [part.data] if self._writer.direct else [frame, part.data]:
            checkpoint.size += file.write(data)
            checkpoint.checksum = crc32(data, checkpoint.checksum)
        checkpoint.columns |= dict.fromkeys(part.columns)

    def _read(self) -> Iterator[OutputBlock]:
        with self._parts.open("rb") as file:
            while frame := file.readline():
                size, columns = json.loads(frame)
                yield OutputBlock(file.read(size), columns)

    @property
    def due(self) -> bool:
        """Whether it is time to save a checkpoint."""
        return time.monotonic() - self._saved_at >= _SAVE_SECONDS

    def save(self, checkpoint: Checkpoint) -> None:
        """Flush the work, and write its checkpoint."""
        for file in self._files:
            file.flush()
        saved = {"checkpoint": checkpoint.to_json(), "blocks": self._writer.block_version}
        write_json(self._checkpoint, saved)
        self._saved_at = time.monotonic()

    def assemble(self, header: Titles, writer: Writer) -> int:
        """Make the whole output, still under a partial name, and give its size."""
        self._close()
        with self._whole.open("r+b" if writer.direct else "wb") as file:
            if not writer.direct:
                writer.assemble(self._read, header, file)
            file.flush()
            os.fsync(file.fileno())
        return self._whole.stat().st_size

    def keep_older(self) -> Path:
        """Copy the older output to a free name, and return that."""
        names = (
            companion_path(self._output, f"old{number if number > 1 else ''}")
            for number in count(1)
        )
        older = next(path for path in names if not path.exists())
        shutil.copyfile(self._output, older)
        return older

    def publish(self, meta: dict[str, Any]) -> None:
        """Give the assembled output its name, and put its description beside it."""
        write_json(self._meta, meta, indent=2)
        try:
            rename(self._whole, self._output)
        except OSError as error:
            self._meta.unlink()
            raise SenticliError(
                f"{self._output} can't be replaced: {error.strerror}. The work is saved.\n"
                "Close it if it is open in Excel, and run the same command again."
            ) from None
        self.finish_publishing()

    def finish_publishing(self) -> bool:
        """Put the companions beside an output that has its name. A kill may have come between."""
        if not self._meta.exists() or self._whole.exists():
            self._meta.unlink(missing_ok=True)
            return False
        if self._rejects.exists() and self._rejects.stat().st_size:
            rename(self._rejects, self._published_rejects)
        elif self._rejects.exists():
            self._published_rejects.unlink(missing_ok=True)  # it was the replaced output's
        self.discard()
        rename(self._meta, meta_path(self._output))
        return True

    def discard(self) -> None:
        """Delete the unfinished work."""
        self._close()
        drafts = map(draft_path, (self._checkpoint, self._meta))
        for path in (self._checkpoint, *drafts, self._parts, self._whole, self._rejects):
            path.unlink(missing_ok=True)
