"""What reading and writing met on the way, summed over blocks and put into words."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from senticli.cells import NEUTRALIZED, REPLACED
from senticli.formats import Reject

#: The key of a count of values that didn't parse, before the attribute's name.
UNPARSED = "unparsed "

#: The key of a count of blocks that have times such as 昨天 12:25.
PARTIAL_TIMES = "partial times"
CRAWLED_ADVICE = 'Say when the crawler ran, as in --crawled "2022-01-03 10:00", to complete them.'

_MOST_REJECTS = 100

#: Key of a count -> the line for one, and for more.
_LINES = {
    "repeated headers": (
        "Left out a repeated header.",
        "Left out {} repeated headers.",
    ),
    "blank rows": ("Left out a blank row.", "Left out {} blank rows."),
    "misfit rows": (
        "1 row has more or fewer cells than the header. Attributes in doubt count as missing.",
        "{} rows have more or fewer cells than the header. Attributes in doubt count as missing.",
    ),
    "rows inside a cell": (
        "A quoted cell holds lines that look like rows. Check it for an unclosed quote.",
        "{} quoted cells hold lines that look like rows. Check them for an unclosed quote.",
    ),
    "undecodable bytes": (
        "1 byte is undecodable in the file's encoding. Its record was kept.",
        "{} bytes are undecodable in the file's encoding. Their records were kept.",
    ),
    "empty pages": ("Left out a page without posts.", "Left out {} pages without posts."),
}


@dataclass
class Notes:
    """What was odd in some blocks or files."""

    messages: list[str] = field(default_factory=list)  # about whole files
    counts: Counter[str] = field(default_factory=Counter)  # the sum of `Records.counts`
    rejects: list[Reject] = field(default_factory=list)  # the first ones

    def add(self, other: Notes) -> None:
        """Add the notes of a later block."""
        self.messages += other.messages
        self.counts += other.counts
        self.rejects += other.rejects[: _MOST_REJECTS - len(self.rejects)]

    def lines(self) -> list[str]:
        """Return the notes as lines for the user."""
        lines = [*dict.fromkeys(self.messages), *describe_counts(self.counts)]
        if self.rejects:
            line, cause, _ = self.rejects[0]
            others = self.counts["rejects"] - 1
            more = f" and {others:,} more" if others else ""
            lines.append(f"Skipped line {line:,} ({cause}){more}.")
        return lines


def describe_counts(counts: Mapping[str, int]) -> list[str]:
    """Return a line for the user about each kind of event that was counted."""
    lines = [
        forms[counts[key] > 1].format(f"{counts[key]:,}")
        for key, forms in _LINES.items()
        if counts.get(key)
    ]
    if failed := [
        f"{key.removeprefix(UNPARSED)} {count:,}"
        for key, count in counts.items()
        if key.startswith(UNPARSED) and count
    ]:
        lines.append(f"Values that didn't parse, and count as missing: {', '.join(failed)}.")
    if counts.get(PARTIAL_TIMES):
        lines.append(f"Some times have no year, or are relative. {CRAWLED_ADVICE}")
    if posts := counts.get("posts joined"):
        matched = counts.get("posts matched", 0)
        advice = "" if matched else " Name the key of both files with --map author=COLUMN."
        rate = f"{matched:,} of {posts:,} posts ({matched / posts:.0%})"
        lines.append(f"The users table matched {rate}.{advice}")
    if cells := counts.get(NEUTRALIZED):
        lines.append(f"Cells that would run as formulas, and now start with ': {cells:,}.")
    if characters := counts.get(REPLACED):
        lines.append(f"Damaged characters that were written as U+FFFD: {characters:,}.")
    return lines
