"""Runs a study: trains its variants on the same folds with the same seeds, and judges them."""

import json
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from senticli.datasets import Dataset, Split
from senticli.files import write_atomically
from senticli.hookspecs import Settings
from senticli.options import PathName
from senticli.processes import Processes, cores
from senticli.studies.corpus import Corpus
from senticli.studies.fingerprint import study_key
from senticli.studies.saving import as_frame, open_folder, save_results
from senticli.studies.synthetic import PLANTED
from senticli.studies.tables import Results, Row
from senticli.studies.variants import Variant
from senticli.studies.verdicts import HeldOut, against_baselines
from senticli.training import TrainingConfig
from senticli.vectors import GLOVE_INSTEAD


@dataclass
class Experiment:
    """Variants that are trained and tested on the same posts, and judged as one family of tests."""

    variants: list[Variant]
    dataset: Dataset  # with one target
    splits: list[Split]
    repeats: int = 1  # seeds for each split
    settings: Settings = field(default_factory=dict)  # for all variants, unless they say otherwise


@dataclass
class TrainingRun:
    """One model to train and test."""

    config: TrainingConfig
    dataset: Dataset
    split: Split


@dataclass
class RunResult:
    """What is kept of one trained model."""

    predicted: list[int]  # a class for each test post
    train_loss: list[float]  # by epoch, as are the next two
    validation_loss: list[float]
    seconds: list[float]
    parameters: int
    start: str | None
    attribute_vectors: str | None  # the method that trained them, if any


@dataclass
class VariantResult:
    """A variant's scores and verdict, as a row of the results, and the runs behind them."""

    row: Row
    runs: list[RunResult]


@dataclass
class Study:
    """A study of a corpus. Each run is saved as it ends, so that the same command resumes."""

    corpus: Corpus
    seed: int
    workers: int | None
    output: PathName | None
    force: bool
    key: str = field(init=False)  # changes with all that the results depend on
    folder: Path | None = field(init=False)

    def run(self, experiments: Sequence[Experiment]) -> dict[str, VariantResult]:
        """Train and judge every variant, and return the results by its name."""
        runs = {
            variant.name: self._runs_of(variant, experiment)
            for experiment in experiments
            for variant in experiment.variants
        }
        every_run = [run for own in runs.values() for run in own]
        splits = [[rows.tolist() for split in one.splits for rows in split] for one in experiments]
        self.key = study_key(self.corpus.dataset, [run.config for run in every_run], splits)
        self.folder = open_folder(self.output, self.key, self.force, set(self.corpus.dataset.files))

        every_result = self._train_all(every_run)
        if any(result.attribute_vectors == "glove" for result in every_result):
            self.corpus.log.note(GLOVE_INSTEAD)
        in_order = iter(every_result)
        trained = {name: list(islice(in_order, len(own))) for name, own in runs.items()}
        results = {}
        for experiment in experiments:
            judged = self._judge(experiment, trained)
            for variant in experiment.variants:
                name = variant.name
                results[name] = VariantResult(variant.row() | judged[name], trained[name])
        return results

    def finish(self, findings: Results, page: Callable[[Results], str]) -> pd.DataFrame:
        """Add what every study reports to its findings, save them, and return them as a frame."""
        corpus = self.corpus
        results = {
            "synthetic": corpus.synthetic,
            "planted": PLANTED if corpus.synthetic else None,
            "study": self.key,
            "folder": self.folder and str(self.folder),
            **findings,
            "target": corpus.target,
            "n": len(corpus.dataset),
            "seed": self.seed,
            "notes": corpus.log.notes,
        }
        if self.folder:
            save_results(results, page(results), self.folder, self.force)
        return as_frame(results)

    def _runs_of(self, variant: Variant, experiment: Experiment) -> list[TrainingRun]:
        shape = (len(experiment.splits), experiment.repeats)
        seeds = np.random.default_rng(self.seed).integers(2**31, size=shape).tolist()
        # Training a second time, with the validation posts, would double the cost of every variant.
        settings = {"train.refit_below": 0, **experiment.settings, **variant.config.settings}
        config = replace(variant.config, settings=settings)
        return [
            TrainingRun(replace(config, seed=seed), experiment.dataset, split)
            for split, split_seeds in zip(experiment.splits, seeds, strict=True)
            for seed in split_seeds
        ]

    def _judge(self, experiment: Experiment, trained: dict[str, list[RunResult]]) -> dict[str, Row]:
        (labels,) = experiment.dataset.targets.values()
        tests = [np.tile(test, experiment.repeats) for _, test in experiment.splits]
        baselines = {variant.name: variant.baseline for variant in experiment.variants}
        predicted = {
            name: np.concatenate([run.predicted for run in trained[name]]) for name in baselines
        }
        return against_baselines(
            HeldOut.of(labels, self.corpus.groups, tests), predicted, baselines
        )

    def _train_all(self, runs: list[TrainingRun]) -> list[RunResult]:
        listener, folder = self.corpus.log.listener, self.folder
        paths = [folder and folder / "runs" / f"{self.key}-{at}.json" for at in range(len(runs))]
        done = {at: saved for at, path in enumerate(paths) if path and (saved := _read_run(path))}
        waiting = [at for at in range(len(runs)) if at not in done]
        workers = max(min(self.workers or cores(), len(waiting)), 1)
        if done:
            listener.note(f"Resuming: {len(done)} of {len(runs)} runs are done already.")
        if waiting:
            listener.note(f"Training {len(waiting)} models, {workers} at a time.")
            listener.progress("Models", len(done), len(runs))

        for at, result in zip(
            waiting, _train_each([runs[at] for at in waiting], workers), strict=True
        ):
            done[at] = result
            if path := paths[at]:
                write_atomically(path, json.dumps(asdict(result)).encode())
            listener.progress("Models", len(done), len(runs))
        return [done[at] for at in range(len(runs))]


def _read_run(path: Path) -> RunResult | None:
    try:
        return RunResult(**json.loads(path.read_bytes()))
    except FileNotFoundError, ValueError, TypeError:
        return None


def _train_each(runs: list[TrainingRun], workers: int) -> Iterator[RunResult]:
    """Yield each run's result, in order."""
    if workers == 1:
        yield from map(_train, runs)
        return
    with closing(Processes(workers, runs)) as pool, warnings.catch_warnings():
        # loky replaces a worker whose memory has grown, and loses no run by it.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        futures = [pool.submit(partial(_train_number, number)) for number in range(len(runs))]
        yield from map(pool.result, futures)


def _train_number(number: int, runs: list[TrainingRun]) -> RunResult:
    return _train(runs[number])


def _train(run: TrainingRun) -> RunResult:
    from senticli.training.fit import fit, torch_threads

    train, test = run.split
    # One thread also when this is the caller's own process: results must not depend on workers.
    with torch_threads(1):
        trained = fit(run.dataset.take(train), run.config)
        (probabilities,) = trained.probabilities(run.dataset.posts.take(test)).values()
    return RunResult(
        predicted=probabilities.argmax(axis=1).tolist(),
        train_loss=[float(epoch.train_loss) for epoch in trained.history],
        validation_loss=[float(epoch.validation_loss or 0) for epoch in trained.history],
        seconds=[epoch.seconds for epoch in trained.history],
        parameters=trained.parameters,
        start=trained.start,
        attribute_vectors=trained.manifest.provenance.get("attribute_vectors"),
    )
