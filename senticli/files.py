"""Whole files: where an output may go, how it gets there, and whether a file has changed."""

import errno
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from os import PathLike
from pathlib import Path

from zlib_ng.zlib_ng import crc32

from senticli.errors import SenticliError, UsageError

_IN_USE = (5, 32)  # Windows' "access denied" and "sharing violation"
_PROBE = 8192  # bytes; a file system may keep fewer in the folder itself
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
    check_writable(path)
    return path


def check_writable(path: Path) -> None:
    """Refuse an output that is locked, in a read-only folder or on a full disk."""
    with writing(path):
        if path.is_file():
            path.open("r+b").close()
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(bytes(_PROBE))


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Blame a failure on the file that the user named, and not on some draft of it."""
    try:
        yield
    except OSError as error:
        raise unwritable(path, error) from error


def unwritable(path: Path, error: OSError) -> SenticliError:
    """Return the error for an output that can't be written."""
    advice = "Free some space" if error.errno == errno.ENOSPC else "Close it if it is open in Excel"
    return SenticliError(
        f"{path} can't be written: {error.strerror or error}.\n"
        f"{advice}, or choose another place with -o."
    )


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
    draft = draft_path(path)
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            rename(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file so that a kill leaves the old one or the new one, never half of one."""
    write_together({path: content})


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Write several outputs, of which none appears unless all could be written."""
    with ExitStack() as drafts:
        for path, content in reversed(list(contents.items())):  # so the first is moved first
            drafts.enter_context(replacing(path)).write_bytes(content)


def file_checksum(path: Path, size: int) -> int | None:
    """Return the checksum of a file's first `size` bytes, or None if it has fewer."""
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(min(size, 1 << 20)):
            checksum, size = crc32(chunk, checksum), size - len(chunk)
    return None if size else checksum
