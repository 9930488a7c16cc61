"""What `train` decides: the procedure, the learning rate, and whether to keep attributes."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import ttest_1samp

from senticli.datasets import Dataset, Labels, author_groups
from senticli.errors import SenticliError
from senticli.evaluation import score_card
from senticli.model import folder, inputs
from senticli.progress import Listener
from senticli.registry import registry
from senticli.training import cross_fitting
from senticli.training.config import TrainingConfig, resolve_for
from senticli.training.fit import (
    Trained,
    fit_split,
    refit,
    validated,
    validation_split,
)
from senticli.training.lr_finder import Sweep, range_test

MOST_CROSS_FITTED = 20_000  # posts, unless the recipe is named

_BOUNDS = ("accuracy_low", "accuracy_high", "macro_f1_low", "macro_f1_high")
_LEAST_GAIN = 0.01  # in macro-F1
_LEVEL = 0.025  # one-sided


def best_fit(
    dataset: Dataset,
    validation: Dataset | None,
    config: TrainingConfig,
    test_attributes: bool,
    find_rate: bool,
    listener: Listener,
    checkpoints: Path,
) -> tuple[Trained, Sweep | None]:
    """Train by cross-fitting where that applies, and else in the loop."""
    if validation is not None:
        validation = _with_targets_of(dataset, validation)
    if not find_rate and is_cross_fitted(config, len(dataset), test_attributes):
        config = replace(config, recipe=cross_fitting.RECIPE)
        return _cross_fitted(dataset, validation, config, test_attributes, listener), None

    # Equal class weights inflate rare classes. Studies keep them, as they only compare scores.
    config = replace(config, settings={"train.balance": 0.0, **config.settings})
    own_split = validation is None
    if validation is None:
        training, validation = validation_split(dataset, config)
    else:
        training = dataset
    _announce(training, config, f"; {len(validation):,} are for validation", listener)
    sweep = range_test(training, validation, config) if find_rate else None
    if sweep:
        listener.note(
            f"The range test chose the learning rate {sweep.choice:g}; see {folder.CURVES}."
        )
        config = replace(config, settings={**config.settings, "train.lr": sweep.choice})

    def fit(config: TrainingConfig) -> Trained:
        return fit_split(training, validation, config, listener, checkpoints)

    trained, config = _with_useful_attributes(fit, config, validation, test_attributes, listener)
    _add_intervals(trained, validation)
    return (refit(trained, dataset, config, listener) if own_split else trained), sweep


def is_cross_fitted(config: TrainingConfig, posts: int, test_attributes: bool) -> bool:
    """Return whether the linear recipe is named or the default, and no option needs the loop."""
    if config.extractors or config.classifier or config.settings or config.start or config.vectors:
        return False
    if config.recipe:
        return config.recipe == cross_fitting.RECIPE
    return posts <= MOST_CROSS_FITTED and (test_attributes or not config.attrs)


def _cross_fitted(
    dataset: Dataset,
    validation: Dataset | None,
    config: TrainingConfig,
    test_attributes: bool,
    listener: Listener,
) -> Trained:
    """Cross-fit. Validation posts, if given, calibrate and score the model instead of the folds."""
    _announce(dataset, config, f", in {cross_fitting.count_folds(dataset)} folds", listener)

    def fit(config: TrainingConfig) -> Trained:
        trained = cross_fitting.cross_fit(dataset, config, listener)
        if validation is not None:
            logits = trained.logits(trained.encode(validation.posts))
            trained.validation = validated(trained, logits, dataset, validation)
            trained.manifest.temperatures = trained.validation.temperatures
        return trained

    scored = dataset if validation is None else validation
    trained, _ = _with_useful_attributes(fit, config, scored, test_attributes, listener)
    _add_intervals(trained, scored)
    return trained


def _announce(training: Dataset, config: TrainingConfig, ending: str, listener: Listener) -> None:
    chosen = resolve_for(training, config)
    origin = f", starting from {chosen.start.name}," if chosen.start else ""
    if not chosen.start and registry().recipe(chosen.manifest.recipe).start:
        origin = " from scratch"
        if not chosen.manifest.chinese:
            origin += ", as the text isn't Chinese,"
    listener.note(f"Training {chosen.manifest.recipe}{origin} on {len(training):,} posts{ending}.")


def _with_useful_attributes(
    fit: Callable[[TrainingConfig], Trained],
    config: TrainingConfig,
    validation: Dataset,
    test_attributes: bool,
    listener: Listener,
) -> tuple[Trained, TrainingConfig]:
    """Fit a model. With `test_attributes`, return a text-only one unless that is clearly worse."""
    trained = fit(config)
    reads = {registry().extractor(name).reads for name in trained.manifest.branches}
    if not test_attributes or reads != {"text", "attributes"}:
        return trained, config
    listener.note("Training on text alone, to see whether the attributes help.")
    text_config = replace(config, attrs=())
    text = fit(text_config)
    scores = (
        f"macro-F1 {trained.validation.macro_f1:.3f} with them, "
        f"{text.validation.macro_f1:.3f} without"
    )
    if _clearly_better(trained, text, validation):
        listener.note(f"Kept the attributes: they clearly help ({scores}).")
        return trained, config
    listener.note(
        f"Kept text alone: attributes don't clearly help ({scores}). --attrs all keeps them anyway."
    )
    return text, text_config


def _add_intervals(trained: Trained, scored: Dataset) -> None:
    """Add 95% intervals to the validation scores, and the number of folds if they gave them."""
    result, groups = trained.validation, author_groups(scored.posts)
    spans = inputs.spans(trained.manifest.targets)
    for target, scores in result.scores.items():
        labels = scored.targets[target]
        rows = labels.labeled
        predicted = result.logits[rows, spans[target]].argmax(axis=1)
        card = score_card(labels.codes[rows], predicted, groups[rows], labels.classes)
        scores |= {name: round(card[name], 4) for name in _BOUNDS}
        if result.folds:
            scores["folds"] = result.folds


def _clearly_better(first: Trained, second: Trained, validation: Dataset) -> bool:
    """Return whether `first` has a real gain in macro-F1, and a lower loss across authors."""
    if first.validation.macro_f1 < second.validation.macro_f1 + _LEAST_GAIN:
        return False
    group = author_groups(validation.posts)
    gains = np.bincount(group, second.validation.losses - first.validation.losses)
    return len(gains) > 1 and ttest_1samp(gains, 0, alternative="greater").pvalue < _LEVEL


def _with_targets_of(training: Dataset, validation: Dataset) -> Dataset:
    targets = {}
    for name, labels in training.targets.items():
        given = validation.targets.get(name) or Labels([], np.zeros((len(validation), 0), "f"))
        if strange := [item for item in given.classes if item not in labels.classes]:
            raise SenticliError(
                f"The validation data has the class '{strange[0]}', which the training data lacks. "
                "Map it with --classes."
            )
        targets[name] = given.renamed({item: item for item in given.classes}, labels.classes)
    if not any(labels.labeled.any() for labels in targets.values()):
        raise SenticliError("The validation data has none of the training data's label columns.")
    return replace(validation, targets=targets)
