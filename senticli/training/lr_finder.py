"""`--lr auto`: Smith's range test (2017), and the page that shows it beside the loss curves."""

import math
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from senticli.datasets import Dataset
from senticli.errors import SenticliError
from senticli.model import inputs
from senticli.pages import figures, render
from senticli.pages.elements import Chart, Section, Table, Text
from senticli.training import calibration
from senticli.training.config import TrainingConfig
from senticli.training.fit import Trained, build_run, fitting_threads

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


def curves_page(name: str, trained: Trained, sweep: Sweep) -> str:
    """Return a page with the range test and the loss of each epoch."""
    return render(
        f"Training of {name}",
        [_range_test(sweep), _losses(trained)],
        subtitle=f"{trained.manifest.recipe}, from {trained.start or 'scratch'}",
    )


def _range_test(sweep: Sweep) -> Section:
    figure = figures.lines(
        sweep.rates, {"loss": sweep.losses}, x_title="Learning rate", y_title="Validation loss"
    )
    figure["layout"]["xaxis"] |= {"type": "log", "dtick": 1, "tickformat": "~g"}
    highest = min(max(sweep.losses), 1.5 * sweep.losses[0])  # or divergence flattens the valley
    figure["layout"]["yaxis"]["range"] = [0.9 * min(sweep.losses), 1.1 * highest]
    figures.mark(figure, sweep.choice, f"chosen: {sweep.choice:g}")
    # On a log axis, plotly places lines by value but labels by exponent.
    figure["layout"]["annotations"][-1]["x"] = math.log10(sweep.choice)
    method = (
        "A trial run raised the learning rate with every batch (Smith's range test). "
        "Training then started afresh, at a tenth of the rate with the lowest loss."
    )
    return Section("Learning rate", [Text(method), Chart(figure)])


def _losses(trained: Trained) -> Section:
    rows = [
        (number, epoch.train_loss, epoch.validation_loss, epoch.validation_f1, epoch.seconds)
        for number, epoch in enumerate(trained.history, 1)
    ]
    numbers, training, validation, *_ = zip(*rows, strict=True)
    series = {"training": training, "validation": validation}
    figure = figures.lines(numbers, series, x_title="Epoch", y_title="Loss")
    figure["layout"]["xaxis"]["dtick"] = len(rows) // 20 + 1
    figures.mark(figure, trained.best_epoch, "best")
    header = ("Epoch", "Training loss", "Validation loss", "Validation macro-F1", "Seconds")
    table = Table(header, rows, "Epochs", ("d", ".3f", ".3f", ".3f", ".1f"), folded=True)
    note = "Training loss is measured with dropout, and validation loss after calibration."
    return Section("Loss by epoch", [Chart(figure), Text(note, "note"), table])
