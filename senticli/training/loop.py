"""The one training loop, for every recipe: its batches, its steps and its epochs."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from senticli.errors import SenticliError
from senticli.model import Arrays, Encoder, Prepared, inputs
from senticli.model.network import Network, enough_memory
from senticli.progress import Listener
from senticli.registry import registry
from senticli.training.checkpoint import State, TrainingCheckpoint
from senticli.training.config import LoopSettings

_POOL = 16  # batches whose posts are sorted by length together: little padding, enough chance

_LONGEST_GRADIENT = 5.0

_WARMUP = 0.06  # of all steps, on the linear schedule
_LEAST_PATIENCE = 60  # steps; an epoch of a small set is too short to tell a plateau
_LEAST_GAIN = 1e-3
_SNAPSHOTS = 10  # of the weights in an epoch, where they are averaged

#: The network's validation loss and macro-F1, as it is now.
type Validate = Callable[[], tuple[float, float]]


@dataclass
class Examples:
    """Encoded training posts with their weighted labels."""

    posts: Prepared
    labels: np.ndarray  # [posts, outputs]: probabilities times the classes' weights
    encoders: dict[str, Encoder]

    def __post_init__(self) -> None:
        self.arrays: Arrays = inputs.encode(self.encoders, self.posts)

    def count_batches(self, size: int) -> int:
        """Return the number of batches in an epoch."""
        return math.ceil(len(self.posts) / size)

    def batches(
        self, size: int, attribute_dropout: float, rng: np.random.Generator
    ) -> Iterator[tuple[inputs.Batch, np.ndarray]]:
        """Yield an epoch's batches with their labels, shuffled, and with little padding."""
        # With a generator of their own, attributes leave the order of the posts as it is.
        arrays = self.arrays | with_gaps(
            self.encoders, self.posts, attribute_dropout, rng.spawn(1)[0]
        )
        rows = rng.permutation(len(self.posts))
        pools = np.arange(len(rows)) // (size * _POOL)
        rows = rows[np.lexsort((inputs.lengths_of(arrays)[rows], pools))]
        for first in rng.permutation(self.count_batches(size)) * size:
            chosen = rows[first : first + size]
            yield inputs.batch_of(arrays, chosen), self.labels[chosen]


def with_gaps(
    encoders: dict[str, Encoder], posts: Prepared, share: float, rng: np.random.Generator
) -> Arrays:
    """Encode attributes with some hidden, singly and all together, as a file may lack them."""
    readers = {
        name: encoder
        for name, encoder in encoders.items()
        if registry().extractor(name).reads != "text"
    }
    if not readers or not share:
        return {}
    hidden = rng.random((len(posts.attributes) + 1, len(posts))) < share
    return inputs.encode(readers, posts.hiding(hidden[1:] | hidden[0]))


def class_weights(labels: np.ndarray, balance: float) -> np.ndarray:
    """Return a weight for each class of [posts, classes] labels. The total stays as it was."""
    counts = labels.sum(axis=0, dtype=np.float64)
    weights = np.maximum(counts, 1) ** -balance
    return (weights * counts.sum() / max(weights @ counts, 1e-9)).astype(np.float32)


class Learner:
    """A network with its optimizers: AdamW, and SparseAdam for sparse tables."""

    def __init__(
        self, network: Network, spans: list[slice], settings: LoopSettings, scales: list[float]
    ) -> None:
        """`scales` multiply the learning rate: one for each branch, then the classifier's."""
        self.network, self._spans = network, spans
        tables = {table.weight for table in network.tables().values() if table.sparse}
        dense: list[dict[str, Any]] = []
        sparse: list[dict[str, Any]] = []
        for part, scale in zip(
            [*network.branches.values(), network.classifier], scales, strict=True
        ):
            if scale == 0:
                part.requires_grad_(False)
            weights = [weight for weight in part.parameters() if weight.requires_grad]
            dense.append({"params": [w for w in weights if w not in tables], "scale": scale})
            sparse.append({"params": [w for w in weights if w in tables], "scale": scale})
        self._dense = [weight for group in dense for weight in group["params"]]
        self.optimizers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(dense, weight_decay=settings.weight_decay, fused=True),
            torch.optim.SparseAdam(sparse, eps=settings.damping),
        ]

    def step(self, batch: inputs.Batch, labels: np.ndarray, lr: float) -> Tensor:
        """Learn from a batch, and return its loss.

        `labels` are [posts, outputs]: weighted probabilities, and zero for a target not given.
        """
        self.network.train()
        logits = self.network.logits(batch)
        log_p = torch.cat([logits[:, span].log_softmax(dim=1) for span in self._spans], dim=1)
        loss = -(torch.from_numpy(labels).to(logits.device) * log_p).sum() / len(labels)
        if not loss.requires_grad:
            raise SenticliError("Every part is frozen. Give one an lr_scale above 0.")
        loss.backward()
        nn.utils.clip_grad_norm_(self._dense, _LONGEST_GRADIENT)
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = lr * group["scale"]
            optimizer.step()
            optimizer.zero_grad()
        return loss.detach()


