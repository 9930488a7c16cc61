"""`OUT.meta.json`: the model, columns and counts of an output, for scripts and for `report`."""

import json
from pathlib import Path
from typing import Any

from senticli.files import write_atomically

FORMAT = 1


def companion_path(output: Path, ending: str) -> Path:
    """Return the path of a file beside an output, named after it."""
    return output.with_name(f"{output.name}.{ending}")


def meta_path(output: Path | str) -> Path:
    """Return the path of an output's description."""
    return companion_path(Path(output), "meta.json")


def read_meta(output: Path | str) -> dict[str, Any] | None:
    """Return an output's description, or None if it has none that this version can read."""
    return read_json(meta_path(output))


def read_json(path: Path) -> dict[str, Any] | None:
    """Return what `write_json` wrote, or None if it is missing, damaged or of another format."""
    try:
        content = json.loads(path.read_bytes())
    except OSError, ValueError:
        return None
    return content if isinstance(content, dict) and content.get("format") == FORMAT else None


def write_json(path: Path, content: dict[str, Any], indent: int | None = None) -> None:
    """Write a JSON file with its format version."""
    text = json.dumps({"format": FORMAT, **content}, ensure_ascii=False, indent=indent)
    write_atomically(path, f"{text}\n".encode(errors="backslashreplace"))  # names have stray bytes


def stamp(path: Path) -> list[int] | None:
    """Return a file's size and time, which tell one version from the next without reading it."""
    if not path.is_file():
        return None
    log = path.with_name(f"{path.name}-wal")  # where SQLite keeps a database's newest rows
    statuses = [file.stat() for file in (path, log) if file.is_file()]
    return [number for status in statuses for number in (status.st_size, status.st_mtime_ns)]
