"""`senticli report`."""

from pathlib import Path
from typing import Any

from senticli.cli.console import out, say, table
from senticli.cli.options import options_of
from senticli.cli.progress import TerminalListener
from senticli.reporting import Counts, Report, Share, report


@options_of(report, output=Path("report.html"))
def command(**arguments: Any) -> None:
    """Example: senticli report posts.labeled.jsonl -o report.html --by day,location"""
    with TerminalListener() as listener:
        result = report(**arguments, listener=listener)
    show_counts(result.counts, result.notes)
    _show_shares(result)
    if not result.corrected:
        say("These leave out model error. To correct them, see `senticli sample`.")
    written = [str(arguments[name]) for name in ("output", "tables") if name in arguments]
    say(f"Wrote {' and '.join(written)}.", "green")


def show_counts(counts: Counts, notes: list[str]) -> None:
    """Say how many records were counted, and why the others were not."""
    for note in notes:
        say(note, "yellow")
    left_out = {
        "duplicates": counts.duplicates,
        "skipped by the model": counts.skipped.total(),
        "outside the period": counts.outside,
        "without a time": counts.undated,
    }
    why = ", ".join(f"{reason}: {count:,}" for reason, count in left_out.items() if count)
    counted = f"Counted {counts.counted:,} of {counts.read:,} records"
    say(f"{counted} ({why})." if why else f"{counted}.")


def _show_shares(result: Report) -> None:
    def cells(share: Share) -> list[str]:
        return [f"{share.share:.1%}", f"{share.low:.1%} - {share.high:.1%}"]

    for target, shares in result.shares.items():
        header = [target, "Share", "95% interval"]
        rows = [[name, *cells(share)] for name, share in shares.items()]
        if target in result.corrected:
            header += ["Corrected", "95% interval"]
            rows = [row + cells(result.corrected[target][row[0]]) for row in rows]
        out.print("", table(header, rows))
        if target in result.kappa:
            out.print(f"Kappa between coder and model: {result.kappa[target]:.2f}")
    out.print()
