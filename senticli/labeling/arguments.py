"""Tells the paths that `label` is given from the texts that it is given."""

import os
import re
from pathlib import Path
from typing import Any

from senticli.errors import UsageError

_SUFFIX = re.compile(r"\.[A-Za-z]{2,}$")


def find_paths(posts: Any, has_output: bool) -> list[Path] | None:
    """Return the paths in `label`'s first argument, or None if it holds the posts themselves."""
    if isinstance(posts, str | os.PathLike):
        return [Path(posts)]
    if not (isinstance(posts, list | tuple) and posts):
        return None
    if all(isinstance(item, str | os.PathLike) for item in posts):
        is_meant = has_output or not all(isinstance(item, str) for item in posts)
        if is_meant or all(map(os.path.isfile, posts)):  # it stops at the first text
            return list(map(Path, posts))
    if file := next(filter(_is_file, posts), None):
        raise UsageError(
            f"The list has both the file {file} and strings that are no files.\n"
            "Give only existing files, or only texts, as in [{'text': ...}]."
        )
    return None


def _is_file(item: Any) -> bool:
    """Return whether an item names a file. The disk is asked only if it ends like a file's name."""
    if not (isinstance(item, str) and _SUFFIX.search(item[-8:])):
        return False
    return os.path.isfile(item)  # noqa: PTH113 (never raises)
