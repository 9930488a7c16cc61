"""The page of a model that was trained with `--lr auto`: its range test and its losses."""

import math

from senticli.pages import figures, render
from senticli.pages.elements import Chart, Section, Table, Text
from senticli.training.fit import Trained
from senticli.training.lr_finder import Sweep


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
