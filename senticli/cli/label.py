"""`senticli label`, and the summary that it ends with."""

import time
from typing import Any

from senticli.cli.console import err, say, table
from senticli.cli.options import options_of
from senticli.cli.progress import TerminalListener
from senticli.labeling import STANDARD_OUTPUT, Summary, label


@options_of(label)
def command(**arguments: Any) -> None:
    """posts.csv gives posts.labeled.csv. After an interruption, the same command resumes.

    Example: senticli label posts.jsonl
    """
    started = time.monotonic()
    try:
        with TerminalListener() as listener:
            result = label(**arguments, listener=listener)
    except KeyboardInterrupt:
        say("Interrupted. Run the same command again to resume.", "yellow")
        raise
    _summarize(result if isinstance(result, list) else [result], time.monotonic() - started)


def _summarize(summaries: list[Summary], seconds: float) -> None:
    whole = Summary(summaries[0].output, summaries[0].model)
    for summary in summaries:
        whole.counts.add(summary.counts)
        whole.columns |= summary.columns
        whole.filled |= summary.filled
        whole.new += summary.new
    counts = whole.counts
    if counts.labeled:
        for target, classes in counts.classes.items():
            rows = [(name, f"{n:,}", f"{n / counts.labeled:.1%}") for name, n in classes.items()]
            err.print("", table([target, "posts", "share"], rows))
    err.print()
    if counts.skipped:
        reasons = (f"{reason} {count:,}" for reason, count in counts.skipped.most_common())
        say(f"Skipped {_count(counts.skipped.total(), 'post')}: {', '.join(reasons)}.")
    for note in whole.notes():
        say(note)
    for summary in summaries:
        if summary.rejects:
            lines = _count(summary.counts.rejected, "line")
            say(f"Rejected {lines}, kept with the cause in {summary.rejects}", "yellow")

    where = "standard output" if whole.output == STANDARD_OUTPUT else str(whole.output)
    if len(summaries) > 1:
        where += f" and {_count(len(summaries) - 1, 'other file')}"
    new = f" ({whole.new:,} new)" if whole.new != counts.records else ""
    say(f"{_count(counts.records, 'record')}{new} in {seconds:.1f} s: {where}", "green")


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
