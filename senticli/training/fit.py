"""Labeled posts and a config -> a trained network. Studies stop here; `train` saves it."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from senticli.datasets import Dataset, holdout
from senticli.errors import SenticliError
from senticli.evaluation import confusion, scores
from senticli.model import Arrays, Encoder, Manifest, Preparation, Prepared, inputs, text_hashes
from senticli.model.network import Network, checked_device, enough_memory
from senticli.posts import Posts
from senticli.progress import Listener
from senticli.training import calibration, initial_weights
from senticli.training.checkpoint import TrainingCheckpoint
from senticli.training.config import LoopSettings, ResolvedConfig, TrainingConfig, resolve_for
from senticli.training.loop import Epoch, Examples, Learner, class_weights, run_epochs
from senticli.vectors import Vectors, default_method, read_vectors

_MOST_VALIDATION = 10_000  # posts
_POSTS_PER_GROWTH, _MOST_GROWTH = 5000, 8
_LARGE_NETWORK = 5_000_000  # weights outside embedding tables
_MOST_VECTORS = 100_000  # from the head of a file, beside those of the training posts' words


@dataclass
class Validation:
    """How a model did on posts that it didn't learn from."""

    logits: np.ndarray
    losses: np.ndarray  # per post, summed over targets
    temperatures: dict[str, float]
    scores: dict[str, dict[str, float]]  # target -> n, accuracy, macro_f1
    folds: int = 0  # if the posts are the training posts, each scored by another fold's model

    @property
    def macro_f1(self) -> float:
        """The mean over the targets."""
        return float(np.mean([score["macro_f1"] for score in self.scores.values()]))


@dataclass
class Trained:
    """A network with its encoders, and how its training went."""

    manifest: Manifest
    settings: LoopSettings
    prepare: Preparation
    encoders: dict[str, Encoder]
    network: Network
    lr_scales: dict[str, float]
    start: str | None
    seen: np.ndarray  # hashes of the posts whose labels it, or its start, has learned
    history: list[Epoch] = field(default_factory=list)
    best_epoch: int = 0
    validation: Validation = field(init=False)

    @property
    def parameters(self) -> int:
        """The number of weights."""
        return sum(weight.numel() for weight in self.network.parameters())

    def encode(self, posts: Posts) -> Arrays:
        """Return the network's inputs for some posts."""
        return inputs.encode(self.encoders, self.prepare(posts))

    def logits(self, arrays: Arrays) -> np.ndarray:
        """Return the logits of encoded posts."""
        lengths = inputs.lengths_of(arrays)
        batches = inputs.similar_lengths(lengths, np.arange(len(lengths)), self.network.device.type)
        return inputs.logits_of(
            self.network.run, arrays, batches, inputs.count_outputs(self.manifest.targets)
        )

    def probabilities(self, posts: Posts) -> dict[str, np.ndarray]:
        """Return each target's calibrated probabilities."""
        return inputs.probabilities_of(self.logits(self.encode(posts)), self.manifest)


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Let torch use this many threads for a while."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def fitting_threads(network: nn.Module) -> AbstractContextManager[None]:
    """Train a small network on one thread: more would spend their time waiting for each other."""
    layers = (part for part in network.modules() if not isinstance(part, nn.Embedding))
    size = sum(weight.numel() for part in layers for weight in part.parameters(recurse=False))
    return torch_threads(torch.get_num_threads() if size > _LARGE_NETWORK else 1)


def fit(dataset: Dataset, config: TrainingConfig) -> Trained:
    """Train with early stopping and, where posts are few, again on all of them."""
    training, validation = validation_split(dataset, config)
    return refit(fit_split(training, validation, config), dataset, config)


def validation_split(dataset: Dataset, config: TrainingConfig) -> tuple[Dataset, Dataset]:
    """Split a dataset into training and validation posts."""
    share = min(resolve_for(dataset, config).loop.validation, _MOST_VALIDATION / len(dataset))
    training, validation = holdout(dataset, share, config.seed)
    return dataset.take(training), dataset.take(validation)


def fit_split(
    training: Dataset,
    validation: Dataset,
    config: TrainingConfig,
    listener: Listener | None = None,
    checkpoints: Path | None = None,
) -> Trained:
    """Train to the best epoch on the validation posts, and calibrate on them."""
    trained, examples, learner = build_run(training, config)
    arrays = trained.encode(validation.posts)

    def validate() -> tuple[float, float]:
        trained.validation = validated(trained, trained.logits(arrays), training, validation)
        return float(trained.validation.losses.mean()), trained.validation.macro_f1

    checkpoint = None
    if checkpoints:
        checkpoint = TrainingCheckpoint(checkpoints, _key(trained, examples, config, validation))
    listener = listener or Listener()
    with fitting_threads(trained.network):
        trained.history, trained.best_epoch = run_epochs(
            learner, examples, validate, trained.settings, config.seed, listener, checkpoint
        )
        validate()
    trained.manifest.temperatures = trained.validation.temperatures
    return trained


def refit(
    first: Trained, dataset: Dataset, config: TrainingConfig, listener: Listener | None = None
) -> Trained:
    """Train again on all posts where they are few, for the epochs that proved best."""
    if len(dataset) >= first.settings.refit_below:
        return first
    listener = listener or Listener()
    listener.note(f"Training again on all {len(dataset):,} posts, up to epoch {first.best_epoch}.")
    trained, examples, learner = build_run(dataset, config)
    settings = replace(first.settings, epochs=first.best_epoch)
    with fitting_threads(trained.network):
        run_epochs(learner, examples, None, settings, config.seed, listener)
    trained.history, trained.best_epoch = first.history, first.best_epoch
    trained.validation = first.validation
    trained.manifest.temperatures = first.manifest.temperatures
    return trained