@dataclass
class Epoch:
    """The losses, score and time of one epoch."""

    train_loss: float
    validation_loss: float | None  # after calibration; None when all posts are trained on
    validation_f1: float | None
    seconds: float


@dataclass
class _Progress:
    step: int = 0
    loss: float = 0.0  # summed over this epoch so far
    best_epoch: int = 0
    history: list[Epoch] = field(default_factory=list)


def _rate(settings: LoopSettings, done: float) -> float:
    if settings.schedule == "constant":
        return settings.lr
    return settings.lr * min(done / _WARMUP, (1 - done) / (1 - _WARMUP))


def run_epochs(
    learner: Learner,
    examples: Examples,
    validate: Validate | None,
    settings: LoopSettings,
    seed: int,
    listener: Listener,
    checkpoint: TrainingCheckpoint | None = None,
) -> tuple[list[Epoch], int]:
    """Leave the network at its best epoch, or at the last one without `validate`.

    Returns all epochs and the best one's number, from 1.
    """
    steps = examples.count_batches(settings.batch)
    patience = max(settings.patience, math.ceil(_LEAST_PATIENCE / steps))
    now = _Progress()
    best: State = {}
    total: State = {}  # the sum of this epoch's snapshots
    snapshots = set(np.linspace(steps, 0, _SNAPSHOTS, endpoint=False).round().astype(int)) - {0}
    if checkpoint and (saved := checkpoint.restore(learner)):
        best, total, fields = saved
        now = _Progress(**fields)
        now.history = [Epoch(**epoch) for epoch in fields["history"]]
        listener.note(f"Resuming an interrupted run in epoch {len(now.history) + 1}.")

    while len(now.history) < min(settings.epochs, now.best_epoch + patience):
        began, epoch = time.perf_counter(), len(now.history)
        rng = np.random.default_rng([seed, epoch])
        batches = examples.batches(settings.batch, settings.attribute_dropout, rng)
        for batch, labels in islice(batches, now.step - epoch * steps, None):
            _seed_step(seed, now.step, learner.network.device)
            lr = _rate(settings, (now.step + 0.5) / (steps * settings.epochs))
            with enough_memory():
                now.loss += float(learner.step(batch, labels, lr))
            now.step += 1
            if not np.isfinite(now.loss):
                raise SenticliError("Training diverged. Try a lower --lr, or --lr auto.")
            listener.progress(f"Epoch {epoch + 1}", now.step - epoch * steps, steps)
            if settings.average and now.step - epoch * steps in snapshots:
                for name, value in learner.network.state_dict().items():
                    if value.is_floating_point():
                        total[name] = total.get(name, 0) + value
            if checkpoint and checkpoint.due:
                checkpoint.save(learner, best, total, asdict(now))

        last = _copy(learner) if total else {}
        means = {name: total.pop(name) / len(snapshots) for name in list(total)}
        learner.network.load_state_dict(means, strict=False)
        loss, f1 = validate() if validate else (None, None)
        now.history.append(Epoch(now.loss / steps, loss, f1, time.perf_counter() - began))
        now.loss = 0.0
        if loss is not None:
            listener.note(
                f"  epoch {epoch + 1:>2}: loss {now.history[-1].train_loss:.3f}; validation loss "
                f"{loss:.3f}, macro-F1 {f1:.3f}; {now.history[-1].seconds:.1f} s"
            )
        lowest = now.history[now.best_epoch - 1].validation_loss if now.best_epoch else None
        early = now.step - steps < settings.least_steps
        if early or loss is None or lowest is None or loss < lowest - _LEAST_GAIN:
            now.best_epoch = epoch + 1
            best = _copy(learner)
        learner.network.load_state_dict(last, strict=False)
    learner.network.load_state_dict(best)
    return now.history, now.best_epoch


def _copy(learner: Learner) -> State:
    return {name: value.clone() for name, value in learner.network.state_dict().items()}


def _seed_step(seed: int, step: int, device: torch.device) -> None:
    """Seed dropout by the step alone, so that a resumed run is the uninterrupted one."""
    generators = (
        [torch.default_generator] if device.type == "cpu" else torch.cuda.default_generators
    )
    for generator in generators:
        generator.manual_seed((seed * 1_000_003 + step) % 2**63)
