"""Files that `label` wrote, read as it read their inputs: OUT.meta.json says how."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, starmap
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from senticli.attributes import zone_named
from senticli.codebook import Codebook
from senticli.column_names import author_of_file, is_known
from senticli.errors import SenticliError, UsageError, listing, unknown
from senticli.exports import (
    Export,
    ReadOptions,
    as_paths,
    find_column,
    find_inputs,
    input_paths,
    open_exports,
)
from senticli.fields import CONFIDENCE, PREFIX, PROBABILITY, SKIPPED, find_prefixes
from senticli.labeling import read_meta
from senticli.model import find_model
from senticli.registry import BUILTIN, registry
from senticli.reporting.labeled.blocks import PredictionColumns
from senticli.reporting.labeled.folders import labeled_in, refuse_unlabeled, repeated_outputs


@dataclass(frozen=True)
class ModelRecord:
    """A model that made labels, as `OUT.meta.json` records it."""

    fingerprint: str
    name: str = field(compare=False)  # without its folder, which is no business of a client's
    targets: dict[str, list[str]] = field(compare=False)
    attributes: list[str] = field(compare=False)
    place: Any = field(compare=False)  # what `load` finds it by
    codebook: Codebook | None = field(default=None, compare=False)  # that an LLM was given

    @classmethod
    def at(cls, place: Any) -> ModelRecord:
        """Describe the model of a name or a folder, as it is now."""
        info = find_model(place)
        name = info.folder.name if info.folder and not info.is_named else info.name
        return cls(info.fingerprint, name, info.targets, info.attributes, place)

    @property
    def is_shipped(self) -> bool:
        """Whether it is built in, as `weibo` and `llm:` are, and so learned from no sheet."""
        spec = registry().model(self.place) if isinstance(self.place, str) else None
        return spec is not None and spec.name in registry().names("model", BUILTIN)

    @property
    def is_at_hand(self) -> bool:
        """Whether the same model is still where it was."""
        try:
            return ModelRecord.at(self.place) == self
        except SenticliError:
            return False


class LabeledFiles:
    """Labeled files or a labeled DataFrame, with the models and options that made them.

    With `labels="optional"`, exports that have no labels serve too, and `targets` is then empty.
    With `labels="ignored"`, it is empty in any case.
    """

    def __init__(
        self,
        sources: Any,
        options: ReadOptions,
        prefix: str | None = None,
        model: Any = None,
        labels: Literal["required", "optional", "ignored"] = "required",
    ) -> None:
        given = as_paths(sources) or []
        folders = {path: labeled_in(path) for path in given if path.is_dir()}
        bare = [folder for folder, files in folders.items() if not files]
        if bare and labels == "required":
            raise SenticliError(
                f"The folder {bare[0]} holds no labeled files. Run `senticli label` first."
            )
        files = chain(*(folders.get(path, [path]) for path in given))
        self.paths = find_inputs(files)
        self._bare, self._labels = bare, labels
        self.notes: list[str] = []
        self._prefix = prefix
        self._metas = {path: meta for path in self.paths if (meta := read_meta(path))}
        for folder, outputs in folders.items():
            if outputs:
                refuse_unlabeled(folder, {path: self._metas.get(path, {}) for path in outputs})
        #: The outputs whose inputs are in other outputs too. All their records are duplicates.
        self.repeats = repeated_outputs(self._metas)
        if self.repeats:
            names = listing((path.name for path in self.repeats), None, most=3)
            self.notes.append(
                f"An input was labeled twice, so these hold only duplicates: {names}."
            )
        counted = (meta for path, meta in self._metas.items() if path not in self.repeats)
        self.rejected = sum(meta["counts"]["rejected"] for meta in counted)
        self.models = self._models(model)

        recorded = [meta["options"] for meta in self._metas.values()]
        zones = (then.get("timezone") for then in recorded)
        options = replace(options, timezone=options.timezone or next(zones, None))
        self.zone = zone_named(options.timezone)
        #: Every file that is read.
        self.inputs = input_paths(
            self.paths,
            find_inputs(bare),
            options.users,
            *starmap(_users_table, self._metas.items()),
        )
        self._exports = self._open(sources, options)
        self.first = next(self._exports)
        self.targets = list(self.fields(self.first).labels)

    def exports(self) -> Iterator[Export]:
        """Return each file that holds anything. They can be gone through once."""
        return chain([self.first], self._exports)

    def fields(self, export: Export) -> PredictionColumns:
        """Return the columns of a file that hold predictions."""
        if self._labels == "ignored":
            return PredictionColumns({}, SKIPPED)
        meta = self._metas.get(export.path or Path(), {})
        prefix = self._prefix if self._prefix is not None else meta.get("prefix")
        prefix = _guess_prefix(export) if prefix is None else prefix
        columns = map(str.strip, export.columns)
        names = [name.removeprefix(prefix) for name in columns if name.startswith(prefix)]
        targets = [name for name in names if name + CONFIDENCE in names] or [
            name for name in names if prefix and name != SKIPPED and PROBABILITY not in name
        ]
        if not targets and (self._labels == "required" or self._prefix is not None):
            raise SenticliError(
                f"{export.name} has no labels, such as {prefix}sentiment. Run `senticli label` "
                f"first, or pass --prefix.\nIts columns: {listing(export.columns)}."
            )
        return PredictionColumns({target: prefix + target for target in targets}, prefix + SKIPPED)

    def is_edited(self, export: Export, records: int, classes: dict[str, Counter[str]]) -> bool:
        """Return whether a file has other numbers of records and labels than `label` wrote."""
        meta = self._metas.get(export.path or Path())
        if not meta:
            return False
        written = meta["counts"]["classes"] if self._prefix in (None, meta["prefix"]) else {}
        return records != meta["counts"]["records"] or any(
            classes[target][name] != count
            for target in classes
            for name, count in written.get(target, {}).items()
        )

    def column(self, name: str, other_choices: Iterable[str]) -> str:
        """Return the column of the posts, or of their users table, that a user means."""
        columns = self.first.all_columns
        if column := find_column(name, columns):
            return column
        raise unknown("column", name, dict.fromkeys([*other_choices, *columns]))

    def known_classes(self, target: str) -> list[str]:
        """Return the model's classes in its order, also those that it never chose."""
        start = self.fields(self.first).labels[target] + PROBABILITY
        columns = [
            name.removeprefix(start) for name in self.first.columns if name.startswith(start)
        ]
        of_models = chain(*(model.targets.get(target, ()) for model in self.models))
        return list(dict.fromkeys(of_models)) or columns

    def _models(self, named: Any) -> list[ModelRecord]:
        models = []
        for path, meta in self._metas.items():
            if self._prefix in (None, meta["prefix"]) and path not in self.repeats:
                model = meta["model"]
                place = model.get("path") or model["name"]
                name = PureWindowsPath(place).name if "path" in model else place
                facts = (model["fingerprint"], name, model["targets"], model["attributes"])
                codebook = Codebook.from_rows(model["codebook"]) if "codebook" in model else None
                models.append(ModelRecord(*facts, place, codebook))
        if named is not None and not any(m.codebook and m.place == named for m in models):
            chosen = ModelRecord.at(named)
            if chosen in models:  # it has moved, and the files say which attributes it read
                models.insert(0, replace(models[models.index(chosen)], place=named))
            elif not models:
                models = [chosen]
            elif not any(model.is_shipped and model.place == named for model in models):
                raise UsageError(f"These posts were labeled by {models[0].name}, not by {named}.")
        models = list(dict.fromkeys(models))
        if len(models) > 1:
            self.notes.append("Different models labeled these files, so they may not compare.")
        return models

    def _open(self, sources: Any, options: ReadOptions) -> Iterator[Export]:
        # Files that are read alike share one copy of the users table.
        runs = groupby(self.paths, lambda path: self._options(path, options))
        groups: list[tuple[Any, ReadOptions]] = [(list(paths), alike) for alike, paths in runs]
        if self._bare or not self.paths:
            groups.append((self._bare or sources, options))
        found = False
        for paths, alike in groups:
            for export in open_exports(paths, alike, self.notes.append):
                if not export.empty:
                    found = True
                    yield export
        if not found:
            raise SenticliError("The input holds no posts.")

    def _options(self, path: Path, given: ReadOptions) -> ReadOptions:
        if path not in self._metas:
            return given
        meta = self._metas[path]
        then = meta["options"]
        users = _users_table(path, meta)
        if given.users is None and users and not Path(users).is_file():
            self.notes.append(f"The users table {users} is gone. Name it with --users to join it.")
            users = None
        chosen = ReadOptions(then.get("text_column"), then.get("map") or {}).chosen
        # The choice may have been a position, and a guess must not come out differently.
        if "text" in chosen or not is_known(meta["columns"]["text"].rpartition(".")[2]):
            chosen["text"] = meta["columns"]["text"]
        users = users if given.users is None else given.users
        # Some crawlers name the file after its author, and the output may have lost that name.
        first, *others = meta["inputs"] or [""]
        named = meta["columns"].get("author") == "(file name)" and not others
        author = author_of_file(first) if named else None
        return replace(
            given,
            text_column=None,
            map=chosen | given.chosen,
            users=users,
            author=author,
            crawled=given.crawled or then.get("crawled"),
        )


def _users_table(output: Path, meta: dict[str, Any]) -> str | None:
    """Return where the users table of an output is now. Both may have been moved together."""
    if not (recorded := meta["options"].get("users")):
        return None
    beside = output.resolve().parent / PureWindowsPath(recorded).name
    ways = [beside.parent / meta["users_from_output"]] if "users_from_output" in meta else []
    return str(next((path for path in (*ways, Path(recorded), beside) if path.is_file()), recorded))


def _guess_prefix(export: Export) -> str:
    prefixes = find_prefixes(export.columns)
    if len(prefixes) > 1 and PREFIX not in prefixes:
        raise UsageError(f"{export.name} was labeled more than once. Pass --prefix {prefixes[-1]}.")
    return prefixes[0] if len(prefixes) == 1 else PREFIX
