"""`senticli.evaluate`: a model's predictions against people's labels, and coders' agreement."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from senticli import options as shared
from senticli.datasets import Dataset, Labels, author_groups, find_class, is_code, read_dataset
from senticli.errors import SenticliError, UsageError, unknown
from senticli.evaluation.agreement import agreements
from senticli.evaluation.intervals import score_card
from senticli.evaluation.metrics import calibration_error
from senticli.model import Model, ModelInfo, Predictions, find_model, load, open_model
from senticli.options import Names, Option, split_names
from senticli.progress import Listener
from senticli.reading import read_options


def evaluate(
    data: shared.LabeledData,
    *,
    model: shared.ModelChoice = "weibo",
    attrs: shared.AttributeChoice = None,
    codebook: shared.CodebookFile = None,
    settings: shared.ModelSettings = None,
    yes: shared.Yes = False,
    only: Annotated[
        Names, Option("Score these classes' rows, choosing among them.", "A,B", typed_as=str)
    ] = (),
    target: shared.Target = (),
    classes: shared.Classes = None,
    device: shared.Device = "cpu",
    listener: Listener | None = None,
    **reading: Any,
) -> dict[str, Any]:
    """Score a model on labeled files or a DataFrame. The result is what `eval --json` prints.

    `reading` takes the options of every command that reads posts, such as `text_column`.
    """
    options = read_options(evaluate, reading)
    info = find_model(model, codebook, settings).reading(attrs)
    try:
        dataset = read_dataset(data, options, target, classes, info.fields, info.targets)
        scored = _scored_classes(dataset, info, only)
    except SenticliError as error:
        # A study's own question may have coders before it has a model.
        dataset = read_dataset(data, options, target, classes, ())
        if only or dataset.targets.keys() & {"label", *info.targets}:
            raise
        return _agreement_alone(dataset, info, error)

    model = (
        load(model, device, attrs=attrs) if isinstance(model, Model) else open_model(info, device)
    )
    with model.working(Path(), listener or Listener(), yes, [dataset.posts]):
        predictions = model.classify(dataset.posts)
    # All empty posts look alike, and leaving out skipped ones would flatter the score.
    trained_on = model.trained_on(dataset.posts.texts) & (predictions.skipped == 0)
    group = author_groups(dataset.posts)
    notes = list(dataset.notes)
    if absent := [name for name in model.attributes if name not in dataset.posts.attributes]:
        notes.append(f"The model reads {', '.join(absent)}, which the data lacks.")

    cards = {}
    for name, chosen in scored.items():
        columns = [model.targets[name].index(label) for label in chosen]
        places = np.full(len(dataset.targets[name].classes) + 1, -1)
        places[columns] = range(len(columns))
        truth = places[dataset.targets[name].codes]
        if (truth < 0).all():
            raise SenticliError(f"No row is labeled {' or '.join(chosen)}. Check --only.")
        predicted, confidence = _answers(predictions, name, columns, bool(only))
        rows, fresh = truth >= 0, (truth >= 0) & ~trained_on
        card = cards[name] = _card(rows, truth, predicted, confidence, group, chosen)
        card["trained_on"] = int(rows.sum() - fresh.sum())
        card["without_trained_on"] = None
        if card["trained_on"] and fresh.any():
            card["without_trained_on"] = _card(fresh, truth, predicted, confidence, group, chosen)
        card["agreement"] = agreements(dataset, name, group)
    return {"model": model.name, "targets": cards, "notes": notes}


def _scored_classes(dataset: Dataset, info: ModelInfo, only: Names) -> dict[str, list[str]]:
    """Return the classes to score for each target, or refuse labels that the model can't give."""
    scored = {name: info.targets[name] for name in dataset.targets}
    if only:
        return _narrowed(scored, split_names(only))
    for name, known in scored.items():
        _refuse_other_classes(name, dataset.targets[name], known)
    return scored


def _answers(
    predictions: Predictions, target: str, columns: list[int], is_narrowed: bool
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return each post's class among `columns`, or -1, and the confidence if the model has any."""
    probabilities = predictions.probabilities[target][:, columns]
    predicted = np.where(predictions.skipped == 0, probabilities.argmax(axis=1), -1)
    if target not in predictions.classes_only:
        return predicted, probabilities.max(axis=1) / np.maximum(probabilities.sum(axis=1), 1e-30)
    predicted[~probabilities.any(axis=1)] = -1  # it has no second choice among those of --only
    stated = predictions.confidences.get(target)
    if is_narrowed or stated is None or np.isnan(stated[predicted >= 0]).any():
        return predicted, None
    return predicted, stated


def _agreement_alone(dataset: Dataset, info: ModelInfo, mismatch: SenticliError) -> dict[str, Any]:
    """Return the coders' agreement on targets that the model lacks, if they share posts."""
    group = author_groups(dataset.posts)
    pairs = {name: agreements(dataset, name, group) for name in dataset.targets}
    way = "the codebook with --codebook" if info.codebook else "a model for them with --model"
    if not any(pairs.values()):
        raise type(mismatch)(f"{mismatch} Or name {way}.") from None
    note = f"The model '{info.name}' can't be scored on these labels. For a score, name {way}."
    return {"model": None, "targets": {}, "agreement": pairs, "notes": [*dataset.notes, note]}


def _card(
    rows: np.ndarray,
    truth: np.ndarray,
    predicted: np.ndarray,
    confidence: np.ndarray | None,
    group: np.ndarray,
    classes: list[str],
) -> dict[str, Any]:
    judged = rows & (predicted >= 0)
    right = (predicted == truth)[judged]
    return score_card(truth[rows], predicted[rows], group[rows], classes) | {
        "skipped": int(rows.sum() - judged.sum()),
        "ece": None if confidence is None else calibration_error(confidence[judged], right),
    }


def _narrowed(targets: dict[str, list[str]], only: Sequence[str]) -> dict[str, list[str]]:
    """Return the targets that have all the classes of --only, with those classes alone."""
    found = {name: {find_class(c, known) for c in only} for name, known in targets.items()}
    narrowed = {
        name: [label for label in known if label in found[name]]
        for name, known in targets.items()
        if None not in found[name]
    }
    if not narrowed:
        every = list(dict.fromkeys(label for known in targets.values() for label in known))
        for label in only:
            if find_class(label, every) is None:
                raise unknown("class", label, every)
    if min(map(len, narrowed.values()), default=0) < 2:
        raise UsageError("--only takes two or more classes of one target, as in positive,negative.")
    return narrowed


def _refuse_other_classes(target: str, labels: Labels, known: list[str]) -> None:
    counted = list(zip(labels.classes, labels.counts, strict=True))[len(known) :]
    others = [name for name, count in counted if count]
    if not others:
        return
    way_out = f"Map them with --classes '{others[0]}=CLASS', or score the rest with --only."
    if all(map(is_code, others)):
        example = ",".join(f"{code}=CLASS" for code in others[:7])
        way_out = f"Say what each code means: --classes {example}."
    raise SenticliError(
        f"The labels have {', '.join(map(repr, others[:8]))}, but the classes of the model's "
        f"{target} are {', '.join(known)}.\n{way_out}"
    )
