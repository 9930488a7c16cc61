"""`senticli sample`."""

from pathlib import Path
from typing import Any

from senticli.cli.console import say
from senticli.cli.options import options_of
from senticli.cli.progress import TerminalListener
from senticli.cli.report import show_counts
from senticli.reporting.sheets.sampling import sample


@options_of(sample, output=Path("sheet.xlsx"))
def command(**arguments: Any) -> None:
    """Example: senticli sample posts.csv --codebook codebook.csv -n 400 -o sheet.xlsx"""
    with TerminalListener() as listener:
        result = sample(**arguments, listener=listener)
    show_counts(result.counts, result.notes)
    fewer = " (all there are)" if result.drawn < arguments["n"] else ""
    say(f"Wrote {result.drawn:,} random posts{fewer} to {result.path}.", "green")
    say("Code it from the top, skipping no row. Then:")
    if not result.labeled:
        say(f"  senticli train {result.path} -o my-model")
        say("  senticli label ... --model my-model")
    say(f"  senticli report ... --checked {result.path}")
