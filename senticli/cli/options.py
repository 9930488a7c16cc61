"""Options that several commands share, so that they are named and explained alike."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from senticli.errors import UsageError


def _option(panel: str | None, name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel=panel)


_READ, _LABELS, _BUILD = "Reading posts", "Reading labels", "Building the model"

TextColumn = Annotated[
    str | None, _option(_READ, "--text-column", "C", "The text's column: a name, a.b or 0, 1, ...")
]
Map = Annotated[
    list[str] | None, _option(_READ, "--map", "FIELD=COLUMN", "Where a field is. Repeatable.")
]
Users = Annotated[Path | None, _option(_READ, "--users", "FILE", "The authors' table, to join.")]
Sheet = Annotated[str | None, _option(_READ, "--sheet", "S", "The sheet of a workbook.")]
Encoding = Annotated[
    str | None, _option(_READ, "--encoding", "E", "The text encoding, if detection is wrong.")
]
Timezone = Annotated[
    str | None, _option(_READ, "--timezone", "Z", "Zone of times that name none; China's if unset.")
]
_READING = {
    "text_column": TextColumn,
    "map": Map,
    "users": Users,
    "sheet": Sheet,
    "encoding": Encoding,
    "timezone": Timezone,
}

Target = Annotated[
    list[str] | None,
    _option(_LABELS, "--target", "[NAME=]COLUMN", "A column of labels. Repeatable."),
]
Classes = Annotated[
    str | None, _option(_LABELS, "--classes", "CODE=CLASS,...", "As in 0=negative,1=positive.")
]

Recipe = Annotated[
    str | None, _option(_BUILD, "--recipe", "R", "ucrnn if unset; see `senticli plugins list`.")
]
Extractors = Annotated[
    list[str] | None,
    _option(_BUILD, "--extractor", "E", "Replace the recipe's branches. Repeatable."),
]
Classifier = Annotated[
    str | None, _option(_BUILD, "--classifier", "C", "Replace the recipe's classifier.")
]
Set = Annotated[
    list[str] | None, _option(_BUILD, "--set", "PART.KEY=VALUE", "Change a setting. Repeatable.")
]
Start = Annotated[
    str | None,
    _option(_BUILD, "--from", "MODEL|none", "The model to start from; weibo where it fits."),
]

Model = Annotated[str, _option(None, "--model", "NAME|DIR", "A shipped model or a model folder.")]
Attrs = Annotated[
    str | None,
    _option(None, "--attrs", "A,B|all|none", "Those to read; the model's choice if unset."),
]
Device = Annotated[str, _option(None, "--device", "cpu|cuda", "Where the network runs.")]
Seed = Annotated[
    int, typer.Option("--seed", metavar="N", min=0, help="Seed of all random choices.")
]
Workers = Annotated[
    int | None,
    typer.Option("--workers", metavar="N", min=1, help="Processes; one a core if unset."),
]
Force = Annotated[bool, typer.Option("--force", help="Replace an existing output.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]


def reads_posts(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for reading posts, which it gets, checked, as `**reading`."""

    @wraps(command)
    def with_reading(**arguments: Any) -> None:
        from senticli.exports.options import ReadOptions

        arguments["map"] = pairs("--map", arguments["map"])
        ReadOptions(**{name: arguments[name] for name in _READING})
        command(**arguments)

    *own, _ = signature(command).parameters.values()
    added = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in _READING.items()
    ]
    with_reading.__signature__ = Signature([*own, *added])  # type: ignore[attr-defined]
    with_reading.__annotations__ = {item.name: item.annotation for item in (*own, *added)}
    return with_reading


def pairs(option: str, items: list[str] | None) -> dict[str, str]:
    """Repeated KEY=VALUE options as a dict."""
    result = {}
    for item in items or ():
        key, equals, value = item.partition("=")
        if not (equals and key.strip()):
            raise UsageError(f"{option} takes KEY=VALUE, but got '{item}'.")
        result[key.strip()] = value.strip()
    return result


def listed(value: str | None) -> list[str]:
    """A comma-separated option as a list. A Chinese keyboard's comma counts too."""
    return [item.strip() for item in (value or "").replace("，", ",").split(",") if item.strip()]
