"""The `senticli` program: its commands, and how errors end it."""

import io
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from senticli import __version__
from senticli.errors import SenticliError

#: Help panel -> commands. Each is the object `command` in the module of its name.
COMMANDS = {
    "Label": ("label", "inspect", "explain"),
    "Report": ("report", "sample"),
    "Train": ("train", "eval", "embed", "models"),
    "Study": ("ablate", "compare", "plugins"),
}


class _Program(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """A reader that has seen enough, such as `head`, is no failure."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # exit flushes again
            return None


class _Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        for parameter in self.get_params(ctx):
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""  # instead of <bool>, which looks as if it took a value
        super().format_help(ctx, formatter)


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
        cls=_Program,
        callback=_program,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for panel, names in COMMANDS.items():
        for name in names:
            command = import_module(f"senticli.cli.{name}").command
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, rich_help_panel=panel)
            else:
                app.command(name, cls=_Command, rich_help_panel=panel)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a GBK console can't show every post
    try:
        build_app()(arguments, prog_name="senticli")
    except (SenticliError, OSError) as error:
        from senticli.cli.console import show_error

        show_error(error)
        sys.exit(getattr(error, "exit_status", 1))