def build_run(dataset: Dataset, config: TrainingConfig) -> tuple[Trained, Examples, Learner]:
    """Build the untrained model, its encoded training posts and its optimizers."""
    device = checked_device(config.device)
    chosen = resolve_for(dataset, config)
    if chosen.start and "train.batch" not in config.settings:
        # Thousands of small, noisy steps an epoch would wear away what the start knows.
        chosen.loop.batch *= min(len(dataset) // _POSTS_PER_GROWTH + 1, _MOST_GROWTH)
    manifest = chosen.manifest
    posts = prepared_for(dataset, manifest)
    prepare = posts.preparation
    encoders, network = _build_network(chosen, posts, config)

    labels = [target.probabilities for target in dataset.targets.values()]
    seen = labeled_hashes(dataset, posts)
    if chosen.start:
        seen = np.concatenate([seen, initial_weights.take_over(network, manifest, chosen.start)])
    start = chosen.start.name if chosen.start else None
    trained = Trained(
        manifest, chosen.loop, prepare, encoders, network, chosen.lr_scales, start, np.unique(seen)
    )
    weighted = np.hstack([matrix * class_weights(matrix, chosen.loop.balance) for matrix in labels])
    slices = list(inputs.spans(manifest.targets).values())
    scales = [scale for key, scale in chosen.lr_scales.items() if not key.startswith("segmenter:")]
    with enough_memory():
        learner = Learner(network.to(device), slices, chosen.loop, scales)
    return trained, Examples(posts, weighted, encoders), learner


def prepared_for(dataset: Dataset, manifest: Manifest) -> Prepared:
    """Give a manifest the dataset's targets, and prepare the posts as it says."""
    manifest.targets = {name: labels.classes for name, labels in dataset.targets.items()}
    prepare = Preparation(**manifest.preparation)
    manifest.preparation["max_characters"] = prepare.max_characters
    return prepare(dataset.posts)


def labeled_hashes(dataset: Dataset, posts: Prepared) -> np.ndarray:
    """Return the hashes of the posts that have a class, and not just a teacher's probabilities."""
    labels = (target.probabilities for target in dataset.targets.values())
    certain = np.any([matrix.max(axis=1) == 1 for matrix in labels], axis=0)
    return text_hashes(posts.texts[row] for row in np.flatnonzero(certain))


def _build_network(
    chosen: ResolvedConfig, posts: Prepared, config: TrainingConfig
) -> tuple[dict[str, Encoder], Network]:
    encoders = inputs.build_encoders(chosen.manifest)
    new = [name for name in encoders if not (chosen.start and chosen.start.source(name))]
    given = None
    if config.vectors:
        used = chain(posts.word_stream, *posts.tokens.values())
        given = read_vectors(config.vectors, only=used, first=_MOST_VECTORS)
    if given and not any(hasattr(encoders[name], "words") for name in new):
        raise SenticliError("--vectors needs a new branch that reads words. Try --from none.")
    for name, encoder in encoders.items():
        if given and name in new:
            initial_weights.adopt_words(encoder, given)
        encoder.fit(posts)

    def vectors(kind: str, width: int) -> Vectors | None:
        if given or chosen.loop.vectors == "none":
            return given
        if kind != "words":
            chosen.manifest.provenance["attribute_vectors"] = default_method()
        return initial_weights.own_vectors(posts, kind, width, config.seed)

    network = Network(chosen.manifest, encoders, config.seed)
    torch.manual_seed(config.seed)
    for name in new:
        branch: Any = network.branches[name]
        if hasattr(branch, "initialize"):
            branch.initialize()
        initial_weights.start_tables(branch, encoders[name], vectors)
    return encoders, network


def validated(
    trained: Trained, logits: np.ndarray, training: Dataset, validation: Dataset
) -> Validation:
    """Calibrate and score the logits of the validation posts."""
    result = Validation(logits, np.zeros(len(logits)), {}, {})
    for target, span in inputs.spans(trained.manifest.targets).items():
        labels, own = validation.targets[target], logits[:, span]
        weights = class_weights(training.targets[target].probabilities, trained.settings.balance)
        weighted = labels.probabilities * weights
        result.temperatures[target] = calibration.temperature(own, labels.probabilities)
        result.losses += calibration.losses(own, weighted, calibration.temperature(own, weighted))
        if (rows := labels.labeled).any():
            matrix = confusion(labels.codes[rows], own[rows].argmax(1), len(labels.classes))
            found = scores(matrix)
            result.scores[target] = {
                "n": int(rows.sum()),
                "accuracy": round(float(found.accuracy), 4),
                "macro_f1": round(float(found.macro_f1), 4),
            }
    return result


def _key(trained: Trained, examples: Examples, config: TrainingConfig, validation: Dataset) -> str:
    """Return a hash of all that decides a run's result."""
    digest = hashlib.sha256(trained.manifest.to_bytes())
    digest.update(
        ascii([trained.settings, config, examples.posts.tokens, validation.posts]).encode()
    )
    digest.update(examples.posts.cleaned.codes.tobytes())
    digest.update(examples.labels.tobytes())
    for weight in trained.network.parameters():
        digest.update(weight.detach().sum().cpu().numpy().tobytes())
    return digest.hexdigest()[:16]
