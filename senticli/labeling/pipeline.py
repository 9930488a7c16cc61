"""What happens to one block, wherever it runs: records -> posts -> predictions -> output bytes."""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from senticli.errors import SenticliError
from senticli.exports.blocks import Block
from senticli.exports.parser import Parser
from senticli.exports.records import Records, Reject
from senticli.labeling.tally import Tally
from senticli.labeling.writers.writer import Field, Part, UnfitError, Writer, fields_of
from senticli.model import folder
from senticli.model.predictions import SKIP_REASONS, Predictions, field_names

if TYPE_CHECKING:
    from senticli.exports.users import Users
    from senticli.model.model import Model


@dataclass
class Kit:
    """All that is large, and so goes to each worker once instead of with each block."""

    name: str
    files: Path | dict[str, bytes]  # the model's folder or, for a cluster, what is in it
    fingerprint: str
    attributes: list[str]
    device: str = "cpu"
    threads: int | None = 1  # one a core if None
    users: "Users | None" = None

    @cached_property
    def model(self) -> "Model":
        from senticli.model.model import Model

        files = folder.read_files(self.files) if isinstance(self.files, Path) else self.files
        model = Model(files, self.name, self.device, None, self.attributes, self.threads)
        if model.manifest.fingerprint != self.fingerprint:
            raise SenticliError(f"The model '{self.name}' changed during the run. Run it again.")
        return model


@dataclass
class Labeled:
    """A block's result: a part of the output or, for posts in memory, the bare predictions."""

    tally: Tally
    rejects: list[Reject]
    part: Part = field(default_factory=Part)
    predictions: Predictions | None = None


@dataclass(frozen=True)
class Pipeline:
    """How the blocks of one export are labeled. It is small, so it travels with each of them."""

    name: str
    parser: Parser
    prefix: str
    probabilities: bool
    writer: Writer | None = None
    source: tuple[str, str] | None = None  # in a merged output, the source field and its value

    def __call__(self, block: Block, kit: Kit) -> Labeled:
        with _no_collections():
            return self._label(block, kit)

    def _label(self, block: Block, kit: Kit) -> Labeled:
        model = kit.model
        names = field_names(model.targets, self.prefix, self.probabilities)
        records = self.parser.parse(block, model.attributes)
        self._refuse_clash(records, names)
        posts = self.parser.posts(records, model.attributes, kit.users)
        predictions = model.judge(posts)
        labeled = Labeled(_tally(predictions), records.rejects)
        labeled.tally.events = records.counts
        labeled.tally.attributes = {
            name
            for name, values in posts.attributes.items()
            if any(value is not None for value in values)
        }
        if self.writer is None:
            labeled.predictions = predictions
        else:
            fields = fields_of(predictions, self.prefix, self.probabilities)
            if self.source:
                name, value = self.source
                fields.insert(0, Field(name, np.zeros(len(records), np.intp), [value]))
            labeled.part = self.writer.encode(records, fields)
        return labeled

    def _refuse_clash(self, records: Records, names: list[str]) -> None:
        # Two searches, because each is quick where the names start alike.
        taken = records.among(names) or (records.among(self.source[:1]) if self.source else [])
        if taken:
            raise clash(self.name, taken[0])


def clash(export: str, field: str) -> SenticliError:
    return UnfitError(
        f"{export} already has a field '{field}'.\n"
        "Keep the new fields apart from it with another --prefix, as in --prefix new_."
    )


def _tally(predictions: Predictions) -> Tally:
    reasons = np.bincount(predictions.skipped, minlength=len(SKIP_REASONS)).tolist()
    tally = Tally(Counter({why: n for why, n in zip(SKIP_REASONS, reasons, strict=True) if why}))
    for target, classes in predictions.targets.items():
        best = predictions.probabilities[target].argmax(axis=1)[predictions.skipped == 0]
        counts = np.bincount(best, minlength=len(classes)).tolist()
        tally.classes[target] = Counter(dict(zip(classes, counts, strict=True)))
    return tally


@contextmanager
def _no_collections() -> Iterator[None]:
    """A block makes many lists and no cycles, so the collector would only walk them in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
