"""The figures on the report in docs/accuracy.md and docs/speed.md.

python benchmarks/report.py coverage DATA_FOLDER    do corrected intervals hold the truth?
python benchmarks/report.py authors                 do intervals hold when authors repeat?
python benchmarks/report.py halves DATA_FOLDER      do random halves of real authors differ?
python benchmarks/report.py groups DATA_FOLDER      do corrected intervals hold by group?
python benchmarks/report.py scale DATA_FOLDER WORK_FOLDER [POSTS [FORMATS [RUNS [OTHER]]]]

`scale` times `report` on each of the FORMATS, as in jsonl,csv. OTHER is the PYTHONPATH of another
version, which is timed in turn with this one.
"""

import compileall
import csv
import gzip
import json
import os
import random
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain, compress, islice, product
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

import senticli
from senticli.attributes.provinces import PROVINCES
from senticli.evaluation.metrics import confusion
from senticli.files import replacing
from senticli.posts import Posts
from senticli.reporting.labeled.factors import Factor
from senticli.reporting.labeled.packing import PackedPosts
from senticli.reporting.labeled.posts import LabeledPosts
from senticli.reporting.sheets.checking import Agreement
from senticli.reporting.statistics.breakdown import Breakdown, GroupCounter
from senticli.reporting.statistics.corrections import correct_groups
from senticli.reporting.statistics.differences import judge
from senticli.reporting.statistics.estimates import (
    UNITS,
    AuthorSums,
    corrected_estimate,
    shares_of,
    shares_of_authors,
    shares_of_posts,
)
from senticli.studies.synthetic import synthetic_posts

Record = dict[str, Any]

#: Corpus, its column of labels, and the model's target.
POPULATIONS = (
    ("smp2020/test-usual", "sentiment", "sentiment"),
    ("smp2020/test-usual", "emotion", "emotion"),
    ("smp2020/test-virus", "sentiment", "sentiment"),
    ("smp2020/test-virus", "emotion", "emotion"),
    ("events/waimai", "label", "sentiment"),
)


#: How many posts each author writes.
OUTPUTS = {
    "lognormal 1.5": lambda draw, shape: np.ceil(draw.lognormal(1.5, 1.5, shape)),
    "lognormal 2": lambda draw, shape: np.ceil(draw.lognormal(1, 2, shape)),
    "Pareto 1.2": lambda draw, shape: np.minimum(np.ceil(3 * draw.pareto(1.2, shape)), 5000),
}


def read(folder: str, name: str) -> list[Record]:
    with gzip.open(Path(folder, f"{name}.jsonl.gz"), "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def simulate_checks(
    truth: np.ndarray, guess: np.ndarray, classes: int, draws: int = 500, coded: int = 300
) -> dict[str, float]:
    """Means over draws and over the classes that occur. Widths and errors are in points."""
    true = np.bincount(truth, minlength=classes) / len(truth)
    predicted = np.bincount(guess, minlength=classes)
    generator, results = np.random.default_rng(0), []
    for _ in range(draws):
        rows = generator.choice(len(truth), coded, replace=False)
        matrix = confusion(truth[rows], guess[rows], classes)[:, :-1]
        ours = corrected_estimate(matrix, predicted - matrix.sum(axis=0)).shares
        alone = shares_of(matrix.sum(axis=1))
        held = (ours.low <= true) & (true <= ours.high)
        results.append([held, ours.high - ours.low, alone.high - alone.low, abs(ours.share - true)])
    means = 100 * np.mean(results, axis=0)[:, true > 0].mean(axis=1)
    raw = 100 * abs(predicted / len(guess) - true)[true > 0]
    names = ("coverage", "width", "width coded alone", "error", "raw error", "worst raw error")
    return dict(zip(names, [*means, raw.mean(), raw.max()], strict=True))


def coverage(folder: str) -> None:
    model = senticli.load("weibo")
    for corpus, column, target in POPULATIONS:
        records = [record for record in read(folder, corpus) if record.get(column)]
        classes = model.targets[target]
        predictions = model.classify(Posts([record["text"] for record in records]))
        judged = predictions.skipped == 0
        truth = np.array([classes.index(record[column]) for record in records])[judged]
        guess = predictions.probabilities[target].argmax(axis=1)[judged]
        figures = simulate_checks(truth, guess, len(classes))
        shown = ", ".join(f"{name} {value:.1f}" for name, value in figures.items())
        print(f"{corpus} {target} ({len(truth):,} posts): {shown}")


