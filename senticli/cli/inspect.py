"""`senticli inspect`: how a file is understood, before any time is spent on it."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from senticli.cli.console import out, plain, print_json, say, table
from senticli.cli.options import Json, options_of
from senticli.exports import Inspection, inspect_exports, open_exports
from senticli.model import SKIP_REASONS, Preparation
from senticli.options import ReadingWorkers, Target, input_files
from senticli.posts import Posts
from senticli.reading import read_options

_SHOWN = 120  # characters of a post


@options_of()
def command(
    files: Annotated[list[Path], input_files("Exports or folders; - for a pipe.", "FILE...")],
    target: Target = (),
    as_json: Json = False,
    workers: ReadingWorkers = None,
    **reading: Any,
) -> None:
    """Example: senticli inspect posts.csv --users users.csv"""
    labels = [item.rpartition("=")[2] for item in target]
    results: list[dict[str, object]] = []
    exports = open_exports(files, read_options(command, reading), say)
    for found in inspect_exports(exports, labels, workers):
        posts = _as_a_model_sees(found.first)
        if not as_json:
            out.line(1 if results else 0)
            _show(found)
            _show_posts(posts)
        results.append(asdict(found) | {"first": posts})
    if as_json:
        print_json(results[0] if len(files) == 1 and not files[0].is_dir() else results)


def _as_a_model_sees(posts: Posts) -> list[dict[str, Any]]:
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


def _show(found: Inspection) -> None:
    def line(text: str, style: str = "") -> None:
        out.print(plain(text, style), soft_wrap=True)

    def share(count: int) -> str:
        return f"{count / (found.records or 1):.1%}"

    separator = f"separated by {found.delimiter!r}" if found.delimiter not in (None, ",") else None
    line(found.file, "bold")
    line(f"Format: {', '.join(filter(None, (found.format, found.encoding, separator)))}")
    rejected = f"; rejected lines: {found.rejects:,}" if found.rejects else ""
    line(f"Records: {found.records:,}{rejected}")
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
    if posts:
        out.print(plain("\nThe first posts, as a model sees them", "bold"))
    for number, post in enumerate(posts, 1):
        text = post["cleaned"]
        if len(text) > _SHOWN:
            text = text[:_SHOWN] + "..."
        skipped = f"(skipped: {post['skipped']}) " if post["skipped"] else ""
        out.print(plain(f"{number}. {skipped}{text}".rstrip()), soft_wrap=True)
        if post["tokens"]:
            out.print(plain("   " + ", ".join(post["tokens"]), "dim"), soft_wrap=True)
