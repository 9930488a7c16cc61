"""The other figures of docs/speed.md, a table each."""

import filecmp
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import psutil
import speed_contest
from speed_inputs import AUTHORS
from speed_timing import RATES, Bench, Command, table

import senticli
from senticli.exports.export import Export
from senticli.exports.options import ReadOptions


def _compared(bench: Bench, what: str, commands: dict[str, Command]) -> str:
    """Return a table of each command's rate, and its ratio to the first's."""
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
    counts = bench.chosen(counts, is_closed=False)
    commands = {count: bench.label(posts, "--workers", count) for count in counts}
    return _compared(bench, "Workers", commands)


def users(bench: Bench) -> str:
    """what --users costs with two million authors"""
    command = bench.label(bench.inputs.posts(bench.arguments.posts))
    joined = [*command, "--users", bench.inputs.users(AUTHORS)]
    return _compared(bench, "Users table", {"none": command, f"{AUTHORS:,} authors": joined})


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
    """Return the CPU time of the scheduler, which runs in this process, and of the workers."""
    children = psutil.Process().children(recursive=True)
    return time.process_time(), sum(sum(child.cpu_times()[:2]) for child in children)


def stages(bench: Bench) -> str:
    """CPU time of each stage of a block, in one process"""
    models = bench.chosen(speed_contest.OURS, is_closed=False)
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
