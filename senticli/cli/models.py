from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from senticli.cli import options as shared

if TYPE_CHECKING:
    from senticli.model.manifest import Manifest


def command(
    model: Annotated[
        str | None, typer.Argument(metavar="[NAME|DIR]", help="The model to describe.")
    ] = None,
    json: shared.Json = False,
) -> None:
    """List the shipped models and those in this folder, or describe one.

    Example: senticli models weibo
    """
    from senticli.cli.console import out, plain, print_json, table
    from senticli.model.folder import CARD, MANIFEST, WEIGHTS, locate, read_manifest, shipped

    if model:
        folders = {model: locate(model)}
    else:
        here = [path.parent for path in sorted(Path().glob(f"*/{WEIGHTS}"))]
        folders = shipped() | {f"./{path}": path for path in here if (path / MANIFEST).is_file()}
    manifests = {name: read_manifest(folder) for name, folder in folders.items()}
    if json:
        shown = ("recipe", "targets", "attributes", "chinese", "fingerprint", "provenance")
        rows = [{"name": n} | {k: getattr(m, k) for k in shown} for n, m in manifests.items()]
        print_json(rows[0] if model else rows)
    elif model:
        describe(model, manifests[model])
        out.print(plain(f"Model card: {folders[model] / CARD}"), soft_wrap=True)
    else:
        listing = (
            (name, " + ".join(m.branches), ", ".join(m.targets), ", ".join(m.attributes) or "none")
            for name, m in manifests.items()
        )
        out.print(table(("Model", "Branches", "Targets", "Attributes"), listing, left=4))


def describe(name: str, manifest: "Manifest", to_stderr: bool = False) -> None:
    from senticli.cli.console import err, out, table
    from senticli.model.card import facts

    (err if to_stderr else out).print(table(("Model", name), facts(manifest), left=2))
