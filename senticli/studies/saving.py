"""A study's folder, and its results as files and as a frame."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from senticli.cells import guard_formula
from senticli.files import check_output, write_together
from senticli.options import PathName
from senticli.studies.synthetic import PLANTED, synthetic_posts
from senticli.studies.tables import Results

#: In an output's name, this stands for the study's key: another study gets another folder.
_KEY = "{study}"

SYNTHETIC_FILE = "synthetic.jsonl"
_JSON, _CSV, _PAGE = "results.json", "results.csv", "results.html"


def open_folder(
    output: PathName | None, key: str, force: bool, inputs: Collection[str]
) -> Path | None:
    """Make the folder for runs and results, or refuse it before any time is spent."""
    if output is None:
        return None
    folder = Path(str(output).replace(_KEY, key[:8]))
    replaceable = force or _saved_key(folder) == key
    for name in (_JSON, _CSV, _PAGE, SYNTHETIC_FILE):
        check_output(folder / name, (), map(Path, inputs), replaceable)
    (folder / "runs").mkdir(parents=True, exist_ok=True)
    return folder


def as_frame(results: Results) -> pd.DataFrame:
    """Return a frame with a row for each variant, and all else in its `.attrs`."""
    frame = pd.DataFrame(results["variants"]).assign(synthetic=results["synthetic"])
    frame.attrs = results
    return frame


def save_results(results: Results, page: str, folder: Path, force: bool) -> None:
    """Write the JSON, the CSV and the page. Without `force`, this study's own files stay."""
    table = as_frame(results)
    if results["synthetic"]:
        table["planted"] = PLANTED
    files = {
        _JSON: json.dumps(results, indent=2) + "\n",
        _CSV: "\ufeff" + table.map(_cell).to_csv(index=False, float_format="%.6g"),
        _PAGE: page,
    }
    if results["synthetic"]:
        lines = (json.dumps(post, ensure_ascii=False) + "\n" for post in synthetic_posts())
        files[SYNTHETIC_FILE] = "".join(lines)
    contents = {folder / name: text.encode(errors="replace") for name, text in files.items()}
    write_together({path: data for path, data in contents.items() if force or not path.exists()})


def _saved_key(folder: Path) -> str | None:
    try:
        return json.loads((folder / _JSON).read_bytes())["study"]
    except OSError, ValueError, KeyError, TypeError:
        return None


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = ",".join(map(str, value))
    return guard_formula(value) if isinstance(value, str) else value
