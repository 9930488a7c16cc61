"""`senticli.train`: labeled files -> a model folder."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from senticli import options as shared
from senticli.datasets import parse_targets, read_dataset, usable_attributes, usable_posts
from senticli.errors import SenticliError, UsageError
from senticli.model import Model, folder, load
from senticli.options import Names, Option, PathName
from senticli.packages import require
from senticli.posts import ATTRIBUTES, named_attributes
from senticli.progress import Listener
from senticli.reading import read_options
from senticli.training.config import TrainingConfig, resolve_config
from senticli.training.teaching import DEFAULT_POSTS, Lesson, split_settings
from senticli.vectors import GLOVE_INSTEAD

_PANEL, _TEACHER = "Training", "Learning from a teacher"


@shared.checks_options
def train(
    data: Annotated[Any, shared.input_files("Labeled posts or, with --teacher, any export.")],
    output: Annotated[PathName, shared.output_file("The model folder.", "DIR")],
    *,
    attrs: Annotated[
        Names | None,
        Option("Attributes to read; if unset, where they help.", "A,B|all|none", typed_as=str),
    ] = None,
    target: shared.Target = (),
    classes: shared.Classes = None,
    teacher: Annotated[
        Any,
        Option("A model to label the posts, such as llm:NAME.", "MODEL", "", str, panel=_TEACHER),
    ] = None,
    codebook: shared.CodebookFile = None,
    n: Annotated[
        int, Option("Distinct posts for the teacher.", "N", "-n", panel=_TEACHER, least=20)
    ] = DEFAULT_POSTS,
    yes: shared.Yes = False,
    validation: Annotated[
        Any, Option("Instead of a split of DATA.", "FILE", typed_as=list[Path], panel=_PANEL)
    ] = None,
    recipe: shared.RecipeName = None,
    extractors: shared.ExtractorNames = (),
    classifier: shared.ClassifierName = None,
    segmenter: Annotated[str | None, Option("rjieba or jieba.", "S", panel=_PANEL)] = None,
    settings: shared.SettingChanges = None,
    start: shared.StartModel = None,
    vectors: Annotated[
        str | Path | None,
        Option("Word vectors to start from.", "FILE", typed_as=Path, panel=_PANEL),
    ] = None,
    lr: Annotated[
        float | str | None, Option("The learning rate.", "RATE|auto", typed_as=str, panel=_PANEL)
    ] = None,
    epochs: Annotated[int | None, Option("The most epochs.", "N", panel=_PANEL, least=1)] = None,
    seed: shared.Seed = 0,
    device: shared.Device = "cpu",
    force: shared.Force = False,
    listener: Listener | None = None,
    **reading: Any,
) -> Model:
    """Train on files, a DataFrame or records, save the model in `output`, and return it loaded.

    The arguments are the options of `senticli train`; `start` is its --from, and `settings` its
    --set. Without `attrs`, attributes are kept only if they clearly help on validation. With a
    `teacher`, the data needs no labels: that model labels `n` of its posts.
    """
    output, listener, options = Path(output), listener or Listener(), read_options(train, reading)
    shortcuts = {"train.lr": None if lr == "auto" else lr, "train.epochs": epochs}
    settings = {**(settings or {}), **{k: v for k, v in shortcuts.items() if v is not None}}
    teacher_settings, settings = split_settings(teacher, settings)
    if teacher is None and (codebook is not None or n != DEFAULT_POSTS):
        raise UsageError("--codebook and -n go with --teacher. A coded sheet needs neither.")
    if teacher is not None and (classes or validation is not None):
        raise UsageError(
            "--classes and --validation are for labeled data, so leave them out with --teacher.\n"
            "`senticli eval` scores the student against people's labels."
        )
    named, targets = named_attributes(attrs), [target] if isinstance(target, str) else target
    wanted = _without_labels(named, targets)
    config = TrainingConfig(
        recipe=recipe,
        extractors=tuple(extractors),
        classifier=classifier,
        settings=settings,
        attrs=wanted,
        start=start,
        vectors=vectors,
        segmenter=segmenter,
        seed=seed,
        device=device,
    )
    readable = resolve_config(config).manifest.attributes
    if attrs and wanted and not readable:
        raise UsageError("No branch of this model reads attributes. Leave out --attrs.")
    if vectors and not Path(vectors).is_file():
        raise SenticliError(f"There is no file {vectors}. `senticli embed` makes word vectors.")
    folder.check_model_folder(output, force)
    require("torch", "Training", "A model that is trained elsewhere labels without it.")

    provenance = {}
    if teacher is None:
        dataset = read_dataset(data, options, target, classes, readable)
    else:
        loaded = load(teacher, device, codebook=codebook, settings=teacher_settings)
        lesson = Lesson(loaded, targets, n, seed, output, force, yes)
        dataset = lesson.teach(data, options, readable, listener)
        provenance["teacher"] = lesson.teacher_name
    for note in dataset.notes:
        listener.note(note)
    dataset = usable_posts(dataset, listener)
    config = replace(config, attrs=usable_attributes(dataset, named, listener))
    if attrs == "all" and not config.attrs:
        listener.note("The data has none of the twelve attributes: the model will read text only.")
    held_out = None
    if validation is not None:
        held_out = read_dataset(validation, options, target, classes, readable, lenient=True)

    from senticli.training.saving import trained_files
    from senticli.training.tuning import best_fit

    checkpoints = output.resolve().with_name(f".{output.resolve().name}.checkpoints")
    trained, sweep = best_fit(
        dataset, held_out, config, attrs is None, lr == "auto", listener, checkpoints
    )
    trained.manifest.provenance |= provenance
    if trained.manifest.provenance.get("attribute_vectors") == "glove":
        listener.note(GLOVE_INSTEAD)
    files = trained_files(trained, output.resolve().name, dataset.posts, seed, listener)
    if sweep:
        from senticli.training.curves import curves_page

        files[folder.CURVES] = curves_page(output.resolve().name, trained, sweep).encode()
    folder.write_files(output, files, force)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return load(output)


def _without_labels(named: tuple[str, ...] | None, targets: Sequence[str]) -> tuple[str, ...]:
    """Return the attributes to read. A model that is shown its labels learns nothing else."""
    asked = parse_targets(targets or ["label"]).values()
    columns = {column.casefold() for choices in asked for column in choices}
    if shown := [name for name in named or () if name.casefold() in columns]:
        raise UsageError(f"'{shown[0]}' holds the labels, so it can't be an attribute too.")
    return tuple(name for name in ATTRIBUTES if name not in columns) if named is None else named
