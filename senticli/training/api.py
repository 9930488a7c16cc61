"""`senticli.train`: labeled files -> a model folder."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from senticli.errors import SenticliError, UsageError
from senticli.exports.options import ReadOptions
from senticli.model import folder
from senticli.posts import ATTRIBUTES, named_attributes
from senticli.training.listener import Listener
from senticli.training.plan import Plan, design
from senticli.training.targets import parse_targets

if TYPE_CHECKING:
    from senticli.model.model import Model


def train(
    data: Any,
    output: str | PathLike[str],
    *,
    attrs: str | Sequence[str] | None = None,
    target: str | Sequence[str] = (),
    classes: Mapping[str, str] | None = None,
    validation: Any = None,
    recipe: str | None = None,
    extractors: Sequence[str] = (),
    classifier: str | None = None,
    segmenter: str | None = None,
    settings: Mapping[str, Any] | None = None,
    start: str | Path | None = None,
    vectors: str | Path | None = None,
    lr: float | str | None = None,
    epochs: int | None = None,
    seed: int = 0,
    device: str = "cpu",
    force: bool = False,
    listener: Listener | None = None,
    **reading: Any,
) -> "Model":
    """Train on files, a DataFrame or records, save the model in `output`, and return it loaded.

    The arguments are the options of `senticli train`; `start` is its --from, and `settings` its
    --set. Without `attrs`, attributes are kept only if they clearly help on validation.
    """
    output, listener, options = Path(output), listener or Listener(), ReadOptions(**reading)
    shortcuts = {"train.lr": None if lr == "auto" else lr, "train.epochs": epochs}
    settings = {**(settings or {}), **{k: v for k, v in shortcuts.items() if v is not None}}
    named = named_attributes(attrs)
    wanted = _without_labels(named, [target] if isinstance(target, str) else target)
    parts = (recipe, tuple(extractors), classifier, settings)
    plan = Plan(*parts, wanted, start, vectors, segmenter, seed, device)
    readable = design(plan).manifest.attributes
    if attrs and wanted and not readable:
        raise UsageError("No branch of this model reads attributes. Leave out --attrs.")
    if vectors and not Path(vectors).is_file():
        raise SenticliError(f"There is no file {vectors}. `senticli embed` makes word vectors.")
    folder.check_destination(output, force)

    from senticli.training import review
    from senticli.training.dataset import read_dataset

    dataset = read_dataset(data, options, target, classes, readable)
    for note in dataset.notes:
        listener.note(note)
    dataset = review.usable_posts(dataset, listener)
    plan = replace(plan, attrs=review.usable_attributes(dataset, named, listener))
    if attrs == "all" and not plan.attrs:
        listener.note("The data has none of the twelve attributes: the model will read text only.")
    held_out = None
    if validation is not None:
        held_out = read_dataset(validation, options, target, classes, readable, lenient=True)

    from senticli.model.model import Model
    from senticli.training.choices import best_fit
    from senticli.training.saving import model_files

    checkpoints = output.resolve().with_name(f".{output.resolve().name}.checkpoints")
    trained, sweep = best_fit(
        dataset, held_out, plan, attrs is None, lr == "auto", listener, checkpoints
    )
    files = model_files(trained, output.resolve().name, dataset.posts, seed, listener)
    if sweep:
        from senticli.training.curves import curves_page

        files[folder.CURVES] = curves_page(output.resolve().name, trained, sweep).encode()
    folder.write_files(output, files, force)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return Model(files, str(output), path=output.resolve())


def _without_labels(named: tuple[str, ...] | None, targets: Sequence[str]) -> tuple[str, ...]:
    """The attributes to read. A model that is shown its labels learns nothing else."""
    asked = parse_targets(targets or ["label"]).values()
    columns = {column.casefold() for choices in asked for column in choices}
    if shown := [name for name in named or () if name.casefold() in columns]:
        raise UsageError(f"'{shown[0]}' holds the labels, so it can't be an attribute too.")
    return tuple(name for name in ATTRIBUTES if name not in columns) if named is None else named
