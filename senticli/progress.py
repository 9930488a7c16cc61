"""What a long job tells its caller on the way."""


class Listener:
    """Ignores everything. Subclass it to show or log a job's notes and progress."""

    def note(self, message: str) -> None:
        """Receive a line for the user: a choice that was made, or a fault in the data."""

    def confirm(self, question: str) -> bool:
        """Return whether the user agrees to a cost that the last note stated."""
        return False

    def progress(self, task: str, done: float, total: float | None) -> None:
        """Receive how far the current task has come. `total` is None where it is unknown."""
