"""`senticli report`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from senticli.cli.console import out, print_json, say, table
from senticli.cli.options import Json, options_of
from senticli.cli.progress import TerminalListener
from senticli.reporting.api import Report, Share, report
from senticli.reporting.labeled.counting import Counts


@options_of(report, output=Path("report.html"))
def command(as_json: Json = False, **arguments: Any) -> None:
    """Example: senticli report posts.labeled.jsonl -o report.html --by day,location"""
    with TerminalListener() as listener:
        result = report(**arguments, listener=listener)
    show_counts(result.counts, result.notes)
    if as_json:
        print_json(_as_json(result))
    else:
        _show_shares(result)
        _show_turns(result)
    if not result.corrected:
        say("These leave out model error. To correct them, see `senticli sample`.")
    written = [str(arguments[name]) for name in ("output", "tables", "data") if name in arguments]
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
        "left out by --match or --exclude": counts.unmatched,
    }
    why = ", ".join(f"{reason}: {count:,}" for reason, count in left_out.items() if count)
    counted = f"Counted {counts.counted:,} of {counts.read:,} records"
    say(f"{counted} ({why})." if why else f"{counted}.")


def _as_json(result: Report) -> dict[str, Any]:
    def figures(targets: dict[str, dict[str, Share]]) -> dict[str, Any]:
        return {
            target: {name: asdict(share) for name, share in shares.items()}
            for target, shares in targets.items()
        }

    return {
        "counts": vars(result.counts),
        "shares": figures(result.shares),
        "corrected": figures(result.corrected),
        "kappa": result.kappa,
        "groups": result.groups,
        "turns": result.turns,
    }


def _show_turns(result: Report) -> None:
    rows = [
        [turn["time"], turn["class"], f"{turn['before']:.1%}", f"{turn['after']:.1%}"]
        for turn in result.turns
    ]
    if rows:
        out.print(table(["Turn", "Class", "Raw before", "Raw after"], rows, left=2), "")


def _show_shares(result: Report) -> None:
    def cells(share: Share) -> list[str]:
        return [f"{share.share:.1%}", f"{share.low:.1%} - {share.high:.1%}"]

    for target, shares in result.shares.items():
        header = [target, "Raw" if result.corrected else "Share", "95% interval"]
        rows = [[name, *cells(share)] for name, share in shares.items()]
        if target in result.corrected:
            header += ["Corrected", "95% interval"]
            rows = [row + cells(result.corrected[target][row[0]]) for row in rows]
        out.print("", table(header, rows))
        if target in result.kappa:
            out.print(f"Kappa between coder and model: {result.kappa[target]:.2f}")
    out.print()
