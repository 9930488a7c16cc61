"""`train --teacher`: a model labels posts that are drawn from an export, for a student to learn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from senticli.datasets import Dataset, Labels
from senticli.errors import SenticliError, unknown
from senticli.exports import Notes, ReadOptions, input_paths, iter_tables
from senticli.files import check_output, write_atomically
from senticli.formats import Block, by_row, open_objects, writer_for
from senticli.model import SKIP_REASONS, Model, Predictions
from senticli.posts import Posts
from senticli.progress import Listener
from senticli.registry import registry

DEFAULT_POSTS = 3000


def split_settings(teacher: Any, settings: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
    """Return the settings of the teacher, such as "llm.batch", and those of the student."""
    spec = registry().model(teacher) if isinstance(teacher, str) else None
    prefixes = (spec.settings_prefix,) if spec and spec.coder else ()
    own = {key: value for key, value in settings.items() if key.startswith(prefixes)}
    return own, {key: value for key, value in settings.items() if key not in own}


@dataclass(frozen=True)
class Lesson:
    """What a teacher is asked to label, and where its labels go."""

    teacher: Model
    targets: Sequence[str]  # all of the teacher's, if empty
    size: int
    seed: int
    student: Path  # the model folder
    force: bool
    yes: bool

    def __post_init__(self) -> None:
        if strange := [name for name in self.targets if name not in self.teacher.targets]:
            raise unknown("target of the teacher named", strange[0], self.teacher.targets)

    @property
    def teacher_name(self) -> str:
        """The teacher's name, without a path that would tell whose machine made the student."""
        info = self.teacher.info
        return info.folder.name if info.folder and not info.is_named else info.name

    @property
    def labels_path(self) -> Path:
        """The file of the teacher's labels. It is beside the folder, because models get shared."""
        student = self.student.resolve() if self.student.name in ("", "..") else self.student
        return student.with_name(f"{student.name}.teacher.labeled.csv")

    def teach(
        self, data: Any, options: ReadOptions, attributes: Sequence[str], listener: Listener
    ) -> Dataset:
        """Draw the posts, have them labeled, save the labels, and return the labeled posts."""
        teacher, path = self.teacher, self.labels_path
        check_output(path, (), input_paths(data), force=True)
        posts = self._draw(data, options, [*attributes, *teacher.info.fields], listener)
        path.parent.mkdir(parents=True, exist_ok=True)
        with teacher.working(path.parent, listener, self.yes, [posts]):
            predictions = teacher.classify(posts)
        posts.attributes = {k: v for k, v in posts.attributes.items() if k in attributes}
        self._save(_as_csv(posts, predictions))
        listener.note(f"The teacher's labels are in {path}.")

        reasons, counts = np.unique(predictions.skipped, return_counts=True)
        for reason, count in zip(reasons, counts, strict=True):
            if reason:
                listener.note(
                    f"Left out, as the teacher skipped them: {SKIP_REASONS[reason]} {count:,}."
                )
        targets = {
            name: Labels(teacher.targets[name], predictions.probabilities[name])
            for name in self.targets or teacher.targets
        }
        return Dataset(posts, targets).take(np.flatnonzero(predictions.skipped == 0))

    def _draw(
        self, data: Any, options: ReadOptions, fields: list[str], listener: Listener
    ) -> Posts:
        """Return the distinct readable posts of lowest hash, in flat memory.

        So a larger draw includes a smaller one, and an LLM is paid only for the difference.
        """
        drawn, hashes, notes, read = Posts([]), np.empty(0, np.uint64), Notes(), 0
        for table in iter_tables(data, options, list(dict.fromkeys(fields))):
            notes.add(table.notes)
            read += len(table)
            prepared = self.teacher.prepare(Posts(table.posts.texts))
            rows = np.flatnonzero(prepared.skipped == 0).tolist()
            drawn.extend(table.posts.take(rows))
            more = np.array([self._hash(prepared.texts[row]) for row in rows], np.uint64)
            hashes, first = np.unique(np.concatenate([hashes, more]), return_index=True)
            drawn, hashes = drawn.take(first[: self.size].tolist()), hashes[: self.size]
        for line in notes.lines():
            listener.note(line)
        if not len(drawn):
            raise SenticliError("The export has no post that the teacher can read.")
        listener.note(f"Drew {len(drawn):,} distinct posts of {read:,} for {self.teacher.name}.")
        return drawn

    def _hash(self, text: str) -> int:
        content = f"{self.seed}\0{text}".encode(errors="replace")
        return int.from_bytes(blake2b(content, digest_size=8).digest())

    def _save(self, content: bytes) -> None:
        """Write the labels, unless that would replace others, which the user may have edited."""
        path = self.labels_path
        if path.exists() and not self.force and path.read_bytes() != content:
            raise SenticliError(f"'{path}' holds other labels. Pass --force to replace it.")
        write_atomically(path, content)


def _as_csv(posts: Posts, predictions: Predictions) -> bytes:
    """Return posts with the fields that `label` would add, in a form that `train` reads again."""
    columns: dict[str, list[Any]] = {"text": posts.texts, "id": posts.ids, "author": posts.authors}
    columns |= posts.attributes
    filled = {name: cells for name, cells in columns.items() if cells.count(None) < len(cells)}
    rows = by_row(filled)
    reader = open_objects(rows)
    writer = writer_for("csv").for_source(reader)
    fields = predictions.fields(probabilities=not predictions.classes_only)
    part = writer.encode(reader.decoder(Block(rows, 1), None), fields)
    header = [*filled, *(field.name for field in fields)]
    content = BytesIO()
    writer.assemble(lambda: [part], {name: name for name in header}, content)
    return content.getvalue()
