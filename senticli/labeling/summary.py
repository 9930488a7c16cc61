"""What a run has counted, over blocks, files and resumed runs, and what it says at its end."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from senticli.exports import describe_counts
from senticli.model import UNANSWERED, ModelInfo

_FEW_POSTS = 20_000  # what weibo-bert labels in about six minutes on two cores


@dataclass
class LabelCounts:
    """How many records were read, skipped and given each class."""

    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    classes: dict[str, Counter[str]] = field(default_factory=dict)  # by target
    events: Counter[str] = field(default_factory=Counter)  # the reader's and the writers' counts
    attributes: set[str] = field(default_factory=set)  # those of the model that some post has

    @property
    def records(self) -> int:
        """The number of records that were read."""
        return self.events["records"]

    @property
    def rejected(self) -> int:
        """The number of lines that were no record."""
        return self.events["rejects"]

    @property
    def labeled(self) -> int:
        """The number of records that got labels."""
        return self.records - self.skipped.total()

    def add(self, other: LabelCounts) -> None:
        """Add the counts of another block or file."""
        self.skipped += other.skipped
        self.events += other.events
        self.attributes |= other.attributes
        for target, counts in other.classes.items():
            self.classes.setdefault(target, Counter()).update(counts)

    def to_json(self) -> dict[str, Any]:
        """Return the counts as `OUT.meta.json` holds them."""
        return {
            "records": self.records,
            "labeled": self.labeled,
            "skipped": dict(sorted(self.skipped.items())),
            "rejected": self.rejected,
            "classes": {target: dict(counts) for target, counts in self.classes.items()},
            "events": dict(sorted(self.events.items())),
            "attributes": sorted(self.attributes),
        }

    @classmethod
    def from_json(cls, counts: dict[str, Any]) -> Self:
        """Read the counts of `OUT.meta.json`."""
        return cls(
            Counter(counts["skipped"]),
            {target: Counter(classes) for target, classes in counts["classes"].items()},
            Counter(counts["events"]),
            set(counts["attributes"]),
        )


@dataclass
class Summary:
    """What `label` wrote to one output."""

    output: Path
    model: ModelInfo
    counts: LabelCounts = field(default_factory=LabelCounts)  # of the whole output
    new: int = 0  # records that this run labeled; fewer than all after resuming or `--update`
    rejects: Path | None = None
    columns: dict[str, str] = field(default_factory=dict)  # field -> column
    filled: set[str] = field(default_factory=set)  # the attributes of which the input has values

    def notes(self) -> list[str]:
        """Return what the user should know of the labels."""
        counts, columns, attributes = self.counts, self.columns, self.model.attributes
        lines = describe_counts(counts.events)
        if 2 * counts.labeled < counts.records:
            reason = counts.skipped.most_common(1)[0][0]
            advice = "Try another model" if reason in UNANSWERED else "Check --text-column"
            if reason == "other language":
                advice += ", or train a model for this language"
            lines.append(f"Most posts were skipped ({reason}). {advice}.")
        lacking = [name for name in attributes if name not in counts.attributes]
        if lacking and counts.records:
            lines.append(
                f"The model reads attributes that the input lacks: {', '.join(lacking)}. "
                "They count as missing; --map and --users can supply them."
            )
        unused = [name for name in columns if name in self.filled and not attributes]
        if optional := [name for name in unused if name in self.model.learned_attributes]:
            lines.append(
                f"Only the text was read. --attrs all would also use: {', '.join(optional)}."
            )
        elif unused and not self.model.codebook:
            lines.append(
                "This model reads text only. "
                f"One that you train could also use: {', '.join(unused)}."
            )
        if self.model.name in ("weibo", "weibo-fast") and 0 < counts.labeled <= _FEW_POSTS:
            lines.append(
                "--model weibo-bert is more accurate, and takes minutes at most for these."
            )
        return lines
