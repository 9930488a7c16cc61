"""senticli against the scripts that people use today: speed beside accuracy."""

import json
import os
import subprocess
import sys
from pathlib import Path

from speed_peers import ALL_CLASSES
from speed_timing import RATES, Bench, Command, table

BERT = "google-bert/bert-base-chinese"

OURS = {
    "ucrnn": "weibo --attrs all",
    "weibo": "weibo",
    "weibo-fast": "weibo-fast",
}
FASTTEXT = {
    "jieba": "jieba + fastText",
    "rjieba": "rjieba + fastText",
    "characters": "fastText on characters",
}
TITLES = {**OURS, **FASTTEXT, "snownlp": "SnowNLP", "bert": "bert-base-chinese"}

#: These would take hours on all posts. They get one post in so many.
_SAMPLED = {"snownlp": 100, "bert": 1000}


def command(bench: Bench, system: str, source: Path) -> Command:
    if system in OURS:
        return bench.label(source, model=system)
    model = bench.inputs.fasttext(system) if system in FASTTEXT else bench.arguments.bert
    script = Path(__file__).with_name("speed_peers.py")
    return [sys.executable, script, system, model, source, bench.output(), bench.arguments.cores]


def _accuracy(bench: Bench, system: str) -> tuple[float | None, float | None]:
    """Return the accuracy on recent/test: of six emotions, and of positive against negative."""
    if system == "bert" and bench.arguments.bert == BERT:
        return None, None  # it is timed as it comes: fine-tuning takes hours, and changes no speed
    bench.clear()
    arguments = [*command(bench, system, bench.inputs.test_posts())]
    if system in OURS:
        arguments.append("--probabilities")
    environment = os.environ | {ALL_CLASSES: "1"}
    subprocess.run(list(map(str, arguments)), env=environment, check=True, capture_output=True)
    rows = list(map(json.loads, bench.output().read_bytes().splitlines()))
    emotion = sum(row["pred_emotion"] == row["emotion"] for row in rows) / len(rows)
    polar = [row for row in rows if row.get("sentiment") in ("positive", "negative")]
    two_way = sum(_polarity(row) == row["sentiment"] for row in polar) / len(polar)
    return None if system == "snownlp" else emotion, two_way


def _polarity(row: dict) -> str | None:
    if row.get("pred_skipped"):
        return None
    if "pred_sentiment" in row:
        good, bad = row["pred_sentiment_p_positive"], row["pred_sentiment_p_negative"]
    else:
        good = row["pred_emotion_p_happiness"]
        bad = sum(row.get(f"pred_emotion_p_{name}", 0) for name in ("anger", "sadness", "fear"))
    return "positive" if good > bad else "negative"


def peers(bench: Bench) -> str:
    """our models and the peers in turn, with their accuracy and a plot"""
    systems = bench.chosen(TITLES)
    sizes = {name: max(bench.arguments.posts // _SAMPLED.get(name, 1), 100) for name in systems}
    accuracy = {name: _accuracy(bench, name) for name in systems}
    timings = bench.time({n: command(bench, n, bench.inputs.posts(sizes[n])) for n in systems})
    rates = {name: sizes[name] / timings[name].seconds for name in systems}
    fastest = max((rates[name] for name in FASTTEXT if name in rates), default=None)
    rows = [
        [
            *(TITLES[name], f"{sizes[name]:,}", *timings[name].rates(sizes[name])),
            *(
                f"{rates[name] / base:.3g}" if base else ""
                for base in (rates.get("jieba"), fastest)
            ),
            *(f"{score:.3f}" if score else "" for score in accuracy[name]),
        ]
        for name in systems
    ]
    plot = bench.arguments.plot or bench.inputs.work / "speed.svg"
    _plot({name: (rates[name], *accuracy[name]) for name in systems}, plot)
    header = ("System", "Posts", *RATES, "× jieba", "× best fastText", "Emotion", "Two-way")
    return f"{table(header, rows)}\n\nThe plot is {plot}."


def _plot(points: dict[str, tuple[float, float | None, float | None]], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4.2), layout="constrained")
    titles = ("Accuracy, six emotions", "Accuracy, positive against negative")
    for column, (axes, title) in enumerate(zip(figure.subplots(1, 2), titles, strict=True), 1):
        for (name, point), marker in zip(points.items(), "osD^v<Px", strict=False):
            if point[column] is not None:
                color = "#c2410c" if name in OURS else "#475569"
                axes.plot(point[0], point[column], marker, color=color, label=TITLES[name], ms=7)
        axes.set(xscale="log", xlabel="Posts a second", title=title)
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "senticli"}):
        figure.savefig(path, metadata={"Date": None})
