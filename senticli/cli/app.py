"""The `senticli` program: its commands, and how errors end it."""

import io
import os
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated

import typer

from senticli import __version__
from senticli.errors import SenticliError

#: Help panel -> commands. Each is the object `command` in the module of its name.
COMMANDS = {
    "Label": ("label", "inspect", "explain"),
    "Report": ("report", "sample"),
    "Train": ("train", "eval", "embed", "models"),
    "Study": ("ablate", "compare", "plugins"),
}


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"senticli {__version__}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Label exports of Weibo posts with sentiment and emotion.

    Example: senticli label posts.jsonl
    """


def build_app() -> typer.Typer:
    app = typer.Typer(
        callback=_program,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for panel, names in COMMANDS.items():
        for name in names:
            if not find_spec(f"senticli.cli.{name}"):
                continue
            command = import_module(f"senticli.cli.{name}").command
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, rich_help_panel=panel)
            else:
                app.command(name, rich_help_panel=panel)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a GBK console can't show every post
    try:
        build_app()(arguments, prog_name="senticli")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit flushes again
    except (SenticliError, OSError) as error:
        from senticli.cli.console import show_error

        show_error(error)
        sys.exit(getattr(error, "exit_status", 1))
