from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from senticli.cli import options as shared
from senticli.errors import SenticliError

if TYPE_CHECKING:
    from senticli.registry import Part
    from senticli.testing import Verdict

command = typer.Typer(
    no_args_is_help=True,
    help="List, start and check plugins.\n\nExample: senticli plugins list",
)


@command.command("list")
def list_parts(as_json: shared.Json = False) -> None:
    """Show the installed extractors, classifiers, recipes and segmenters.

    Example: senticli plugins list --json
    """
    from senticli.cli.console import out, print_json, say, table
    from senticli.registry import KINDS, registry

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


def _described(part: "Part") -> dict[str, Any]:
    import json

    spec = json.loads(json.dumps(vars(part.spec), default=str), parse_constant=str)
    return spec | {"plugin": part.entry_point, "package": part.package, "version": part.version}


@command.command()
def new(
    name: Annotated[str, typer.Argument(help="Its name, and that of its extractor and recipe.")],
) -> None:
    """Write a working plugin package, senticli-NAME, to change into your own.

    Example: senticli plugins new emoji-counts
    """
    from senticli.cli.console import say
    from senticli.scaffold import write_plugin

    name = name.removeprefix("senticli-")
    folder = write_plugin(name, Path())
    say(f"Wrote {folder}/. Next:", "green")
    say(f"  pip install -e ./{folder}")
    say(f"  senticli train LABELED --recipe {name} -o my-model")
    say("  senticli label POSTS --model my-model")
    say(f"After each change: senticli plugins check {name}")


@command.command()
def check(
    name: Annotated[
        str | None, typer.Argument(help="A plugin, as `plugins list` names it; all if unset.")
    ] = None,
    settings: shared.Set = None,
) -> None:
    """Hold a plugin's parts to the contract, and say what to change.

    Example: senticli plugins check builtin
    """
    from senticli.cli.console import out
    from senticli.testing import check_plugins

    passed = failed = 0
    for verdict in check_plugins(name, shared.pairs("--set", settings)):
        _show(verdict)
        passed += len(verdict.passed)
        failed += len(verdict.failed)
    if failed:
        raise SenticliError(f"{failed} of {passed + failed} checks failed.")
    out.print(f"All {passed} checks passed.")


def _show(verdict: "Verdict") -> None:
    from rich.padding import Padding

    from senticli.cli.console import out, plain

    if verdict.skipped:
        out.print(plain("skip  ", "yellow") + plain(f"{verdict.subject}: {verdict.skipped}"))
    elif not verdict.failed:
        out.print(plain("ok    ", "green") + plain(verdict.subject))
    for check, fault in verdict.failed.items():
        out.print(plain("FAIL  ", "bold red") + plain(f"{verdict.subject}: {check}"))
        out.print(Padding(plain(fault), (0, 0, 0, 6), expand=False))
