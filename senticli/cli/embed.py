"""`senticli embed`."""

from pathlib import Path
from typing import Any

from senticli.cli.console import say
from senticli.cli.options import options_of
from senticli.cli.progress import TerminalListener
from senticli.vectors import embed


@options_of(embed, output=...)
def command(output: Path, **arguments: Any) -> None:
    """Example: senticli embed posts.jsonl -o vectors.txt"""
    with TerminalListener() as listener:
        count, width = embed(output=output, **arguments, listener=listener).matrix.shape
    say(f"Saved {count:,} vectors of width {width}.", "green")
    say(f"Next: senticli train LABELED --vectors {output} -o my-model")
