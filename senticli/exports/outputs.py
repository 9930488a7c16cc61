"""Outputs that are written in one piece: where they may go, and how they get there."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from senticli.errors import SenticliError, UsageError
from senticli.exports.sources import as_paths


def claim(
    output: str | PathLike[str], suffixes: tuple[str, ...], inputs: Iterable[Any], force: bool
) -> Path:
    """Refuse, before any time is spent, a file that must not be written. No `suffixes`: any."""
    path = Path(output)
    if path.is_dir():
        raise UsageError(f"'{path}' is a folder. Give the name of a file.")
    if suffixes and path.suffix.lower() not in suffixes:
        raise UsageError(f"'{path}' must be the name of a file that ends in {suffixes[0]}.")
    if path.exists():
        files = (file for source in inputs for file in as_paths(source) or ())
        if any(file.exists() and path.samefile(file) for file in files):
            raise SenticliError(
                f"'{path}' is an input, and is never replaced. Choose another name."
            )
        if not force:
            raise SenticliError(f"'{path}' exists. Pass --force to replace it.")
    return path


def write_whole(path: Path, content: bytes) -> None:
    """The file appears under its name only when it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
