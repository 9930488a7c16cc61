"""The `senticli` program: its commands, and how errors end it."""

import io
import os
import sys
from importlib import import_module
from inspect import getdoc
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from senticli import __version__
from senticli.errors import SenticliError

#: Help panel -> command -> what it does. Each is the object `command` in the module of its name.
COMMANDS = {
    "Label": {
        "label": "Add sentiment and emotion to every post of an export.",
        "inspect": "Show how an export is read: columns, fill rates, faults and first posts.",
        "explain": "Show what each word and attribute adds to a post's labels.",
    },
    "Report": {
        "report": "Turn labeled posts into one offline page of findings.",
        "sample": "Draw random posts for people to code.",
    },
    "Train": {
        "train": "Train a model on your own labels.",
        "eval": "Score a model against people's labels.",
        "embed": "Train word vectors on your posts, for `train --vectors`.",
        "models": "List the installed models and those in this folder, or describe one.",
    },
    "Study": {
        "ablate": "Find out which attributes help.",
        "compare": "Compare the paper's six models, trained from scratch.",
        "plugins": "List, start and check plugins.",
    },
}


class _Program(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Run the command. A closed pipe, as after `head`, is no failure."""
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


def _build_app(asked: str | None) -> typer.Typer:
    """Return the program. Only the command that is `asked` for is imported, to start fast."""
    app = typer.Typer(
        cls=_Program,
        callback=_program,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for panel, summaries in COMMANDS.items():
        for name, summary in summaries.items():
            if name != asked:
                app.command(name, help=summary, rich_help_panel=panel)(lambda: None)
                continue
            command = import_module(f"senticli.cli.{name}").command
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, help=f"{summary}\n\n{command.info.help}")
            else:
                app.command(name, cls=_Command, help=f"{summary}\n\n{getdoc(command)}")(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run the program. An error that the user can mend ends it with a message and its status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    asked = next((word for word in arguments if not word.startswith("-")), None)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A GBK console can't show every post. A file or a pipe can hold them all.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        _build_app(asked)(arguments, prog_name="senticli")
    except (SenticliError, OSError) as error:
        from senticli.cli.console import show_error

        show_error(error)
        sys.exit(getattr(error, "exit_status", 1))
