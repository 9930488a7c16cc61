"""What `report` and `sample` share, because they must count the same posts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from senticli.reporting.census import Counts

_PANEL = "Which posts count"

Labeled = Annotated[
    list[Path], typer.Argument(help="Files that `label` wrote.", show_default=False)
]
Lang = Annotated[str, typer.Option(metavar="en|zh", help="English or Chinese.")]
Since = Annotated[
    str | None, typer.Option(metavar="DATE", help="The first day or time.", rich_help_panel=_PANEL)
]
Until = Annotated[
    str | None, typer.Option(metavar="DATE", help="The last day or time.", rich_help_panel=_PANEL)
]
Dedupe = Annotated[
    str,
    typer.Option(
        metavar="auto|none|A,B",
        help="What duplicates share. auto: id and text, or else author, time and text.",
        rich_help_panel=_PANEL,
    ),
]
Prefix = Annotated[
    str | None, typer.Option(metavar="P", help="Of the predictions, if the file has several sets.")
]
Labeler = Annotated[
    str | None,
    typer.Option("--model", metavar="NAME|DIR", help="The model that labeled, if it has moved."),
]


@contextmanager
def reading_progress() -> Iterator[Callable[[int], None]]:
    from senticli.cli.console import err, plain

    with err.status(plain("Reading"), spinner="line") as status:
        yield lambda read: status.update(plain(f"Read {read:,} records"))


def show_counts(counts: "Counts", notes: list[str]) -> None:
    from senticli.cli.console import say

    for note in notes:
        say(note, "yellow")
    left_out = {
        "duplicates": counts.duplicates,
        "skipped by the model": counts.skipped.total(),
        "outside the period": counts.outside,
        "without a time": counts.undated,
    }
    why = ", ".join(f"{reason}: {count:,}" for reason, count in left_out.items() if count)
    say(f"Counted {counts.counted:,} of {counts.read:,} records{why and f' ({why})'}.")
