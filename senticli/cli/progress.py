"""A job's notes and progress, as the terminal shows them."""

import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from senticli.cli.console import err, plain, say
from senticli.progress import Listener

if TYPE_CHECKING:
    from rich.progress import Progress

_LOG_SECONDS = 5  # between lines of progress where no bar can be drawn
_LONGEST_TASK = 40  # characters beside a bar


class TerminalListener(Listener):
    """Prints notes, and draws a bar for the current task until the `with` block ends."""

    def __init__(self) -> None:
        self._logged = time.monotonic()
        self._bar: Progress | None = None
        self._done = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            self._bar.stop()

    def note(self, message: str) -> None:
        """Print a note on standard error."""
        say(message)

    def confirm(self, question: str) -> bool:
        """Ask at the terminal. A script can't be asked, and so doesn't agree."""
        if not (sys.stdin.isatty() and err.is_terminal):
            return False
        from rich.prompt import Confirm

        if self._bar:
            self._bar.stop()
            self._bar = None
        with suppress(EOFError):
            return Confirm.ask(plain(question), console=err, default=False)
        return False

    def progress(self, task: str, done: float, total: float | None) -> None:
        """Update the bar or, outside a terminal, print a line now and then."""
        if err.is_terminal:
            bar = self._bar = self._bar or _start_bar()
            if done < self._done:  # another epoch or file, at its own pace
                bar.reset(bar.task_ids[0])
            name = plain(task[-_LONGEST_TASK:]).plain
            bar.update(bar.task_ids[0], description=name, completed=done, total=total)
            self._done = done
        elif time.monotonic() - self._logged > _LOG_SECONDS:
            self._logged = time.monotonic()
            say(f"{task}, {done / total:.0%}" if total else task)


def _start_bar() -> Progress:
    from rich import progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(24),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=err,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        speed_estimate_period=600,  # one step of a study can take minutes
    )
    bar.add_task("", total=None)
    bar.start()
    return bar
