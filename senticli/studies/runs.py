"""The training runs of a study: in parallel, and each saved as it ends."""

import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from joblib import Parallel, cpu_count, delayed

from senticli.exports.outputs import write_whole
from senticli.studies.fingerprint import digest
from senticli.studies.listener import StudyListener
from senticli.text.cleaning import clean_block
from senticli.training.dataset import Dataset
from senticli.training.plan import Plan, design

#: Seconds of one core, as measured for UCRNN: for a run, and for each short post in it.
_FINE_TUNING, _FROM_SCRATCH = (0.5, 0.0008), (3.0, 0.0006)
_TWICE_AS_SLOW = 60  # the characters of a post that takes twice as long
_STARTING = 6.0  # seconds to start the workers


@dataclass
class Run:
    plan: Plan
    dataset: Dataset  # with one target
    train: np.ndarray  # rows, as is the next
    test: np.ndarray

    @property
    def cost(self) -> float:
        sample = clean_block(self.dataset.posts.take(self.train[:500]).texts)
        run, post = _FINE_TUNING if design(self.plan, sample.is_chinese()).start else _FROM_SCRATCH
        return run + post * len(self.train) * (1 + float(sample.lengths.mean()) / _TWICE_AS_SLOW)


@dataclass
class Outcome:
    guesses: list[int]  # a class per test post
    train_loss: list[float]  # by epoch, as are the next two
    validation_loss: list[float]
    seconds: list[float]
    best_epoch: int  # counted from 1
    parameters: int
    start: str | None


def run_all(
    named: Mapping[str, Sequence[Run]],
    key: str,
    folder: Path | None,
    workers: int | None,
    listener: StudyListener,
) -> dict[str, list[Outcome]]:
    """Each run's outcome. Those saved in `folder` by the study with this `key` are not repeated."""
    runs = [run for own in named.values() for run in own]
    paths = [folder and folder / "runs" / f"{digest(key, at)}.json" for at in range(len(runs))]
    outcomes = {at: saved for at, path in enumerate(paths) if path and (saved := _read(path))}
    waiting = [at for at in range(len(runs)) if at not in outcomes]
    workers = max(min(workers or cpu_count(), len(waiting)), 1)
    costs = [cost for own in named.values() for cost in [own[0].cost] * len(own)]
    estimate = _STARTING + sum(costs[at] for at in waiting) / workers
    listener.begin(len(runs), len(outcomes), workers, estimate)

    parallel = Parallel(workers, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    with warnings.catch_warnings():
        # joblib replaces a worker whose memory has grown, and loses no run by it.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        for at, outcome in parallel(delayed(_run)(at, runs[at]) for at in waiting):
            outcomes[at] = outcome
            if path := paths[at]:
                write_whole(path, json.dumps(asdict(outcome)).encode())
            listener.run_ended()
    in_order = (outcomes[at] for at in range(len(runs)))
    return {name: [next(in_order) for _ in own] for name, own in named.items()}


def guesses_of(outcomes: Sequence[Outcome]) -> np.ndarray:
    return np.concatenate([outcome.guesses for outcome in outcomes])


def _read(path: Path) -> Outcome | None:
    try:
        return Outcome(**json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def _run(at: int, run: Run) -> tuple[int, Outcome]:
    import torch

    from senticli.training.fit import fit

    # Training a second time, with the validation posts, would double the cost of every variant.
    settings = {"train.refit_below": 0, **run.plan.settings}
    # One thread also when this is the caller's own process: results must not depend on workers.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        trained = fit(run.dataset.take(run.train), replace(run.plan, settings=settings))
        (probabilities,) = trained.probabilities(run.dataset.posts.take(run.test)).values()
    finally:
        torch.set_num_threads(threads)
    return at, Outcome(
        guesses=probabilities.argmax(axis=1).tolist(),
        train_loss=[float(epoch.train_loss) for epoch in trained.history],
        validation_loss=[float(epoch.validation_loss or 0) for epoch in trained.history],
        seconds=[epoch.seconds for epoch in trained.history],
        best_epoch=trained.best_epoch,
        parameters=trained.parameters,
        start=trained.start,
    )
