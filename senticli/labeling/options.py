"""What a user asks of a labeling run."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from senticli.errors import UsageError
from senticli.exports.options import ReadOptions


@dataclass(frozen=True)
class LabelOptions:
    prefix: str = "pred_"
    probabilities: bool = False
    force: bool = False
    update: bool = False
    strict: bool = False
    workers: int | None = None  # one a core if None
    scheduler: str | None = None
    device: str = "cpu"
    attrs: str | Sequence[str] | None = None  # the model's own choice if None
    reading: ReadOptions = field(default_factory=ReadOptions)

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise UsageError("--workers must be at least 1.")
        if self.scheduler and self.workers:
            raise UsageError("--workers is for this machine. With --scheduler, leave it out.")
        if not self.prefix.isprintable():
            raise UsageError("--prefix must be plain text, as in --prefix mine_.")
