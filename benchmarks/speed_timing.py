"""Runs a command from process start to exit, and watches all its processes."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
from speed_inputs import SENTICLI, Inputs

Command = Sequence[object]

RATES = ("Posts/s", "Range", "CPU µs/post", "Peak MB")
_SAMPLE_SECONDS = 0.1  # between two looks at the memory


@dataclass
class Timing:
    """Several runs of one command."""

    walls: list[float] = field(default_factory=list)
    cpus: list[float] = field(default_factory=list)
    megabytes: float = 0  # the peak of the resident sizes of all processes, summed

    @property
    def seconds(self) -> float:
        return statistics.median(self.walls)

    @property
    def cpu_seconds(self) -> float:
        return statistics.median(self.cpus)

    def rates(self, posts: int) -> list[str]:
        """Return the cells under `RATES`."""
        spread = f"{posts / max(self.walls):,.0f}-{posts / min(self.walls):,.0f}"
        cpu = f"{self.cpu_seconds / posts * 1e6:,.1f}"
        return [f"{posts / self.seconds:,.0f}", spread, cpu, f"{self.megabytes:,.0f}"]

    def run(self, command: Command, **place: Any) -> None:
        """Time one more run. `place` may give its `cwd` and `env`."""
        ended, before = threading.Event(), os.times()
        with tempfile.TemporaryFile() as log:
            started = time.perf_counter()
            process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **place)
            watcher = threading.Thread(target=self._watch, args=(process.pid, ended))
            watcher.start()
            status = process.wait()
            wall = time.perf_counter() - started
            ended.set()
            watcher.join()
            if status:
                log.seek(0)
                raise subprocess.CalledProcessError(status, process.args, stderr=log.read())
        self.walls.append(wall)
        self.cpus.append(sum(os.times()[2:4]) - sum(before[2:4]))

    def _watch(self, pid: int, ended: threading.Event) -> None:
        while not ended.wait(_SAMPLE_SECONDS):
            with suppress(psutil.Error):
                parent = psutil.Process(pid)
                family = [parent, *parent.children(recursive=True)]
                resident = sum(process.memory_info().rss for process in family)
                self.megabytes = max(self.megabytes, resident / 1e6)


@dataclass
class Bench:
    inputs: Inputs
    arguments: argparse.Namespace

    def chosen(self, known: Collection[str], is_closed: bool = True) -> list[str]:
        """Return the names of --only, or else all that are known."""
        names = self.arguments.only.split(",") if self.arguments.only else list(known)
        if is_closed and (strangers := set(names) - set(known)):
            sys.exit(f"--only takes {', '.join(known)}, not {', '.join(strangers)}.")
        return names

    def model(self, name: str = "") -> dict[str, str]:
        """Return the options that pick a model. "ucrnn" is `weibo` with all its attributes."""
        name = name or self.arguments.model
        return {"model": "weibo", "attrs": "all"} if name == "ucrnn" else {"model": name}

    def output(self) -> Path:
        return self.inputs.work / "output.jsonl"

    def label(self, source: Path, *options: object, model: str = "") -> Command:
        flags = [f"--{name}={value}" for name, value in self.model(model).items()]
        return [*SENTICLI, "label", source, "-o", self.output(), *flags, *options]

    def time(self, commands: dict[str, Command]) -> dict[str, Timing]:
        """Time commands in turn, so that a slow minute of the machine falls on all alike."""
        timings = {name: Timing() for name in commands}
        for _ in range(self.arguments.runs):
            for name, command in commands.items():
                self.clear()
                timings[name].run(command)
                print(f"{name}: {timings[name].walls[-1]:.2f} s", file=sys.stderr)
        self.clear()
        return timings

    def clear(self) -> None:
        for path in self.inputs.work.glob("output.*"):
            path.unlink()


def table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """Return a Markdown table."""
    names = list(header)
    lines = [names, ["---", *["---:"] * (len(names) - 1)], *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
