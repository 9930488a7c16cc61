"""What `ablate` and `compare` show alike."""

from typing import Any, Self

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from senticli.cli.console import err, out, plain, print_json, say
from senticli.studies.listener import StudyListener


class StudyProgress(StudyListener):
    """The time estimate, then a bar of finished runs."""

    def __init__(self) -> None:
        columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
        self._bar = Progress(
            *columns,
            console=err,
            transient=True,
            disable=not err.is_terminal,
            speed_estimate_period=3600,  # a single run can take minutes
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def note(self, message: str) -> None:
        say(message)

    def begin(self, runs: int, saved: int, workers: int, seconds: float) -> None:
        if saved:
            say(f"Resuming: {saved} of {runs} runs are done already.")
        if saved < runs:
            time = (
                f"{round(seconds, -1):.0f} seconds"
                if seconds < 95
                else f"{seconds / 60:.0f} minutes"
            )
            say(
                f"Training {runs - saved} models, {workers} at a time. Time estimate: about {time}."
            )
            self._task = self._bar.add_task("", total=runs, completed=saved)
            self._bar.start()

    def run_ended(self) -> None:
        self._bar.advance(self._task)


def show_caveats(results: dict[str, Any], as_json: bool) -> None:
    from senticli.studies.results import caveats

    for line in caveats(results):
        (err if as_json else out).print(plain(line, "yellow"))
    if as_json:
        print_json(results)


def show_files(results: dict[str, Any], with_own_file: str) -> None:
    say(f"Saved results.html, results.csv and results.json in {results['folder']}")
    if results["synthetic"]:
        say(f"These posts were synthetic. For your own: {with_own_file}")
