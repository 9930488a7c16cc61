"""Counts that add up over blocks, files and resumed runs."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self


@dataclass
class Tally:
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    classes: dict[str, Counter[str]] = field(default_factory=dict)  # by target
    events: Counter[str] = field(default_factory=Counter)  # the reader's and the writers' counts
    attributes: set[str] = field(default_factory=set)  # those of the model that some post has

    @property
    def records(self) -> int:
        return self.events["records"]

    @property
    def rejected(self) -> int:
        return self.events["rejects"]

    @property
    def labeled(self) -> int:
        return self.records - self.skipped.total()

    def add(self, other: "Tally") -> None:
        self.skipped += other.skipped
        self.events += other.events
        self.attributes |= other.attributes
        for target, counts in other.classes.items():
            self.classes.setdefault(target, Counter()).update(counts)

    def to_json(self) -> dict[str, Any]:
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
        return cls(
            Counter(counts["skipped"]),
            {target: Counter(classes) for target, classes in counts["classes"].items()},
            Counter(counts["events"]),
            set(counts["attributes"]),
        )
