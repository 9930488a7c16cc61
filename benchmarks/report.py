"""The figures and the screenshot of docs/report.md.

python benchmarks/report.py coverage DATA_FOLDER    do corrected intervals hold the truth?
python benchmarks/report.py scale DATA_FOLDER WORK_FOLDER [POSTS]
python benchmarks/report.py screenshot OUT.png
"""

import gzip
import json
import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import openpyxl

import senticli
from senticli.attributes.provinces import PROVINCES
from senticli.evaluation.metrics import confusion
from senticli.posts import Posts
from senticli.reporting.statistics import corrected_shares, shares_of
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
        ours, alone = corrected_shares(matrix, predicted), shares_of(matrix.sum(axis=1))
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


def scale(folder: str, work: str, posts: str = "1000000") -> None:
    from speed_timing import Timing

    path, page = Path(work, f"{posts}.labeled.jsonl"), Path(work, "report.html")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            records = islice(_many_posts(folder), int(posts))
            file.writelines(msgspec.json.encode(record) + b"\n" for record in records)
    timing = Timing()
    timing.run([sys.executable, "-m", "senticli", "report", path, "-o", page, "--force"])
    print(
        f"{int(posts):,} posts: {timing.seconds:.1f} s, {timing.cpu_seconds:.1f} s of CPU, "
        f"{timing.megabytes:.0f} MB of memory, a page of {page.stat().st_size / 1e6:.1f} MB"
    )


def screenshot(output: str) -> None:
    """Of a corrected report on synthetic posts, whose own labels stand in for a coder."""
    from playwright.sync_api import sync_playwright

    posts = synthetic_posts(6000)
    truth = {post["text"]: post.pop("label") for post in posts}
    with tempfile.TemporaryDirectory() as scratch:
        export, labeled, sheet, page = (
            Path(scratch, name) for name in ("a.jsonl", "b.jsonl", "sheet.xlsx", "report.html")
        )
        export.write_bytes(b"\n".join(map(msgspec.json.encode, posts)))
        senticli.label(export, labeled)
        senticli.sample(labeled, sheet, target="sentiment")
        workbook = openpyxl.load_workbook(sheet)
        for _, text, code, *_ in workbook.active.iter_rows(min_row=2):
            code.value = truth[text.value]
        workbook.save(sheet)
        senticli.report(labeled, page, checked=sheet, title="Opinion report on synthetic posts")
        with sync_playwright() as driver:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            tab = browser.new_page(viewport={"width": 1180, "height": 1070})
            tab.goto(page.as_uri())
            tab.wait_for_selector("body[data-drawn]")
            tab.screenshot(path=output)


if __name__ == "__main__":
    commands = {job.__name__: job for job in (coverage, scale, screenshot)}
    if len(sys.argv) < 3 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
