"""`senticli models`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from senticli.cli.console import out, plain, print_json, say, table
from senticli.cli.options import Json, options_of
from senticli.errors import SenticliError
from senticli.model import ModelInfo, describe_model, find_model, folder
from senticli.options import Option
from senticli.registry import registry

_FROM_MANIFEST = ("recipe", "attributes", "chinese", "provenance")


@options_of()
def command(
    model: Annotated[
        str | None, Option("The model to describe.", "[NAME|DIR]", positional=True)
    ] = None,
    as_json: Json = False,
) -> None:
    """Example: senticli models weibo"""
    if model and as_json:
        print_json(_as_json(find_model(model)))
    elif model:
        info = find_model(model)
        out.print(table(("Model", model), describe_model(info), left=2))
        if info.folder:
            out.print(plain(f"Model card: {info.folder / folder.CARD}"), soft_wrap=True)
    elif as_json:
        print_json(list(map(_as_json, _find_all())))
    else:
        rows = [
            (
                info.name,
                _summary(info),
                ", ".join(info.targets),
                ", ".join(info.attributes) or "none",
            )
            for info in _find_all()
        ]
        out.print(table(("Model", "What it is", "Targets", "Attributes"), rows, left=4))


def _find_all() -> Iterator[ModelInfo]:
    named = [name for name in registry().names("model") if not name.endswith(":")]
    here = [
        f"./{path.parent}"
        for path in sorted(Path().glob(f"*/{folder.WEIGHTS}"))
        if path.with_name(folder.MANIFEST).is_file()
    ]
    for name in dict.fromkeys([*named, *here]):
        try:
            yield find_model(name)
        except SenticliError as error:
            say(f"Left out {name}: {error}", "yellow")


def _summary(info: ModelInfo) -> str:
    if info.folder and not info.is_named:
        return " + ".join(folder.read_manifest(info.folder).branches)
    return registry().part("model", info.name).spec.summary


def _as_json(info: ModelInfo) -> dict[str, Any]:
    row = {"name": info.name, "targets": info.targets, "fingerprint": info.fingerprint}
    if not info.folder:
        return row | {"attributes": info.learned_attributes}
    manifest = folder.read_manifest(info.folder)
    return row | {key: getattr(manifest, key) for key in _FROM_MANIFEST}
