"""`--lr auto`: Smith's range test (2017)."""

from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from senticli.datasets import Dataset
from senticli.errors import SenticliError
from senticli.model import inputs
from senticli.training import calibration
from senticli.training.config import TrainingConfig
from senticli.training.fit import build_run, fitting_threads

_RATES = np.geomspace(1e-5, 1, 101)
_PROBED_POSTS = 256
_STEPS_A_PROBE = 2
_DIVERGED = 2.0  # times the first loss
_MARGIN = 10  # by the rate of the lowest loss, a whole run is already unstable


@dataclass
class Sweep:
    """The validation loss at each learning rate of a range test."""

    rates: list[float]
    losses: list[float]

    @property
    def choice(self) -> float:
        """A tenth of the rate with the lowest smoothed loss."""
        smooth = np.convolve(np.pad(self.losses, 1, "edge"), np.ones(3), "valid")
        return float(f"{max(self.rates[smooth.argmin()] / _MARGIN, _RATES[0]):.2g}")


def range_test(training: Dataset, validation: Dataset, config: TrainingConfig) -> Sweep:
    """Raise the learning rate with each batch, and record the validation loss.

    A small set is read many times over, so its training loss would reward memorizing it.
    """
    trained, examples, learner = build_run(training, config)
    settings, rng = trained.settings, np.random.default_rng(config.seed)
    probe = validation.take(rng.permutation(len(validation))[:_PROBED_POSTS])
    arrays = trained.encode(probe.posts)

    def loss() -> float:
        logits = trained.logits(arrays)
        return sum(
            float(calibration.losses(logits[:, span], probe.targets[name].probabilities, 1).mean())
            for name, span in inputs.spans(trained.manifest.targets).items()
        )

    epochs = (examples.batches(settings.batch, settings.attribute_dropout, rng) for _ in count())
    sweep = Sweep([], [])
    for step, (rate, batch) in enumerate(zip(_RATES, chain.from_iterable(epochs), strict=False)):
        with fitting_threads(trained.network):
            learner.step(*batch, float(rate))
            if step % _STEPS_A_PROBE:
                continue
            now = loss()
        if not np.isfinite(now):
            break
        sweep.rates.append(float(rate))
        sweep.losses.append(now)
        if now > _DIVERGED * sweep.losses[0]:
            break
    if not sweep.rates:
        raise SenticliError("The network gives no finite loss. Run `senticli plugins check`.")
    return sweep
