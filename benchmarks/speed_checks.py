"""The other figures of docs/speed.md, a table each."""

import filecmp
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice

import psutil
import speed_contest
from speed_inputs import AUTHORS, SENTICLI
from speed_timing import RATES, Bench, Command, table

import senticli
from senticli.exports.export import Export
from senticli.exports.options import ReadOptions


def _compared(bench: Bench, what: str, commands: dict[str, Command]) -> str:
    """Each command's rate, and its ratio to the first's."""
    timings = bench.time(commands)
    first = next(iter(timings.values()))
    rows = [
        [name, *timing.rates(bench.arguments.posts), f"{first.seconds / timing.seconds:.2f}"]
        for name, timing in timings.items()
    ]
    return table([what, *RATES, "Ratio"], rows)


def workers(bench: Bench) -> str:
    """one worker against one a core"""
    posts, counts = bench.inputs.posts(bench.arguments.posts), ["1", str(bench.arguments.cores)]
    commands = {count: bench.label(posts, "--workers", count) for count in bench.chosen(counts)}
    return _compared(bench, "Workers", commands)


def formats(bench: Bench) -> str:
    """JSONL against CSV, a JSON array and Parquet; xlsx with --only"""
    posts = partial(bench.inputs.posts, bench.arguments.posts)
    suffixes = bench.chosen(["jsonl", "csv", "json", "parquet"])
    return _compared(bench, "Format", {name: bench.label(posts(name)) for name in suffixes})


def scale(bench: Bench) -> str:
    """time and memory at 0.5, 5 and 10 times --posts; --only picks formats and multiples"""
    chosen = bench.chosen([])
    multiples = [float(item) for item in chosen if not item.isalpha()] or [0.5, 5, 10]
    rows = []
    for suffix in [item for item in chosen if item.isalpha()] or ["jsonl"]:
        for size in (round(multiple * bench.arguments.posts) for multiple in multiples):
            (timing,) = bench.time({suffix: bench.label(bench.inputs.posts(size, suffix))}).values()
            rows.append([suffix, f"{size:,}", f"{timing.seconds:.1f}", *timing.rates(size)])
    return table(["Format", "Posts", "Seconds", *RATES], rows)


def users(bench: Bench) -> str:
    """what --users costs with two million authors"""
    command = bench.label(bench.inputs.posts(bench.arguments.posts))
    joined = [*command, "--users", bench.inputs.users(AUTHORS)]
    return _compared(bench, "Users table", {"none": command, f"{AUTHORS:,} authors": joined})


def startup(bench: Bench) -> str:
    """--help, and 100 posts beside jieba + fastText"""
    commands: dict[str, Command] = {"senticli --help": [*SENTICLI, "--help"]}
    for name in bench.chosen([*speed_contest.OURS, "jieba"]):
        command = speed_contest.command(bench, name, bench.inputs.posts(100))
        commands[f"100 posts, {speed_contest.TITLES[name]}"] = command
    rows = [
        [name, f"{t.seconds:.2f}", f"{min(t.walls):.2f}-{max(t.walls):.2f}", f"{t.cpu_seconds:.2f}"]
        for name, t in bench.time(commands).items()
    ]
    return table(["Command", "Seconds", "Range", "CPU seconds"], rows)


def frame(bench: Bench) -> str:
    """senticli.label(dataframe) against the command"""
    import pandas as pd

    size = bench.arguments.posts
    (command,) = bench.time({"command": bench.label(bench.inputs.posts(size))}).values()
    posts, walls = pd.read_parquet(bench.inputs.posts(size, "parquet")), []
    for _ in range(bench.arguments.runs):
        started = time.perf_counter()
        senticli.label(posts, **bench.model())
        walls.append(time.perf_counter() - started)
    seconds = {"senticli label": command.seconds, "senticli.label": statistics.median(walls)}
    rows = [[way, f"{size / s:,.0f}", f"{command.seconds / s:.2f}"] for way, s in seconds.items()]
    return table(["Way", "Posts/s", "Ratio"], rows)


def dask(bench: Bench) -> str:
    """a cluster on this machine: the client's and the scheduler's cost per post"""
    from distributed import LocalCluster

    size, few = bench.arguments.posts, 100
    posts, local = bench.inputs.posts(size), bench.inputs.work / "local.jsonl"
    senticli.label(posts, local, **bench.model(), force=True)
    options = {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
    with LocalCluster(n_workers=bench.arguments.cores, **options) as cluster:
        on_cluster = ("--scheduler", cluster.scheduler_address)
        senticli.label(posts, bench.output(), **bench.model(), force=True, scheduler=on_cluster[1])
        if not filecmp.cmp(local, bench.output(), shallow=False):
            sys.exit("The cluster's output differs from the local one.")
        (start,) = bench.time({"start": bench.label(bench.inputs.posts(few), *on_cluster)}).values()
        before = _cluster_seconds()
        (run,) = bench.time({"cluster": bench.label(posts, *on_cluster)}).values()
        spent = [now - then for now, then in zip(_cluster_seconds(), before, strict=True)]
    local.unlink()
    client = (run.cpu_seconds - start.cpu_seconds) / (size - few)
    scheduler, worker = (seconds / bench.arguments.runs / size for seconds in spent)
    costs = (f"{cost * 1e6:.1f}" for cost in (client, scheduler, worker))
    row = [f"{size / run.seconds:,.0f}", *costs, int(worker / max(client, scheduler))]
    header = ["Posts/s", "Client µs/post", "Scheduler µs/post", "Worker µs/post", "Workers fed"]
    return table(header, [row])


def _cluster_seconds() -> tuple[float, float]:
    """CPU time of the scheduler, which runs in this process, and of the workers."""
    children = psutil.Process().children(recursive=True)
    return time.process_time(), sum(sum(child.cpu_times()[:2]) for child in children)


def stages(bench: Bench) -> str:
    """CPU time of each stage of a block, in one process"""
    models = bench.chosen(speed_contest.OURS)
    costs = [_stage_costs(bench, name) for name in models]
    rows = [[stage, *(f"{cost[stage]:.1f}" for cost in costs)] for stage in costs[0]]
    return table(["µs/post", *models], [*rows, ["Sum", *(f"{c.total():.1f}" for c in costs)]])


def _stage_costs(bench: Bench, name: str) -> Counter[str]:
    import gc

    from senticli.formats.table import writer_for

    model, export = (
        senticli.load(**bench.model(name)),
        Export(bench.inputs.posts(bench.arguments.posts), ReadOptions()),
    )
    seconds, count, blocks = Counter[str](), 0, islice(export.blocks(), 50)

    @contextmanager
    def stage(title: str) -> Iterator[None]:
        started = time.process_time()
        yield
        seconds[title] += time.process_time() - started

    model.predict("预热")  # the segmenter loads its dictionary on first use
    gc.disable()  # as the pipeline does
    while True:
        with stage("Reading and cutting"):
            if not (block := next(blocks, None)):
                break
        with stage("Parsing records"):
            parsed = export.parser.parse(block, model.attributes)
        with stage("Texts and typed attributes"):
            posts = parsed.posts(model.attributes)
        with stage("Cleaning"):
            model.prepare(posts)
        with stage("Words, tokens and network"):
            predictions = model.classify(posts)
        with stage("Formatting"):
            writer_for("jsonl").encode(parsed.records, predictions.fields())
        count += len(posts)
    gc.enable()
    seconds["Words, tokens and network"] -= seconds["Cleaning"]  # `classify` cleans too
    return Counter({title: spent / count * 1e6 for title, spent in seconds.items()})
