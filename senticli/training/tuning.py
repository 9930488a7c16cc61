"""What `train` decides by trying: the learning rate, and whether attributes earn their place."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import ttest_1samp

from senticli.datasets import Dataset, Labels, author_groups
from senticli.errors import SenticliError
from senticli.model import folder
from senticli.progress import Listener
from senticli.registry import registry
from senticli.training.config import TrainingConfig
from senticli.training.fit import Trained, fit_split, refit, resolve_for, validation_split
from senticli.training.lr_finder import Sweep, range_test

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
    """Train a model, after a range test and beside a text-only one if those are asked for."""
    own_split = validation is None
    if validation is None:
        training, validation = validation_split(dataset, config)
    else:
        training, validation = dataset, _with_targets_of(dataset, validation)
    chosen = resolve_for(training, config)
    origin = f", starting from {chosen.start.name}," if chosen.start else ""
    if not chosen.start and registry().recipe(chosen.manifest.recipe).start:
        origin = " from scratch"
        if not chosen.manifest.chinese:
            origin += ", as the text isn't Chinese,"
    listener.note(
        f"Training {chosen.manifest.recipe}{origin} on {len(training):,} posts; "
        f"{len(validation):,} are for validation."
    )

    sweep = range_test(training, validation, config) if find_rate else None
    if sweep:
        listener.note(
            f"The range test chose the learning rate {sweep.choice:g}; see {folder.CURVES}."
        )
        config = replace(config, settings={**config.settings, "train.lr": sweep.choice})
    trained = fit_split(training, validation, config, listener, checkpoints)
    reads = {registry().extractor(name).reads for name in chosen.manifest.branches}
    if test_attributes and reads == {"text", "attributes"}:
        listener.note("Training on text alone, to see whether the attributes help.")
        text_config = replace(config, attrs=())
        text = fit_split(training, validation, text_config, listener, checkpoints)
        scores = (
            f"macro-F1 {trained.validation.macro_f1:.3f} with them, "
            f"{text.validation.macro_f1:.3f} without"
        )
        if _clearly_better(trained, text, validation):
            listener.note(f"Kept the attributes: they clearly help ({scores}).")
        else:
            listener.note(
                f"Kept text alone: attributes don't clearly help ({scores}). "
                "--attrs all keeps them anyway."
            )
            trained, config = text, text_config
    return (refit(trained, dataset, config, listener) if own_split else trained), sweep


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
