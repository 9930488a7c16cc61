"""`senticli plugins list`, `new` and `check`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.padding import Padding

from senticli.cli.console import out, plain, print_json, say, table
from senticli.cli.options import Json, options_of
from senticli.errors import SenticliError
from senticli.options import Option, SettingChanges
from senticli.registry import KINDS, Part, registry
from senticli.testing import CheckResult, check_plugins
from senticli.testing.scaffold import write_plugin

command = typer.Typer(no_args_is_help=True, help="Example: senticli plugins list")


@command.command("list")
@options_of()
def list_parts(as_json: Json = False) -> None:
    """Show the installed extractors, classifiers, recipes, segmenters and models.

    Example: senticli plugins list --json
    """
    installed = registry()
    by_kind = {kind: [part for part in installed.parts if part.kind == kind] for kind in KINDS}
    if as_json:
        listing = {f"{kind}s": list(map(_described, parts)) for kind, parts in by_kind.items()}
        print_json({**listing, "broken": installed.broken})
    else:
        for kind, parts in by_kind.items():
            rows = [(part.spec.name, part.entry_point, part.spec.summary) for part in parts]
            out.print(table((kind.title(), "Plugin", "What it is"), rows, left=3), "")
    for name, reason in installed.broken.items():
        say(f"The plugin '{name}' is broken, and left out: {reason}", "yellow")
    for kind, name in dict.fromkeys((part.kind, part.spec.name) for part in installed.parts):
        try:
            installed.part(kind, name)
        except SenticliError as clash:
            say(str(clash), "yellow")


def _described(part: Part) -> dict[str, Any]:
    spec = json.loads(json.dumps(vars(part.spec), default=str), parse_constant=str)
    return spec | {"plugin": part.entry_point, "package": part.package, "version": part.version}


@command.command()
def new(
    name: Annotated[str, typer.Argument(help="Its name, and that of its extractor and recipe.")],
) -> None:
    """Write a working plugin package, senticli-NAME, to change into your own.

    Example: senticli plugins new emoji-counts
    """
    name = name.removeprefix("senticli-")
    folder = write_plugin(name, Path())
    say(f"Wrote {folder}/. Next:", "green")
    say(f"  pip install -e ./{folder}")
    say(f"  senticli train LABELED --recipe {name} -o my-model")
    say("  senticli label POSTS --model my-model")
    say(f"After each change: senticli plugins check {name}")


@command.command()
@options_of()
def check(
    name: Annotated[
        str | None, Option("A plugin, as `plugins list` names it; all if unset.", positional=True)
    ] = None,
    settings: SettingChanges = None,
) -> None:
    """Hold a plugin's parts to the contract, and say what to change.

    Example: senticli plugins check builtin
    """
    passed = failed = 0
    for result in check_plugins(name, settings):
        _show(result)
        passed += len(result.passed)
        failed += len(result.failed)
    if failed:
        raise SenticliError(f"{failed} of {passed + failed} checks failed.")
    out.print(f"All {passed} checks passed.")


def _show(result: CheckResult) -> None:
    if result.skipped:
        out.print(plain("skip  ", "yellow") + plain(f"{result.subject}: {result.skipped}"))
    elif not result.failed:
        out.print(plain("ok    ", "green") + plain(result.subject))
    for check, fault in result.failed.items():
        out.print(plain("FAIL  ", "bold red") + plain(f"{result.subject}: {check}"))
        out.print(Padding(plain(fault), (0, 0, 0, 6), expand=False))
