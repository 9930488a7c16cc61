"""From the paths that a user gives to the files that may hold posts."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from senticli.errors import SenticliError
from senticli.formats import STANDARD_INPUT, SUFFIXES, Member, members_of, suffix

#: Hidden and lock files; senticli's own files; users tables; a crawler's ids and login.
_NO_POSTS = re.compile(
    r"^\.|^~\$|^__MACOSX$"
    r"|\.labeled\.|\.meta\.json$|\.rejects\.|\.partial(\.|$)"
    r"|^users?\.|^user_id_list|^cookies?\.|^readme\.",
    re.IGNORECASE,
)

_FOUND = (*SUFFIXES, ".zip")


def as_paths(source: Any) -> list[Path] | None:
    """Return the paths in an argument of the Python API, or None if it holds the posts."""
    if isinstance(source, str | os.PathLike):
        return [Path(source)]
    if isinstance(source, list | tuple) and source and all(map(_is_path, source)):
        return list(map(Path, source))
    return None


def input_paths(*sources: Any) -> list[Path]:
    """Return the paths among several arguments, of which some may be posts in memory, or None."""
    return [path for source in sources for path in as_paths(source) or ()]


def _is_path(item: Any) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    is_folder = bool(item.strip("./\\ ")) and os.path.isdir(item)  # noqa: PTH112 (never raises)
    return is_folder or (suffix(Path(item)) in _FOUND and "://" not in item)


def find_inputs(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Return each file once, in order. Folders are searched, and "-" stays as it is."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        for file in _files(path):
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _files(path: Path) -> list[Path]:
    if path != STANDARD_INPUT and path.is_dir():
        if files := list(_walk(path)):
            return files
        raise SenticliError(
            f"The folder {path} holds no exports ({', '.join(_FOUND)}).\n"
            "Labeled files and users tables are left out: name such a file to read it."
        )
    if path == STANDARD_INPUT or path.exists():
        return [path]
    if not path.is_absolute() and (matches := sorted(Path().glob(str(path)))):
        return [file for match in matches for file in _files(match)]  # Windows leaves * to us
    beside = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
    near = get_close_matches(path.name, beside, n=1)
    guess = f" Did you mean {path.with_name(near[0])}?" if near else ""
    raise SenticliError(f"There is no file or folder {path}.{guess}")


def exports_in(archive: Path) -> dict[Path, Member]:
    """Return the files of an archive that may hold posts, by their paths if it were a folder."""
    members = {
        archive / member.name: member
        for member in members_of(archive)
        if not any(map(_NO_POSTS.search, member.name.parts))
    }
    names = {str(archive / member.name) for member in members.values()}
    return {
        path: member
        for path, member in members.items()
        if suffix(path) in SUFFIXES and not _is_copy(path, names.__contains__)
    }


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if _NO_POSTS.search(path.name):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path)
        elif path.is_file() and suffix(path) in _FOUND and not _is_copy(path, os.path.exists):
            yield path


def _is_copy(path: Path, exists: Callable[[str], bool]) -> bool:
    """Return whether a file is an output, or the text page beside weiboSpider's table."""
    twins = [path.with_name(f"{path.name}.meta.json")]
    if path.suffix == ".txt" and path.stem.isdecimal():
        twins += [path.with_suffix(".csv"), path.with_suffix(".json")]
    return any(exists(str(twin)) for twin in twins)
