"""`OUT.meta.json`: the model, columns and counts of an output, for scripts and for `report`."""

import json
from pathlib import Path
from typing import Any

from senticli.files import write_atomically

FORMAT = 1


def beside(output: Path, ending: str) -> Path:
    return output.with_name(f"{output.name}.{ending}")


def meta_path(output: Path | str) -> Path:
    return beside(Path(output), "meta.json")


def read_meta(output: Path | str) -> dict[str, Any] | None:
    """None if the file has no description that this version can read."""
    return read_json(meta_path(output))


def read_json(path: Path) -> dict[str, Any] | None:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return content if isinstance(content, dict) and content.get("format") == FORMAT else None


def write_json(path: Path, content: dict[str, Any], indent: int | None = None) -> None:
    """Write a JSON file with its format version."""
    text = json.dumps({"format": FORMAT, **content}, ensure_ascii=False, indent=indent)
    write_atomically(path, f"{text}\n".encode(errors="backslashreplace"))  # names have stray bytes


def stamp(path: Path) -> list[int] | None:
    """Tells one version of a file from the next without reading it."""
    return [(status := path.stat()).st_size, status.st_mtime_ns] if path.is_file() else None