def simulate_authors(
    authors: int, output: str, share: float, correlation: float, trials: int = 2000
) -> dict[str, float]:
    """Draw authors with shares of their own. The width is relative to a bootstrap over them."""
    draw, strength = np.random.default_rng(0), 1 / correlation - 1
    posts = OUTPUTS[output](draw, (trials, authors)).astype(int)
    inside = draw.binomial(posts, draw.beta(share * strength, (1 - share) * strength, posts.shape))
    counts = np.stack([inside, posts - inside], axis=-1)  # [trials, authors, classes]
    sums = AuthorSums(*(term.sum(axis=1) for term in AuthorSums.terms(counts, posts[..., None])))
    figures = {}
    for unit, estimate in zip(UNITS, (shares_of_posts, shares_of_authors), strict=True):
        _, low, high = (values[:, 0] for values in estimate(sums).shares)
        figures[f"coverage by {unit}"] = 100 * np.mean((low <= share) & (share <= high))
        figures.setdefault("width", np.mean(high - low))
    resamples = draw.multinomial(authors, np.full(authors, 1 / authors), 500).T.astype(float)
    low, high = np.quantile((inside @ resamples) / (posts @ resamples), [0.025, 0.975], axis=1)
    figures["width"] /= np.mean(high - low)
    return figures | {"bootstrap's coverage": 100 * np.mean((low <= share) & (share <= high))}


def authors() -> None:
    for count, share, output, correlation in product(
        (5, 50, 5000), (0.5, 0.3, 0.1), OUTPUTS, (0.05, 0.15, 0.35)
    ):
        figures = simulate_authors(count, output, share, correlation, 1000 if count > 50 else 4000)
        shown = ", ".join(f"{name} {value:.2f}" for name, value in figures.items())
        print(f"{count} authors, {output}, share {share}, correlation {correlation}: {shown}")


def as_batch(labels: list[str], authors: list[str | None]) -> LabeledPosts:
    """Return posts that have only a label and an author. A post's key and id are its position."""
    keys = np.arange(len(labels), dtype=np.uint64)
    posts = Posts([""] * len(labels), ids=list(map(str, keys)), authors=authors)
    return LabeledPosts(
        PackedPosts.of(posts), keys, {"label": Factor.of(labels)}, {"label": np.ones(len(labels))}
    )


def _counted(groups: list[Any], batch: LabeledPosts, classes: list[str]) -> Breakdown:
    counter = GroupCounter()
    counter.add(Factor.of(groups), batch)
    return counter.breakdown({"label": classes})


def simulate_halves(labels: list[str], authors: list[str], trials: int = 1000) -> dict[str, float]:
    """Return how often random halves of the authors are said to differ, in percent."""
    draw, classes = np.random.default_rng(0), sorted(set(labels))
    names, numbers = np.unique(authors, return_inverse=True)
    batches = {
        "by author": as_batch(labels, list(authors)),
        "as if independent": as_batch(labels, [None] * len(labels)),
    }
    differing = dict.fromkeys(batches, 0.0)
    for _ in range(trials):
        halves = (draw.permutation(len(names)) % 2)[numbers].tolist()
        for name, batch in batches.items():
            candidate = (_counted(halves, batch, classes), np.ones(2, bool))
            (verdicts,) = judge([candidate], {"label": classes}, "post")
            differing[name] += bool(verdicts.real) * 100 / trials
    return differing


def halves(folder: str) -> None:
    records = [one for one in read(folder, "recent/train") if one["topic"] == "user timelines"]
    labels, writers = ([one[key] for one in records] for key in ("sentiment", "author"))
    shown = ", ".join(f"{k} {v:.1f}%" for k, v in simulate_halves(labels, writers).items())
    print(f"{len(records):,} posts by {len(set(writers))} authors differ: {shown}")


