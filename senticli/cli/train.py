"""`senticli train`."""

from pathlib import Path
from typing import Any

from senticli.cli.console import err, say, table
from senticli.cli.options import options_of
from senticli.cli.progress import TerminalListener
from senticli.model import describe_model
from senticli.registry import registry
from senticli.training import train


@options_of(train)
def command(output: Path, **arguments: Any) -> None:
    """Example: senticli train coded.xlsx -o my-model"""
    with TerminalListener() as listener:
        model = train(output=output, **arguments, listener=listener)
    err.print(table(("Model", str(output)), describe_model(model.info), left=2))
    name = f"./{output}" if registry().model(str(output)) else output
    say(f"Saved. Next: senticli label FILE --model {name}", "green")
