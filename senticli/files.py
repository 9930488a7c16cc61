"""Whole files: where an output may go, how it gets there, and whether a file has changed."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from zlib import crc32

from senticli.errors import SenticliError, UsageError

_IN_USE = (5, 32)  # Windows' "access denied" and "sharing violation"
_WAITS = (0.05, 0.2, 0.5, 1, 2)  # seconds


def check_output(
    output: str | PathLike[str], suffixes: tuple[str, ...], inputs: Iterable[Path], force: bool
) -> Path:
    """Refuse, before any work, a file that must not be written. Without `suffixes`, any will do."""
    path = Path(output)
    if path.is_dir():
        raise UsageError(f"'{path}' is a folder. Give the name of a file.")
    if suffixes and path.suffix.lower() not in suffixes:
        raise UsageError(f"'{path}' must be the name of a file that ends in {suffixes[0]}.")
    if path.exists():
        if any(file.exists() and path.samefile(file) for file in inputs):
            raise SenticliError(
                f"'{path}' is an input, and is never replaced. Choose another name."
            )
        if not force:
            raise SenticliError(f"'{path}' exists. Pass --force to replace it.")
    return path


def rename(source: Path, target: Path) -> None:
    """Move a file or a folder into place. On Windows, wait for a scanner that holds it."""
    for wait in (*_WAITS, None):
        try:
            source.replace(target)
            return
        except OSError as error:
            if wait is None or getattr(error, "winerror", None) not in _IN_USE:
                raise
            time.sleep(wait)


def draft_path(path: Path) -> Path:
    """Return where `replacing` writes, and where a kill may leave a file."""
    return path.with_name(f".{path.name}.partial")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_path(path)
    try:
        yield draft
        rename(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file so that a kill leaves the old one or the new one, never half of one."""
    with replacing(path) as draft:
        draft.write_bytes(content)


def file_checksum(path: Path, size: int) -> int | None:
    """Return the checksum of a file's first `size` bytes, or None if it has fewer."""
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(min(size, 1 << 20)):
            checksum, size = crc32(chunk, checksum), size - len(chunk)
    return None if size else checksum
