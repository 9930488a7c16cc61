"""`senticli inspect`: how a file is understood, before any time is spent on it."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from senticli.cli import options as shared
from senticli.exports.options import ReadOptions
from senticli.exports.sources import find_inputs

if TYPE_CHECKING:
    from senticli.exports.inspection import Inspection
    from senticli.posts import Posts

_SHOWN = 120  # characters of a post


@shared.reads_posts
def command(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Exports or folders; - for a pipe.")
    ],
    target: shared.Target = None,
    as_json: shared.Json = False,
    **reading: Any,
) -> None:
    """Show how an export is read: columns, fill rates, faults and first posts.

    Example: senticli inspect posts.csv --users users.csv
    """
    find_inputs(files)

    from senticli.cli.console import out, print_json, say
    from senticli.exports.export import open_exports
    from senticli.exports.inspection import inspect

    labels = [item.rpartition("=")[2] for item in target or ()]
    results: list[dict[str, object]] = []
    for export in open_exports(files, ReadOptions(**reading), say):
        found = inspect(export, labels)
        posts = _as_a_model_sees(found.first)
        if not as_json:
            out.line(1 if results else 0)
            _show(found)
            _show_posts(posts)
        results.append(asdict(found) | {"first": posts})
    if as_json:
        print_json(results[0] if len(files) == 1 and not files[0].is_dir() else results)


def _as_a_model_sees(posts: "Posts") -> list[dict[str, Any]]:
    from senticli.model.predictions import SKIP_REASONS
    from senticli.model.prepared import Preparation

    prepared = Preparation(tuple(posts.attributes))(posts)
    return [
        {
            "text": posts.texts[row],
            "cleaned": prepared.texts[row],
            "skipped": SKIP_REASONS[prepared.skipped[row]] or None,
            "attributes": {
                name: value.isoformat() if name == "time" else value
                for name, values in posts.attributes.items()
                if (value := values[row]) is not None
            },
            "tokens": [
                tokens[row]
                for name, tokens in prepared.tokens.items()
                if posts.attributes[name][row] is not None
            ],
        }
        for row in range(len(posts))
    ]


def _show(found: "Inspection") -> None:
    from senticli.cli.console import out, plain, table

    def line(text: str, style: str = "") -> None:
        out.print(plain(text, style), soft_wrap=True)

    def share(count: int) -> str:
        return f"{count / (found.records or 1):.1%}"

    separator = f"separated by {found.delimiter!r}" if found.delimiter not in (None, ",") else None
    line(found.file, "bold")
    line(f"Format: {', '.join(filter(None, (found.format, found.encoding, separator)))}")
    line(
        f"Records: {found.records:,}" + f"; rejected lines: {found.rejects:,}" * (found.rejects > 0)
    )
    repeated_ids = f", {found.repeated_ids:,} by id" if "id" in found.fields else ""
    line(f"Duplicates: {found.repeated_texts:,} by text{repeated_ids}")
    for note in found.notes:
        line(note, "yellow")

    out.line()
    rows = [
        (name, field.column, share(field.filled), f"{field.unparsed:,}" if field.unparsed else "")
        for name, field in found.fields.items()
    ]
    out.print(table(("Field", "Column", "Filled", "Unparsed"), rows, left=2))
    out.line()
    for name, field in found.fields.items():
        if field.unparsed:
            examples = " | ".join(example[:30] for example in field.unparsed_examples)
            line(f"Unparsed {name}: {examples}")
    used = {field.column for field in found.fields.values()}
    if others := [column for column in found.columns if column not in used]:
        more = f" and {len(others) - 20} more" if len(others) > 20 else ""
        out.print(plain(f"Other columns: {', '.join(others[:20])}{more}"))

    for column, classes in found.classes.items():
        balance = [(name, f"{count:,}", share(count)) for name, count in classes.items()]
        out.line()
        out.print(table((column, "Records", "Share"), balance))


def _show_posts(posts: list[dict[str, Any]]) -> None:
    from senticli.cli.console import out, plain

    if posts:
        out.print(plain("\nThe first posts, as a model sees them", "bold"))
    for number, post in enumerate(posts, 1):
        text = post["cleaned"][:_SHOWN] + "..." * (len(post["cleaned"]) > _SHOWN)
        skipped = f"(skipped: {post['skipped']}) " if post["skipped"] else ""
        out.print(plain(f"{number}. {skipped}{text}".rstrip()), soft_wrap=True)
        if post["tokens"]:
            out.print(plain("   " + ", ".join(post["tokens"]), "dim"), soft_wrap=True)
