"""Every command and its Python function, on a small input and on one ten times as large."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from speed_inputs import SENTICLI
from speed_timing import Bench, Command, Timing, table

#: In place of a format: the Python function, on a DataFrame if it takes posts.
PYTHON = "python"
READ = ("jsonl", "csv", "json", "parquet", "db", "xlsx", PYTHON)
WRITTEN = ("jsonl", "csv", "parquet", "xlsx", PYTHON)
USUAL = ("jsonl", PYTHON)

_OUTPUT_FORMATS = {"json": "jsonl", "db": "csv"}
_FUNCTIONS = {"eval": "evaluate", "models": "load"}
_FAST = {"model": "weibo-fast"}


@dataclass(frozen=True)
class Case:
    """A command to time."""

    words: tuple[str, ...]  # the command, and its arguments unless it reads posts
    reads: str = ""  # "posts", "coded" posts, or posts that `label` has "labeled"
    posts: int = 0  # in the large input, where --posts is a million
    formats: tuple[str, ...] = ("jsonl",)  # unless --formats is given
    options: dict[str, object] = field(default_factory=dict)
    output: str = ""


CASES = {
    "label": Case(("label",), "posts", 200_000, USUAL, output="out.jsonl"),
    "label to xlsx": Case(("label",), "posts", 200_000, output="out.xlsx"),
    "label weibo-fast": Case(("label",), "posts", 500_000, READ, _FAST),
    "inspect": Case(("inspect",), "posts", 500_000, READ[:-1]),
    "report": Case(("report",), "labeled", 500_000, WRITTEN, output="out.html"),
    "sample": Case(("sample",), "labeled", 500_000, WRITTEN, output="out.xlsx"),
    "eval": Case(("eval",), "coded", 50_000, READ),
    "train": Case(("train",), "coded", 3_000, USUAL, output="out"),
    "embed": Case(("embed",), "posts", 50_000, USUAL, output="out.txt"),
    "embed glove": Case(("embed",), "posts", 20_000, options={"method": "glove"}, output="out.txt"),
    "ablate": Case(("ablate",), "coded", 2_000, USUAL, {"attrs": "gender"}, "out"),
    "compare": Case(("compare",), "coded", 2_000, USUAL, {"folds": 1}, "out"),
    "explain": Case(("explain", "等了两个小时，太失望了"), formats=USUAL),
    "models": Case(("models", "weibo"), formats=USUAL),
    "plugins": Case(("plugins", "list")),
    "--help": Case(("--help",)),
}


@dataclass
class Checkout:
    """One version of senticli, and the folder in which it runs."""

    bench: Bench
    folder: Path
    path: Path | None = None  # its PYTHONPATH, unless it is the installed one

    @property
    def _place(self) -> dict[str, object]:
        path = {"PYTHONPATH": str(self.path)} if self.path else {}
        return {"cwd": self.folder, "env": os.environ | path}

    def run(self, case: Case, format: str, posts: int, timing: Timing) -> None:
        command = self._command(case, format, posts)
        if case.output:
            with tempfile.TemporaryDirectory(dir=self.folder) as empty:
                timing.run(command, **self._place | {"cwd": empty})
        else:
            timing.run(command, **self._place)

    def _command(self, case: Case, format: str, posts: int) -> Command:
        name, *arguments = case.words
        options, output = dict(case.options), case.output
        if case.reads:
            arguments = [self._input(case, "parquet" if format == PYTHON else format, posts)]
        if name == "label":  # `report` reads this output later; the function returns a DataFrame
            output = "" if format == PYTHON else output or self._labeled(format, posts)
        if output:
            options |= {"output": str(output), "force": True}
        if format == PYTHON:
            argument = repr(str(arguments[0]))
            argument = f"pandas.read_parquet({argument})" if case.reads else argument
            call = f"senticli.{_FUNCTIONS.get(name, name)}({argument}, **{options})"
            return [sys.executable, "-c", f"import senticli{', pandas' * bool(case.reads)}; {call}"]
        flags = [f"--{key}" if one is True else f"--{key}={one}" for key, one in options.items()]
        return [*SENTICLI, name, *arguments, *flags]

    def _labeled(self, format: str, posts: int) -> Path:
        return self.folder / f"{posts}-{format}.labeled.{_OUTPUT_FORMATS.get(format, format)}"

    def _input(self, case: Case, format: str, posts: int) -> Path:
        if case.reads != "labeled":
            return getattr(self.bench.inputs, case.reads)(posts, format)
        if not (path := self._labeled(format, posts)).exists():
            self.run(CASES["label weibo-fast"], format, posts, Timing())
        return path


@dataclass
class Result:
    """The timings of one case in one format."""

    posts: int
    large: Timing = field(default_factory=Timing)
    small: Timing = field(default_factory=Timing)
    old: Timing = field(default_factory=Timing)  # of the other checkout, on the large input

    @property
    def growth(self) -> str:
        return f"{self.large.seconds / self.small.seconds:.1f}" if self.posts else ""

    @property
    def gain(self) -> str:
        return f"{self.old.seconds / self.large.seconds:.2f}" if self.old.walls else ""

    def cells(self) -> list[str]:
        """Return the cells under `_HEADER`."""
        large, small = self.large, self.small
        sized = [f"{self.posts:,}", f"{small.seconds:.1f}"] if self.posts else ["", ""]
        seconds = [f"{large.seconds:.1f}", self.growth, f"{large.cpu_seconds:.1f}"]
        memory = " / ".join(f"{one.megabytes:,.0f}" for one in (small, large) if one.walls)
        return [*sized, *seconds, memory, self.gain]

    def summary(self) -> str:
        """Return the seconds, the growth, the peak and the gain, for one cell."""
        parts = [f"{self.large.seconds:.1f} s", self.growth and f"×{self.growth}"]
        parts += [f"{self.large.megabytes:,.0f} MB", self.gain and f"{self.gain} × old"]
        return ", ".join(filter(None, parts))


_HEADER = ("Command", "Posts", "A tenth, s", "All, s", "Growth", "CPU s", "Peak MB", "× old")


def _measure(case: Case, format: str, ours: Checkout, old: Checkout | None) -> Result:
    arguments = ours.bench.arguments
    result = Result(case.posts * arguments.posts // 1_000_000)
    for _ in range(arguments.runs):
        if result.posts:
            ours.run(case, format, result.posts // 10, result.small)
        ours.run(case, format, result.posts, result.large)
        if old:
            try:
                old.run(case, format, result.posts, result.old)
            except subprocess.CalledProcessError:
                print(f"{old.path} can't run this.", file=sys.stderr)
    return result


def commands(bench: Bench) -> str:
    """every command and function, in each format, on a tenth of its input and on all of it"""
    arguments, results = bench.arguments, {}
    names = bench.chosen(CASES)
    if strangers := set(names) - set(CASES):
        sys.exit(f"--only takes {', '.join(CASES)}, not {', '.join(strangers)}.")
    with tempfile.TemporaryDirectory(dir=bench.inputs.work) as folder:
        ours = Checkout(bench, Path(tempfile.mkdtemp(dir=folder)))
        old = None
        if arguments.against:
            old = Checkout(bench, Path(tempfile.mkdtemp(dir=folder)), arguments.against.resolve())
        for name in names:
            for format in _formats(CASES[name], arguments.formats):
                result = results[name, format] = _measure(CASES[name], format, ours, old)
                print(f"{name}, {format}: {' | '.join(result.cells())}", file=sys.stderr)
    return _tables(results)


def _formats(case: Case, chosen: str) -> list[str]:
    """Return the formats to run: the case's own, or those of the chosen ones that it takes."""
    if not chosen:
        return list(case.formats)
    files = WRITTEN if case.reads == "labeled" else READ if case.reads else USUAL
    taken = [one for one in files if one != PYTHON or PYTHON in case.formats]
    return [one for one in taken if chosen == "all" or one in chosen.split(",")]


def _tables(results: dict[tuple[str, str], Result]) -> str:
    """Return a table of JSONL in full, and one of the other formats in short."""
    full = [[name, *one.cells()] for (name, format), one in results.items() if format == "jsonl"]
    others = {key: one.summary() for key, one in results.items() if key[1] != "jsonl"}
    formats = [format for format in READ if any(format == key[1] for key in others)]
    short = [
        [name, *(others.get((name, format), "") for format in formats)]
        for name in dict.fromkeys(name for name, _ in others)
    ]
    tables = [(_HEADER, full), (["Command", *formats], short)]
    return "\n\n".join(table(header, rows) for header, rows in tables if rows)
