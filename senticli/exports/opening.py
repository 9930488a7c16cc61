"""Opening all that a user gives: files, folders, archives, or a table in memory."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from senticli.column_names import SHEET_DRAW
from senticli.errors import NoPostsError, SenticliError
from senticli.exports.export import Export
from senticli.exports.options import ReadOptions
from senticli.exports.sources import as_paths, exports_in, find_inputs
from senticli.exports.twins import find_twins
from senticli.exports.users import UsersFile
from senticli.formats import FORMATS, Member, is_archive, suffix

#: These mostly hold the other files of their folder once more, so they are read only by themselves.
_BUNDLES = (".zip", *FORMATS["sqlite"].suffixes)


def open_exports(
    sources: Any, options: ReadOptions, on_skip: Callable[[str], None] = lambda note: None
) -> Iterator[Export]:
    """Open each file of some paths, folders and archives, or the one table in memory.

    A file that was only found, and holds no posts of its own, is left out. `on_skip` is told why.
    """
    users = UsersFile(options) if options.users is not None else None
    if (paths := as_paths(sources)) is None:
        yield Export(sources, options, users)
        return
    files = _files(paths, options, on_skip)
    named = files.keys() & set(paths)
    if len(files) == 1 and any(files.values()):  # an archive's only export
        named = set(files)

    def open_file(path: Path) -> Export:
        return Export(path, options, users, files[path], is_named=path in named)

    def describe(path: Path) -> tuple[np.ndarray, int] | None:
        with suppress(NoPostsError):
            export = open_file(path)
            return _post_hashes(export), len(export.mapping)
        return None

    twins = find_twins([path for path in files if path not in named], describe)
    opened, refusal = False, None
    for path in files:
        if path in twins:
            on_skip(f"Left out {path}: all its posts are in {twins[path].name}.")
            continue
        try:
            export = open_file(path)
        except NoPostsError as error:
            if path in named:
                raise
            refusal = refusal or error
            on_skip(f"Left out {path}: it has no known text column.")
            continue
        if path not in named and SHEET_DRAW in export.columns:
            on_skip(f"Left out {path}: it is a sheet for coders.")
            continue
        opened = True
        yield export
    if not opened:
        raise refusal or SenticliError(f"{paths[0]} holds no export of posts.")


def _files(
    paths: list[Path], options: ReadOptions, on_skip: Callable[[str], None]
) -> dict[Path, Member | None]:
    """Return the files to read, each with its member if it lies in an archive."""
    named, tables = set(paths), [path.resolve() for path in as_paths(options.users) or ()]
    found = [path for path in find_inputs(paths) if path in named or path.resolve() not in tables]
    has_others = any(suffix(path) not in _BUNDLES for path in found)
    files: dict[Path, Member | None] = {}
    for path in found:
        if path not in named and has_others and suffix(path) in _BUNDLES:
            on_skip(f"Left out {path}, which may repeat the other files. Name it to read it.")
        elif is_archive(path):
            files |= exports_in(path)
        else:
            files[path] = None
    return files


def _post_hashes(export: Export) -> np.ndarray:
    hashes = [np.empty(0, np.int64)]
    for block in export.blocks():
        parsed = export.parser.parse(block, ["id"])
        posts = zip(parsed.keys("id"), map(str.strip, parsed.texts()), strict=True)
        hashes.append(np.fromiter(map(hash, posts), np.int64))
    return np.sort(np.concatenate(hashes))
