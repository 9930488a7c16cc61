"""How far an output has come. Kept beside a run for resuming, and in its meta for `--update`."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from senticli.labeling.summary import LabelCounts


@dataclass(frozen=True)
class Bookmark:
    """The end of the last block of one input that is in the output."""

    position: list[int]
    columns: int  # a checksum of the columns that the model was given
    complete: bool  # not if the input stopped in the middle of a record


@dataclass
class Checkpoint:
    settings: dict[str, Any]  # what else decides the output: the version, model and options
    marks: dict[str, Bookmark] = field(default_factory=dict)  # by `Job.key`
    tails: dict[str, list[int]] = field(default_factory=dict)  # ends of what a mark stops before
    tally: LabelCounts = field(default_factory=LabelCounts)
    columns: dict[str, None] = field(default_factory=dict)  # of all parts, in order
    size: int = 0  # of the spool
    checksum: int = 0  # of the spool, which a power cut can leave with holes
    rejects_size: int = 0
    replaces: list[int] | None = None  # the stamp of the older output that it may replace
    keep_older: bool = False

    def copy(self) -> Self:
        tally = LabelCounts()
        tally.add(self.tally)
        return replace(self, marks=dict(self.marks), columns=dict(self.columns), tally=tally)

    @property
    def ends(self) -> dict[str, list[int]]:
        """How far each input was read."""
        return {key: mark.position for key, mark in self.marks.items()} | self.tails

    def to_json(self) -> dict[str, Any]:
        marks = {key: vars(mark) for key, mark in self.marks.items()}
        return vars(self) | {
            "marks": marks,
            "tally": self.tally.to_json(),
            "columns": [*self.columns],
        }

    @classmethod
    def from_json(cls, saved: Any) -> Self | None:
        try:
            restored = {
                "marks": {key: Bookmark(**mark) for key, mark in saved["marks"].items()},
                "tally": LabelCounts.from_json(saved["tally"]),
                "columns": dict.fromkeys(saved["columns"]),
            }
            return cls(**saved | restored)
        except (KeyError, TypeError, AttributeError):
            return None
