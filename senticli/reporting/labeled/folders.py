"""What `label` has done in a folder: its outputs, those that repeat others, and what it left."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from python_calamine import CalamineWorkbook

from senticli.column_names import is_known
from senticli.datasets import DRAW
from senticli.errors import SenticliError, listing
from senticli.exports import Export, ReadOptions, find_inputs, open_exports
from senticli.fields import find_prefixes
from senticli.formats import SUFFIXES, suffix
from senticli.labeling import meta_path
from senticli.model.folder import MANIFEST
from senticli.reporting.wording import LANGUAGES, Wording

#: Each output with its `OUT.meta.json`, which is empty if that is lost.
type Outputs = Mapping[Path, dict[str, Any]]


def labeled_in(folder: Path) -> list[Path]:
    """Return the labeled files in a folder and below it."""
    files = sorted(file for file in folder.rglob("*") if suffix(file) in SUFFIXES)
    parts = ((file, *file.name.partition(".labeled")) for file in files)
    # A teacher's labels are of a sample, which `train --teacher` leaves beside the model.
    named = (
        file for file, stem, _, end in parts if end in SUFFIXES and not stem.endswith(".teacher")
    )
    return sorted({*named, *(file for file in files if meta_path(file).is_file())})


def refuse_unlabeled(folder: Path, outputs: Outputs) -> None:
    """Refuse a folder with exports that are in none of its outputs, as after an interruption."""
    if missed := [str(path.relative_to(folder)) for path in _unlabeled(folder, outputs)]:
        raise SenticliError(
            f"Exports in {folder} that are not labeled ({len(missed):,}): "
            f"{listing(missed, None, most=5)}.\n"
            f"Run `senticli label {folder}` to label the rest, or name the labeled files."
        )


def _unlabeled(folder: Path, outputs: Outputs) -> list[Path]:
    try:
        files = find_inputs([folder])
    except SenticliError:  # it holds outputs alone
        return []
    labeled = {path for output, meta in outputs.items() for path in _places(output, meta)}
    stems = {output.with_name(output.name.partition(".labeled")[0]) for output in outputs}
    left = {
        file
        for file in files
        if file.resolve() not in labeled
        and not {file, file.with_name(file.name.removesuffix(".gz")).with_suffix("")} & stems
        and not (file.parent / MANIFEST).is_file()
    }
    if not left:
        return []
    # Only now is it worth opening every file, to learn which of them `label` would take.
    meta = next(filter(None, outputs.values()), {})
    chosen, column = meta.get("options", {}), meta.get("columns", {}).get("text")
    users = chosen.get("users") and PureWindowsPath(chosen["users"]).name
    options = ReadOptions(chosen.get("text_column"), chosen.get("map"), sheet=chosen.get("sheet"))
    missed = set()
    try:
        for export in open_exports([folder], options):
            if (source := export.archive or export.path) in left and _holds_posts(export, column):
                missed.add(source)
    except SenticliError:  # `label` stops here too, so judge the others one by one
        for file in left - missed:
            with suppress(SenticliError):
                if _holds_posts(Export(file, options), column):
                    missed.add(file)
    return sorted(file for file in missed if file.name != users)


def _places(output: Path, meta: dict[str, Any]) -> Iterator[Path]:
    """Yield where an output's inputs may be. Their paths start wherever `label` was run."""
    folders = output.resolve().parents
    for recorded in meta.get("inputs", ()):
        parts = PureWindowsPath(recorded).parts
        yield from (folder.joinpath(*parts).resolve() for folder in folders)
        yield from (folders[0].joinpath(*parts[start:]) for start in range(len(parts)))


def _holds_posts(export: Export, text_column: str | None) -> bool:
    """Return whether a file is an export, rather than a sheet, a codebook or a report's tables."""
    column = export.mapping["text"]
    is_ours = DRAW in export.columns or find_prefixes(export.columns)
    is_text = column == text_column or is_known(column.rpartition(".")[2])
    return is_text and not is_ours and not export.empty and not _is_reports_tables(export.path)


def _is_reports_tables(path: Path | None) -> bool:
    if not path or path.suffix != ".xlsx" or not path.is_file():
        return False
    with CalamineWorkbook.from_path(path) as workbook:
        return workbook.sheet_names[0] in [Wording(lang)("contents") for lang in LANGUAGES]


def repeated_outputs(outputs: Outputs) -> dict[Path, None]:
    """Return the outputs whose inputs are all in other outputs too, as in another format."""
    inputs = {path: _inputs(meta) for path, meta in outputs.items()}
    seen: set[Any] = set()
    repeats: dict[Path, None] = {}
    for path in sorted(inputs, key=lambda path: -len(inputs[path])):  # merged outputs first
        if inputs[path] and inputs[path] <= seen:
            repeats[path] = None
        seen |= inputs[path]
    return repeats


def _inputs(meta: dict[str, Any]) -> set[Any]:
    """Return what identifies each input of an output: its name, its content and what was read."""
    checkpoint = meta.get("update", {}).get("checkpoint", {})
    ends = {key: mark["position"] for key, mark in checkpoint.get("marks", {}).items()}
    ends |= checkpoint.get("tails", {})
    read = meta["options"].get("sheet"), meta["columns"].get("text")
    return {(PureWindowsPath(key).name, *end, *read) for key, end in ends.items()}
