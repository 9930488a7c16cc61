"""A training run as the terminal shows it."""

from typing import Self

from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from senticli.cli.console import err, say
from senticli.training.listener import Epoch, Listener


class TrainingProgress(Listener):
    """A bar for the running epoch, and a line for each finished one."""

    def __init__(self) -> None:
        columns = (TextColumn("{task.description}"), BarColumn(), TimeRemainingColumn())
        self._bar = Progress(*columns, console=err, transient=True, disable=not err.is_terminal)
        self._task = self._bar.add_task("Preparing", total=None)
        self._epoch = 0

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._bar.stop()

    def note(self, message: str) -> None:
        say(message)

    def step(self, epoch: int, done: int, steps: int) -> None:
        if done == 1 or epoch != self._epoch:
            self._bar.reset(self._task, total=steps, description=f"Epoch {epoch}")
        self._epoch = epoch
        self._bar.update(self._task, completed=done)

    def epoch(self, epoch: Epoch) -> None:
        if epoch.validation_loss is not None:
            say(
                f"  epoch {self._epoch:>2}: loss {epoch.train_loss:.3f}; validation loss "
                f"{epoch.validation_loss:.3f}, macro-F1 {epoch.validation_f1:.3f}; "
                f"{epoch.seconds:.1f} s",
                "dim",
            )