def simulate_group_checks(
    truth: np.ndarray,
    guess: np.ndarray,
    groups: list[Any],
    authors: list[str | None],
    draws: int = 300,
    coded: int = 600,
) -> dict[str, float]:
    """Means over draws, corrected groups and classes. Widths are in points.

    The coded posts' own intervals go by author too.
    """
    classes = [str(number) for number in range(max(truth.max(), guess.max()) + 1)]
    labeled, true = (as_batch(list(map(str, one)), authors) for one in (guess, truth))
    raw, truths = _counted(groups, labeled, classes), _counted(groups, true, classes)
    shares = truths.shares("label", "post").share
    generator, results = np.random.default_rng(0), []

    def grouper(posts: Posts) -> Factor:
        return Factor.of([groups[int(id or 0)] for id in posts.ids])

    for _ in range(draws):
        rows = np.sort(generator.choice(len(truth), coded, replace=False))
        posts = labeled.picked(rows.tolist())
        agreement = Agreement(classes, posts, truth[rows], guess[rows], guess[rows])
        sheet = true.where(np.isin(true.keys, rows))
        alone = _counted(grouper(sheet.posts).values(), sheet, classes).selected(raw.groups)
        _, lows, highs = alone.shares("label", "post")
        for row, one in correct_groups(raw, grouper, agreement, "label", classes, "post").items():
            _, low, high = one.shares
            held = (low <= shares[row]) & (shares[row] <= high)
            results.append([held, high - low, highs[row] - lows[row]])
    names = ("coverage", "width", "width coded alone")
    return dict(zip(names, 100 * np.mean(results, axis=(0, 2)), strict=True))


def groups(folder: str) -> None:
    """The corpora's own labels stand in for a coder. The model trained on none of these posts."""
    model = senticli.load("weibo")
    classes = model.targets["sentiment"]
    for corpus, by in (
        ("recent/test", "topic"),
        ("recent/test", "platform"),
        ("recent/dev", "topic"),
    ):
        records = read(folder, corpus)
        predictions = model.classify(Posts([record["text"] for record in records]))
        judged = predictions.skipped == 0
        records = list(compress(records, judged))
        figures = simulate_group_checks(
            np.array([classes.index(record["sentiment"]) for record in records]),
            predictions.probabilities["sentiment"].argmax(axis=1)[judged],
            [record[by] for record in records],
            [record.get("author") for record in records],
        )
        shown = ", ".join(f"{name} {value:.1f}" for name, value in figures.items())
        print(f"{corpus} by {by} ({len(records):,} posts): {shown}")


def _many_posts(folder: str) -> Iterator[Record]:
    """Real texts and their labels, with synthetic attributes. A tenth get a unique hashtag."""
    texts = [record["text"] for record in read(folder, "unlabeled")[::3]]
    labels = senticli.load("weibo-fast").predict(texts)
    attributes, pick = synthetic_posts(20_000), random.Random(0)
    provinces, start = list(PROVINCES), datetime(2025, 1, 1)
    for number in range(10**9):
        row = pick.randrange(len(texts))
        yield (
            pick.choice(attributes)
            | labels[row]
            | {
                "id": str(5 * 10**15 + number),
                "text": f"{texts[row]} {number}" + f"#话题{number}#" * (number % 10 == 0),
                "user": str(10**9 + pick.randrange(2_000_000)),
                "location": pick.choice(provinces),
                "time": str(start + timedelta(seconds=pick.randrange(90 * 86_400))),
            }
        )


def _many_labeled(folder: str, path: Path, posts: int) -> Path:
    """Write the input of `scale`, unless it is there."""
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    records = islice(_many_posts(folder), posts)
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            first = next(records)
            rows = csv.DictWriter(file, list(first))
            rows.writeheader()
            rows.writerows(chain([first], records))
        else:
            file.writelines(f"{msgspec.json.encode(record).decode()}\n" for record in records)
    return path


def scale(
    folder: str,
    work: str,
    posts: str = "1000000",
    formats: str = "jsonl,csv",
    runs: str = "3",
    other: str = "",
) -> None:
    from speed_timing import RATES, Timing, table

    versions = {"this": Path(senticli.__path__[0]).parent}
    if other:
        versions["other"] = Path(other).resolve()
    for place in versions.values():  # as pip does, or each process might compile anew
        compileall.compile_dir(place / "senticli", quiet=2)
    rows = []
    for format in formats.split(","):
        path = _many_labeled(folder, Path(work, f"{posts}.labeled.{format}").resolve(), int(posts))
        command = [sys.executable, "-m", "senticli", "report", path, "-o", "report.html", "--force"]
        timings = {name: Timing() for name in versions}
        for _, name in product(range(int(runs)), versions):
            added = {"PYTHONPATH": str(versions[name])} if name == "other" else {}
            timings[name].run(command, cwd=work, env=os.environ | added)
        for name, timing in timings.items():
            ratio = f"{timings['other'].seconds / timing.seconds:.2f}" if other else ""
            rows.append([format, name, f"{timing.seconds:.1f}", *timing.rates(int(posts)), ratio])
    print(table(["Format", "Version", "Seconds", *RATES, "Times the other's rate"], rows))


if __name__ == "__main__":
    commands = {job.__name__: job for job in (coverage, authors, halves, groups, scale)}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
