"""What happens to one block, wherever it runs: records -> posts -> predictions -> output bytes."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from senticli.errors import SenticliError
from senticli.exports import Parser
from senticli.fields import field_names
from senticli.formats import Block, CodedColumn, OutputBlock, Records, Reject, UnfitError, Writer
from senticli.labeling.summary import LabelCounts
from senticli.model import SKIP_REASONS, Model, ModelInfo, Predictions, open_model
from senticli.workers import Shared, rare_collections


@dataclass
class WorkerState(Shared):
    """The model and the users table. They are large, so each worker gets them only once."""

    info: ModelInfo
    device: str = "cpu"
    threads: int | None = 1  # one a core if None
    files: dict[str, bytes] | None = None  # the model's, for a worker on another machine

    @cached_property
    def model(self) -> Model:
        """The model, which is loaded on first use."""
        return open_model(self.info, self.device, self.threads, self.files)


@dataclass
class LabeledBlock:
    """A block's result: a part of the output or, for posts in memory, the bare predictions."""

    counts: LabelCounts
    rejects: list[Reject]
    part: OutputBlock = field(default_factory=OutputBlock)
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

    def __call__(self, block: Block, state: WorkerState) -> LabeledBlock:
        with rare_collections():
            return self._label(block, state)

    def _label(self, block: Block, state: WorkerState) -> LabeledBlock:
        model = state.model
        names = field_names(model.targets, self.prefix, self.probabilities)
        parsed = self.parser.parse(block, model.info.fields)
        records = parsed.records
        self._refuse_clash(records, names)
        posts = parsed.posts(model.info.fields, state.users)
        predictions = model.classify(posts)
        labeled = LabeledBlock(_count(predictions), records.rejects)
        labeled.counts.events = records.counts
        labeled.counts.attributes = {
            name
            for name, values in posts.attributes.items()
            if name in model.attributes and any(value is not None for value in values)
        }
        if self.writer is None:
            labeled.predictions = predictions
        else:
            fields = predictions.fields(self.prefix, self.probabilities)
            if self.source:
                name, value = self.source
                fields.insert(0, CodedColumn(name, np.zeros(len(records), np.intp), [value]))
            labeled.part = self.writer.encode(records, fields)
        return labeled

    def _refuse_clash(self, records: Records, names: list[str]) -> None:
        # Two searches, because each is quick where the names start alike.
        taken = records.among(names) or (records.among(self.source[:1]) if self.source else [])
        if taken:
            raise clash_error(self.name, taken[0])


def clash_error(export: str, field: str) -> SenticliError:
    """Return the error for an input that already has one of the new fields."""
    return UnfitError(
        f"{export} already has a field '{field}'.\n"
        "Keep the new fields apart from it with another --prefix, as in --prefix new_."
    )


def _count(predictions: Predictions) -> LabelCounts:
    reasons = np.bincount(predictions.skipped, minlength=len(SKIP_REASONS)).tolist()
    counts = LabelCounts(
        Counter({why: n for why, n in zip(SKIP_REASONS, reasons, strict=True) if why})
    )
    for target, classes in predictions.targets.items():
        best = predictions.probabilities[target].argmax(axis=1)[predictions.skipped == 0]
        sizes = np.bincount(best, minlength=len(classes)).tolist()
        counts.classes[target] = Counter(dict(zip(classes, sizes, strict=True)))
    return counts
