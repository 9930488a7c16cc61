"""What `ablate` and `compare` both print."""

from typing import Any

from senticli.cli.console import err, out, plain, print_json, say
from senticli.studies import tables


def show_study(results: dict[str, Any], as_json: bool, with_own_file: str) -> None:
    """Say where a study's results are and what a reader must know first, or print them all."""
    say(f"Saved results.html, results.csv and results.json in {results['folder']}")
    if results["synthetic"]:
        say(f"These posts were synthetic. For your own: {with_own_file}")
    for line in tables.caveats(results):
        (err if as_json else out).print(plain(line, "yellow"))
    if as_json:
        print_json(results)
