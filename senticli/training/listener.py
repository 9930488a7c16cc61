"""What a training run tells its caller on the way."""

from dataclasses import dataclass


@dataclass
class Epoch:
    train_loss: float
    validation_loss: float | None  # after calibration; None when all posts are trained on
    validation_f1: float | None
    seconds: float


class Listener:
    """Hears everything and does nothing. The CLI's subclass shows it."""

    def note(self, message: str) -> None:
        """A choice that was made for the user, or something wrong with the data."""

    def step(self, epoch: int, done: int, steps: int) -> None:
        """`done` of this epoch's `steps` batches are learned."""

    def epoch(self, epoch: Epoch) -> None:
        """An epoch has ended."""
