"""Training for few labels: linear fold models over frozen branches, saved as their mean.

With a few thousand posts, this is more accurate than fine-tuning. The start model's text branch
stays as it is, and only a linear layer is solved for, over its vector and over bags of words and
n-grams. Linear models average into one exactly, and each post gets a prediction from the fold model
that didn't see it.
"""

from dataclasses import replace

import numpy as np

from senticli.datasets import Dataset, Split, author_groups, folds
from senticli.errors import SenticliError
from senticli.model import Prepared, inputs, text_hashes
from senticli.model.network import Network, checked_device, enough_memory
from senticli.progress import Listener
from senticli.registry import registry
from senticli.training import calibration, features, initial_weights, ridge
from senticli.training.config import ResolvedConfig, TrainingConfig, resolve_for
from senticli.training.fit import (
    Trained,
    fitting_threads,
    labeled_hashes,
    prepared_for,
    validated,
)
from senticli.training.loop import with_gaps

RECIPE = "linear"
FOLDS = 10

_LOGIT_SCALE = 4.0  # the slope of the logit at 1/2: regression gives shares, softmax needs logits


def cross_fit(dataset: Dataset, config: TrainingConfig, listener: Listener) -> Trained:
    """Fit a model on each of the folds, and return their mean with the out-of-fold scores."""
    splits = folds(dataset, count_folds(dataset), config.seed)
    trained, posts = _untrained(dataset, config)
    manifest = trained.manifest
    arrays = inputs.encode(trained.encoders, posts)
    rng = np.random.default_rng(config.seed)
    gaps = with_gaps(trained.encoders, posts, trained.settings.attribute_dropout, rng)
    with fitting_threads(trained.network):
        blocks = features.blocks_of(trained.network, arrays)
    learned = features.with_bags(blocks, gaps)

    outputs = inputs.count_outputs(manifest.targets)
    weights = [np.zeros((block.features.shape[1], outputs), np.float32) for block in blocks]
    bias, logits = np.zeros(outputs, np.float32), np.zeros((len(dataset), outputs), np.float32)
    for target, span in inputs.spans(manifest.targets).items():
        labels = dataset.targets[target]
        for done, (rows, held) in enumerate(_labeled_splits(splits, labels.labeled, target), 1):
            found, offset = ridge.solve(learned, rows, labels.probabilities)
            found, offset = [_LOGIT_SCALE * part for part in found], _LOGIT_SCALE * offset
            logits[held, span] = offset
            bias[span] += offset / len(splits)
            for block, total, part in zip(blocks, weights, found, strict=True):
                logits[held, span] += block.features[held] @ part
                total[:, span] += part / len(splits)
            listener.progress("Folds", done, len(splits))
        shift = calibration.share_offsets(logits[:, span], labels.probabilities)
        logits[:, span] += shift
        bias[span] += shift

    features.install(trained.network, blocks, weights, bias)
    trained.validation = replace(validated(trained, logits, dataset, dataset), folds=len(splits))
    manifest.temperatures = trained.validation.temperatures
    manifest.keep_out_of_fold(text_hashes(posts.texts), inputs.probabilities_of(logits, manifest))
    return trained


def count_folds(dataset: Dataset) -> int:
    """Return the number of folds: ten, or fewer where there aren't as many authors or texts."""
    return int(np.clip(author_groups(dataset.posts).max() + 1, 2, FOLDS))


def _labeled_splits(splits: list[Split], labeled: np.ndarray, target: str) -> list[Split]:
    """Return the splits with only those training rows that have a label."""
    splits = [(rows[labeled[rows]], held) for rows, held in splits]
    if not all(len(rows) for rows, _ in splits):
        raise SenticliError(f"Too few different posts have a label for '{target}'. Add more.")
    return splits


def _resolved(dataset: Dataset, config: TrainingConfig) -> ResolvedConfig:
    """Resolve the recipe's own branches, less those that would stay untrained."""
    chosen = resolve_for(dataset, replace(config, extractors=registry().recipe(RECIPE).extractors))
    manifest = chosen.manifest
    for name, branch in list(manifest.branches.items()):
        if features.is_bag(name):
            branch.settings["width"] = sum(len(one.classes) for one in dataset.targets.values())
        elif not (chosen.start and chosen.start.source(name)):
            del manifest.branches[name], manifest.packages[f"extractor:{name}"]
    return chosen


def _untrained(dataset: Dataset, config: TrainingConfig) -> tuple[Trained, Prepared]:
    """Return the model with its start's weights, and the prepared posts."""
    chosen = _resolved(dataset, config)
    manifest, start = chosen.manifest, chosen.start
    posts = prepared_for(dataset, manifest)
    encoders = inputs.build_encoders(manifest)
    for name, encoder in encoders.items():
        if not (start and start.source(name)):  # a frozen branch has no use for new words
            encoder.fit(posts)
    network = Network(manifest, encoders, config.seed)
    inherited = initial_weights.take_over(network, manifest, start) if start else text_hashes([])
    seen = np.union1d(labeled_hashes(dataset, posts), inherited)
    with enough_memory():
        network.to(checked_device(config.device))
    origin = start.name if start else None
    trained = Trained(manifest, chosen.loop, posts.preparation, encoders, network, {}, origin, seen)
    return trained, posts
