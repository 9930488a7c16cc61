"""What a study tells its caller on the way."""

from senticli.training.listener import Listener


class StudyListener(Listener):
    """Hears everything and does nothing. The CLI's subclass shows it."""

    def begin(self, runs: int, saved: int, workers: int, seconds: float) -> None:
        """Of `runs`, `saved` are done already. `seconds` is an estimate for the rest."""

    def run_ended(self) -> None:
        """One more run is done."""


class Notes(Listener):
    """Passes notes on, and keeps them for the results."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self.kept: list[str] = []

    def note(self, message: str) -> None:
        self.kept.append(message)
        self._listener.note(message)
