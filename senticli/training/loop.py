"""The one training loop, for every recipe."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from itertools import islice

import numpy as np
import torch

from senticli.errors import SenticliError
from senticli.progress import Listener
from senticli.training.checkpoint import State, TrainingCheckpoint
from senticli.training.config import LoopSettings
from senticli.training.examples import Examples
from senticli.training.learner import Learner

_WARMUP = 0.06  # of all steps, on the linear schedule
_LEAST_PATIENCE = 60  # steps; an epoch of a small set is too short to tell a plateau
_LEAST_GAIN = 1e-3
_SNAPSHOTS = 10  # of the weights in an epoch, where they are averaged

#: The network's validation loss and macro-F1, as it is now.
Validate = Callable[[], tuple[float, float]]


@dataclass
class Epoch:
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
    patience = max(settings.patience, -(-_LEAST_PATIENCE // steps))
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
    """Dropout depends only on the step, so a resumed run is the uninterrupted one."""
    generators = (
        [torch.default_generator] if device.type == "cpu" else torch.cuda.default_generators
    )
    for generator in generators:
        generator.manual_seed((seed * 1_000_003 + step) % 2**63)
