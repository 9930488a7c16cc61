"""How fast senticli is, from process start to closed output. docs/speed.md has the method.

    python benchmarks/speed.py peers DATA [--posts N] [--runs N] [--only weibo,jieba]
    python benchmarks/speed.py commands DATA [--only label,report] [--formats csv] [--against PATH]

Each subcommand prints a Markdown table. DATA is the folder of public corpora.
"""

import argparse
import os
import platform
import subprocess
import sys
from pathlib import Path

import psutil
import speed_checks
import speed_commands
import speed_contest
from speed_inputs import Inputs
from speed_timing import Bench

SUBCOMMANDS = [
    speed_contest.peers,
    speed_commands.commands,
    *(speed_checks.workers, speed_checks.users, speed_checks.dask, speed_checks.stages),
]


def _arguments() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("data", type=Path, help="the folder of corpora")
    common.add_argument("--work", type=Path, default=Path("build/speed"), help="keeps the inputs")
    common.add_argument("--posts", type=int, default=1_000_000)
    common.add_argument("--runs", type=int, default=3)
    common.add_argument("--cores", type=int, default=2)
    common.add_argument("--only", default="", help="systems or commands, with commas between")
    common.add_argument("--formats", default="", help="for `commands`: all, or as in csv,python")
    common.add_argument("--against", type=Path, help="for `commands`: another version's PYTHONPATH")
    common.add_argument("--model", default="weibo", help="a model, or ucrnn: weibo --attrs all")
    common.add_argument("--bert", default=speed_contest.BERT, help="a fine-tuned BERT's folder")
    common.add_argument("--plot", type=Path, help="the SVG of `peers`; in the work folder if unset")
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    subcommands = parser.add_subparsers(required=True)
    for function in SUBCOMMANDS:
        command = subcommands.add_parser(function.__name__, parents=[common], help=function.__doc__)
        command.set_defaults(function=function)
    return parser.parse_args()


def main() -> None:
    arguments = _arguments()
    if not (arguments.data / "smp2020").is_dir():
        sys.exit(f"{arguments.data} has no smp2020 folder: see docs/speed.md.")
    arguments.work.mkdir(parents=True, exist_ok=True)
    process = psutil.Process()
    if hasattr(process, "cpu_affinity"):  # not on macOS
        process.cpu_affinity(process.cpu_affinity()[: arguments.cores])
    bench = Bench(Inputs(arguments.data, arguments.work.resolve()), arguments)
    try:
        print(arguments.function(bench))
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error}\n{(error.stderr or b'').decode(errors='replace')}")
    print(
        f"\n{arguments.cores} of {os.cpu_count()} cores, {platform.system()} {platform.machine()}, "
        f"Python {platform.python_version()}; medians of {arguments.runs} runs."
    )


if __name__ == "__main__":
    main()
