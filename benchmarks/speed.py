"""How fast senticli is, from process start to closed output. docs/speed.md has the method.

    python benchmarks/speed.py peers DATA [--posts N] [--runs N] [--only weibo,jieba]
    python benchmarks/speed.py commands DATA [--only label,report] [--formats csv] [--against PATH]

Each subcommand prints a Markdown table. DATA is the folder of public corpora.
"""

import argparse
import compileall
import os
import platform
import subprocess
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import psutil
import speed_checks
import speed_commands
import speed_contest
from speed_inputs import Inputs
from speed_timing import Bench

_OF_LABEL = (speed_checks.workers, speed_checks.users, speed_checks.dask, speed_checks.stages)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    subcommands = parser.add_subparsers(required=True)

    def add(function: Callable[[Bench], str], posts: int, runs: int) -> Callable[..., object]:
        command = subcommands.add_parser(function.__name__, help=function.__doc__)
        command.set_defaults(function=function)
        option = command.add_argument
        option("data", type=Path, help="the folder of corpora")
        option("--work", type=Path, default=Path("build/speed"), help="keeps the inputs")
        option("--posts", type=int, default=posts, help="in the large input")
        option("--runs", type=int, default=runs)
        option("--cores", type=int, default=2)
        option("--only", default="", help="systems or commands, with commas between")
        return option

    option = add(speed_contest.peers, 1_000_000, 3)
    option("--bert", default=speed_contest.BERT, help="a fine-tuned BERT's folder")
    option("--plot", type=Path, help="the SVG to write; in the work folder if unset")
    for function in (speed_commands.commands, speed_commands.inputs):
        option = add(function, 0, 1)  # each command has its own size
        option("--formats", default="", help=f"some of {','.join(speed_commands.READ)}")
        option("--against", type=Path, help="the PYTHONPATH of another version, to time too")
    for function in _OF_LABEL:
        option = add(function, 1_000_000, 3)
        option("--model", default="weibo", help="a model, or ucrnn: weibo --attrs all")
    return parser.parse_args()


def _compile(against: Path | None) -> None:
    """Write the bytecode, as pip does. Where Python may not, each process would compile anew."""
    for package in ("senticli", "senticli_plugins", "senticli_models"):
        compileall.compile_dir(import_module(package).__path__[0], quiet=2)
        if against:
            compileall.compile_dir(against / package, quiet=2)


def main() -> None:
    arguments = _arguments()
    if not (arguments.data / "smp2020").is_dir():
        sys.exit(f"{arguments.data} has no smp2020 folder: see docs/speed.md.")
    arguments.work.mkdir(parents=True, exist_ok=True)
    _compile(getattr(arguments, "against", None))
    process = psutil.Process()
    if hasattr(process, "cpu_affinity"):  # not on macOS
        process.cpu_affinity(process.cpu_affinity()[: arguments.cores])
    bench = Bench(Inputs(arguments.data, arguments.work.resolve()), arguments)
    try:
        print(arguments.function(bench))
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error}\n{(error.stderr or b'').decode(errors='replace')}")
    runs = f"medians of {arguments.runs} runs" if arguments.runs > 1 else "one run"
    print(
        f"\n{arguments.cores} of {os.cpu_count()} cores, {platform.system()} {platform.machine()}, "
        f"Python {platform.python_version()}; {runs}."
    )


if __name__ == "__main__":
    main()
