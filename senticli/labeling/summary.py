"""What a run tells its caller: as it goes, and for each output at its end."""

from dataclasses import dataclass, field
from pathlib import Path

from senticli.exports.quirks import describe
from senticli.labeling.tally import Tally
from senticli.labeling.writers.cells import NEUTRALIZED, REPLACED
from senticli.posts import ATTRIBUTES

_FEW_FOR_BERT = 50_000  # posts; two cores label them in about five minutes


class Listener:
    """Override what you want to hear of."""

    def note(self, message: str) -> None:
        pass

    def columns(self, mapping: dict[str, str]) -> None:
        """The columns of an input, by field, when they differ from those of the one before."""

    def progress(self, name: str, share: float | None, records: int) -> None:
        """`share` is how much of the input `name` is done, or None for a pipe."""

    def done(self, summary: "Summary") -> None:
        pass


@dataclass
class Summary:
    output: Path
    counts: Tally  # of the whole output
    new: int = 0  # records that this run labeled; fewer than all after resuming or `--update`
    rejects: Path | None = None
    columns: dict[str, str] = field(default_factory=dict)  # field -> column
    attributes: list[str] = field(default_factory=list)  # those that the model reads
    optional_attributes: list[str] = field(default_factory=list)  # those that --attrs could add
    model: str = ""


def remarks(summary: Summary) -> list[str]:
    """Return what the user should know of the labels."""
    counts, columns, attributes = summary.counts, summary.columns, summary.attributes
    lines = describe(counts.events)
    if cells := counts.events[NEUTRALIZED]:
        lines.append(f"Cells that would run as formulas, and now start with ': {cells:,}.")
    if characters := counts.events[REPLACED]:
        lines.append(f"Damaged characters that were written as U+FFFD: {characters:,}.")
    if 2 * counts.labeled < counts.records:
        reason = counts.skipped.most_common(1)[0][0]
        advice = ", or train a model for this language" * (reason == "other language")
        lines.append(f"Most posts were skipped ({reason}). Check --text-column{advice}.")
    lacking = [name for name in attributes if name not in counts.attributes]
    if lacking and counts.records:
        lines.append(
            f"The model reads attributes that the input lacks: {', '.join(lacking)}. "
            "They count as missing; --map and --users can supply them."
        )
    unused = [name for name in columns if name in ATTRIBUTES and not attributes]
    if optional := [name for name in unused if name in summary.optional_attributes]:
        lines.append(f"Only the text was read. --attrs all would also use: {', '.join(optional)}.")
    elif unused:
        lines.append(
            f"This model reads text only. One that you train could also use: {', '.join(unused)}."
        )
    if summary.model in ("weibo", "weibo-fast") and 0 < counts.labeled <= _FEW_FOR_BERT:
        lines.append("--model weibo-bert is more accurate, and would take a few minutes at most.")
    return lines
