"""A labeling run as the terminal shows it: columns, progress and the closing summary."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from senticli.cli.console import err, plain, say, table
from senticli.labeling.jobs import STANDARD_OUTPUT
from senticli.labeling.summary import Listener, Summary, remarks
from senticli.labeling.tally import Tally

if TYPE_CHECKING:
    from rich.progress import Progress

_LOG_SECONDS = 5  # between lines of progress where no bar can be drawn


class LabelingProgress(Listener):
    def __init__(self) -> None:
        self._summaries: list[Summary] = []
        self._started = self._logged = time.monotonic()
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        if self._bar:
            self._bar.stop()
        if kind is KeyboardInterrupt:
            say("Interrupted. Run the same command again to resume.", "yellow")
        elif kind is None:
            self._summarize()

    def note(self, message: str) -> None:
        say(message)

    def columns(self, mapping: dict[str, str]) -> None:
        pairs = (name if name == column else f"{name}={column}" for name, column in mapping.items())
        say(f"Columns: {', '.join(pairs)}")

    def progress(self, name: str, share: float | None, records: int) -> None:
        if err.is_terminal:
            self._draw(name, share, records)
        elif time.monotonic() - self._logged > _LOG_SECONDS:
            self._logged = time.monotonic()
            say(f"{records:,} posts" + (f", {share:.0%} of {name}" if share else ""))

    def _draw(self, name: str, share: float | None, records: int) -> None:
        if self._bar is None:
            from rich import progress

            self._bar = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(24),
                progress.TaskProgressColumn(),
                progress.TextColumn("{task.fields[records]:,} posts"),
                progress.TimeRemainingColumn(),
                console=err,
                transient=True,
                redirect_stdout=False,
                refresh_per_second=4,
            )
            self._bar.add_task("", total=1 if share else None, records=0)
            self._bar.start()
        task = self._bar.task_ids[0]
        self._bar.update(
            task, description=plain(name[-20:]).plain, completed=share, records=records
        )

    def done(self, summary: Summary) -> None:
        self._summaries.append(summary)

    def _summarize(self) -> None:
        summaries, total, columns = self._summaries, Tally(), dict[str, str]()
        for summary in summaries:
            total.add(summary.counts)
            columns |= summary.columns
        for target, classes in total.classes.items() if total.labeled else ():
            rows = [(name, f"{n:,}", f"{n / total.labeled:.1%}") for name, n in classes.items()]
            err.print("", table([target, "posts", "share"], rows))
        err.print()
        if total.skipped:
            reasons = (f"{reason} {count:,}" for reason, count in total.skipped.most_common())
            say(f"Skipped {_count(total.skipped.total(), 'post')}: {', '.join(reasons)}.")
        for line in remarks(replace(summaries[0], counts=total, columns=columns)):
            say(line)
        for summary in summaries:
            if summary.rejects:
                lines = _count(summary.counts.rejected, "line")
                say(f"Rejected {lines}, kept with the cause in {summary.rejects}", "yellow")
        self._close(total.records, sum(summary.new for summary in summaries))

    def _close(self, records: int, new: int) -> None:
        first, *others = (summary.output for summary in self._summaries)
        where = "standard output" if first == STANDARD_OUTPUT else str(first)
        if others:
            where += f" and {_count(len(others), 'other file')}"
        fresh = f" ({new:,} new)" if new != records else ""
        seconds = time.monotonic() - self._started
        say(f"{_count(records, 'record')}{fresh} in {seconds:.1f} s: {where}", "green")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
