"""A figure of docs/accuracy.md: does one sheet that both trains and corrects hold the truth?

python benchmarks/sheet.py DATA_FOLDER [CORPUS [DRAWS]]

A stance corpus is the population, and its labels are the coder. Each draw goes the user's way:
`sample`, `train`, `label`, `report --checked`.
"""

import gzip
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import senticli
from senticli.reporting.statistics.estimates import shares_of

CODED = 400
CLASSES = ("favor", "against", "none")
CODEBOOK = [{"target": "stance", "class": name, "definition": ""} for name in CLASSES]


def one_draw(posts: list[dict[str, Any]], seed: int, work: Path) -> list[Any]:
    """Return the true and the raw shares, then the corrected and the sheet's own with intervals."""
    export = [{"id": number, "text": post["text"]} for number, post in enumerate(posts)]
    path = senticli.sample(export, work / "sheet.xlsx", codebook=CODEBOOK, n=CODED, seed=seed).path
    sheet = pd.read_excel(path, engine="calamine", dtype=str, keep_default_na=False)
    sheet["stance"] = [posts[int(number)]["label"] for number in sheet["id"]]
    senticli.train(sheet, work / "model", seed=seed)
    labeled = senticli.label(export, model=work / "model", workers=1)
    report = senticli.report(labeled, checked=sheet, model=work / "model")

    judged = {row["id"] for row in labeled if row["pred_stance"]}
    truth = Counter(posts[number]["label"] for number in judged)
    codes = Counter(sheet["stance"][sheet["id"].astype(int).isin(judged)])
    corrected = [report.corrected["stance"][name] for name in CLASSES]
    return [
        [truth[name] / len(judged) for name in CLASSES],
        [report.shares["stance"][name].share for name in CLASSES],
        *zip(*((one.share, one.low, one.high) for one in corrected), strict=True),
        *shares_of(np.array([codes[name] for name in CLASSES])),
    ]


def main(folder: str, corpus: str = "stance-robotaxis", draws: str = "100") -> None:
    with gzip.open(Path(folder, "events", f"{corpus}.jsonl.gz"), "rt", encoding="utf-8") as lines:
        posts = list(map(json.loads, lines))
    results = []
    for seed in range(int(draws)):
        with tempfile.TemporaryDirectory() as work:
            results.append(one_draw(posts, seed, Path(work)))
    truth, raw, *rest = 100 * np.array(results).transpose(1, 0, 2)  # each [draws, classes]
    print(f"{corpus}: {len(posts):,} posts, {draws} draws, classes {', '.join(CLASSES)}")
    print(f"raw: error {abs(raw - truth).mean():.2f}")
    for name, (share, low, high) in (("corrected", rest[:3]), ("sheet alone", rest[3:])):
        held = (low <= truth) & (truth <= high)
        print(
            f"{name}: holds the truth {held.mean():.1%} (by class {held.mean(axis=0)}), "
            f"width {(high - low).mean():.2f}, error {abs(share - truth).mean():.2f}, "
            f"bias by class {(share - truth).mean(axis=0).round(2)}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
