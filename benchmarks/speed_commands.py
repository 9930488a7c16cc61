"""Every command and its Python function, on a small input and on one ten times as large."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import starmap
from pathlib import Path

from speed_inputs import SENTICLI
from speed_timing import Bench, Command, Timing, table

#: In place of a format: the Python function, on a DataFrame if it takes posts.
PYTHON = "python"
USUAL = ("jsonl", PYTHON)
WRITTEN = (*USUAL, "csv", "parquet", "xlsx")
READ = (*WRITTEN, "json", "db")

MOST_GROWTH = 11
#: A workbook is read whole, and slowly, so it gets one post in so many.
_WORKBOOK_SHARE = 4

_OUTPUT_FORMATS = {"json": "jsonl", "db": "csv"}
_FUNCTIONS = {"eval": "evaluate", "models": "load"}

#: A study trains many models, and at full length would take longer than all else together.
_BRIEF = {"settings": {"train.epochs": 1}}
_TWO_RECIPES = {"recipes": "textrnn,ucrnn", "folds": 2}


@dataclass(frozen=True)
class Case:
    """A command to time."""

    words: tuple[str, ...]  # the command, and its arguments unless it reads posts
    reads: str = ""  # "posts", "coded" posts, or posts that `label` has "labeled"
    posts: int = 0  # in the large input
    formats: tuple[str, ...] = USUAL
    options: dict[str, object] = field(default_factory=dict)
    output: str = ""


CASES = {
    "label": Case(("label",), "posts", 200_000, output="out.jsonl"),
    "label to xlsx": Case(("label",), "posts", 200_000, ("jsonl",), output="out.xlsx"),
    "label weibo-fast": Case(("label",), "posts", 400_000, READ, {"model": "weibo-fast"}),
    "inspect": Case(("inspect",), "posts", 400_000, tuple(one for one in READ if one != PYTHON)),
    "report": Case(("report",), "labeled", 400_000, WRITTEN, output="out.html"),
    "sample": Case(("sample",), "labeled", 400_000, WRITTEN, output="out.xlsx"),
    "eval": Case(("eval",), "coded", 50_000, READ),
    "train": Case(("train",), "coded", 3_000, output="out"),
    "embed": Case(("embed",), "posts", 20_000, options={"epochs": 5}, output="out.txt"),
    "ablate": Case(("ablate",), "coded", 2_000, USUAL, {"attrs": "gender", **_BRIEF}, "out"),
    "compare": Case(("compare",), "coded", 2_000, USUAL, _TWO_RECIPES | _BRIEF, "out"),
    "explain": Case(("explain", "等了两个小时，太失望了")),
    "models": Case(("models", "weibo")),
    "plugins list": Case(("plugins", "list"), formats=("jsonl",)),
    "--help": Case(("--help",), formats=("jsonl",)),
}


@dataclass
class Checkout:
    """One version of senticli, and the folder that keeps what it has labeled."""

    bench: Bench
    folder: Path
    path: Path | None = None  # its PYTHONPATH, unless it is the installed one

    def run(self, case: Case, format: str, posts: int, timing: Timing) -> None:
        """Time a case once, in an empty folder."""
        command = self._command(case, format, posts)
        environment = os.environ | ({"PYTHONPATH": str(self.path)} if self.path else {})
        with tempfile.TemporaryDirectory(dir=self.folder) as empty:
            timing.run(command, cwd=empty, env=environment)

    def _command(self, case: Case, format: str, posts: int) -> Command:
        name, *arguments = case.words
        options, output = dict(case.options), case.output
        if case.reads:
            arguments = [self._input(case, _file_format(format), posts)]
        if name == "label":  # `report` reads this output later; the function returns a DataFrame
            output = "" if format == PYTHON else output or self._labeled(format, posts)
        if output:
            options |= {"output": str(output), "force": True}
        if format != PYTHON:
            return [*SENTICLI, name, *arguments, *starmap(_flag, options.items())]
        modules, argument = "senticli", repr(str(arguments[0]))
        if case.reads:
            modules, argument = "pandas, senticli", f"pandas.read_parquet({argument})"
        call = f"senticli.{_FUNCTIONS.get(name, name)}({argument}, **{options})"
        return [sys.executable, "-c", f"import {modules}; {call}"]

    def _labeled(self, format: str, posts: int) -> Path:
        return self.folder / f"{posts}-{format}.labeled.{_OUTPUT_FORMATS.get(format, format)}"

    def _input(self, case: Case, format: str, posts: int) -> Path:
        if case.reads != "labeled":
            return _source(self.bench, case, format, posts)
        if not (path := self._labeled(format, posts)).exists():
            self.run(CASES["label weibo-fast"], format, posts, Timing())
        return path


def _flag(name: str, value: object) -> str:
    if isinstance(value, dict):
        return "--set=" + ",".join(f"{key}={setting}" for key, setting in value.items())
    return f"--{name}" if value is True else f"--{name}={value}"


def _file_format(format: str) -> str:
    return "parquet" if format == PYTHON else format


def _source(bench: Bench, case: Case, format: str, posts: int) -> Path:
    make = bench.inputs.coded if case.reads == "coded" else bench.inputs.posts
    return make(posts, format)


@dataclass
class Result:
    """The timings of one case in one format."""

    posts: int
    large: Timing = field(default_factory=Timing)
    small: Timing = field(default_factory=Timing)
    old: Timing = field(default_factory=Timing)  # of the other checkout, on the large input

    @property
    def growth(self) -> float:
        """How many times as long the large input takes, or 0 for a command that reads none."""
        return self.large.seconds / self.small.seconds if self.posts else 0

    def cells(self) -> dict[str, str]:
        """Return each figure under its title."""
        large, small = self.large, self.small
        return {
            "Posts": f"{self.posts:,}" if self.posts else "",
            "Seconds": f"{large.seconds:.1f}",
            "CPU": f"{large.cpu_seconds:.1f}",
            "Growth": f"×{self.growth:.1f}" if self.posts else "",
            "Peak MB": " → ".join(f"{one.megabytes:,.0f}" for one in (small, large) if one.walls),
            "× old": f"{self.old.seconds / large.seconds:.2f}" if self.old.walls else "",
        }

    def summary(self) -> str:
        """Return the seconds, CPU seconds, growth and peak, for one cell."""
        cells = self.cells()
        times = f"{cells['Seconds']} ({cells['CPU']}) {cells['Growth']}".strip()
        gain = f", {cells['× old']} × old" if self.old.walls else ""
        return f"{times}, {self.large.megabytes:,.0f} MB{gain}"


def _chosen(bench: Bench) -> Iterator[tuple[str, str, int]]:
    """Yield the case, the format and the large size of each measurement that was asked for."""
    arguments = bench.arguments
    for name in bench.chosen(CASES):
        case = CASES[name]
        for format in case.formats:
            if not arguments.formats or format in arguments.formats.split(","):
                usual = case.posts // _WORKBOOK_SHARE if format == "xlsx" else case.posts
                yield name, format, (arguments.posts or usual) if case.reads else 0


def inputs(bench: Bench) -> str:
    """make the inputs of `commands`, and time nothing"""
    paths = {
        _source(bench, CASES[name], _file_format(format), size)
        for name, format, posts in _chosen(bench)
        for size in (posts // 10, posts)
        if posts
    }
    return f"{len(paths)} inputs are in {bench.inputs.work}."


def _measure(case: Case, format: str, posts: int, ours: Checkout, old: Checkout | None) -> Result:
    result = Result(posts)
    for _ in range(ours.bench.arguments.runs):
        if posts:
            ours.run(case, format, posts // 10, result.small)
        ours.run(case, format, posts, result.large)
        if old:
            try:
                old.run(case, format, posts, result.old)
            except subprocess.CalledProcessError:
                print(f"{old.path} can't run this.", file=sys.stderr)
    return result


def commands(bench: Bench) -> str:
    """every command and function, in each format, on a tenth of its input and on all of it"""
    against, results, faults = bench.arguments.against, {}, []
    with tempfile.TemporaryDirectory(dir=bench.inputs.work) as folder:
        ours = Checkout(bench, Path(tempfile.mkdtemp(dir=folder)))
        old = against and Checkout(bench, Path(tempfile.mkdtemp(dir=folder)), against.resolve())
        for name, format, posts in _chosen(bench):
            try:
                result = results[name, format] = _measure(CASES[name], format, posts, ours, old)
            except subprocess.CalledProcessError as error:  # the other figures still count
                cause = error.stderr.decode(errors="replace")[-500:].strip()
                faults.append(f"FAILED: {name}, {format}: {cause}")
                continue
            print(f"{name}, {format}: {' | '.join(result.cells().values())}", file=sys.stderr)
            if result.growth > MOST_GROWTH:
                faults.append(f"TOO SLOW: {name}, {format} grows ×{result.growth:.1f}.")
    return "\n\n".join([*_tables(results), *faults])


def _tables(results: dict[tuple[str, str], Result]) -> Iterator[str]:
    """Yield a table of the commands on JSONL and their functions, and one of the other formats."""
    summaries = {key: result.summary() for key, result in results.items()}
    names = list(dict.fromkeys(name for name, _ in results))
    rows = [
        {"Command": name, **result.cells(), "In Python": summaries.get((name, PYTHON), "")}
        for name in names
        for result in [results.get((name, "jsonl"))]
        if result
    ]
    if rows:
        titles = [title for title in rows[0] if any(row[title] for row in rows)]
        yield table(titles, ([row[title] for title in titles] for row in rows))
    shown = {(row["Command"], format) for row in rows for format in USUAL}
    rest = [key for key in results if key not in shown]
    if rest:
        names, formats = (list(dict.fromkeys(part)) for part in zip(*rest, strict=True))
        cells = ([one, *(summaries.get((name, one), "") for name in names)] for one in formats)
        yield table(["Format", *names], cells)
