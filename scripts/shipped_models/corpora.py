"""The public corpora, sorted into what teachers learn from, what they label, and what judges."""

import gzip
import json
import random
from collections.abc import Iterable
from pathlib import Path

from senticli.text.cleaning import clean, clean_block

SENTIMENT_OF = {
    "neutral": "neutral",
    **dict.fromkeys(("happiness", "like"), "positive"),
    **dict.fromkeys(("anger", "disgust", "sadness", "fear"), "negative"),
}

#: Corpora without a dev split give up this many posts, on which nothing is trained.
SET_ASIDE = {
    "weibo2018/train": 1000,
    "extra/recent-model-labeled": 2000,
    "extra/nlpcc2013-sentences": 2000,
    "extra/ocemotion": 2000,
}


def read(path: Path) -> list[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def write(path: Path, rows: Iterable[dict]) -> None:
    partial = path.with_suffix(".partial")
    with partial.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    partial.replace(path)


def prepare(data: Path, work: Path) -> None:
    """Write dev-*.jsonl, one training file per labeled corpus, and pool.jsonl. Texts are clean."""

    def corpus(name: str) -> list[dict]:
        rows = read(data / f"{name}.jsonl.gz")
        texts = clean([row["text"] for row in rows])
        return [row | {"text": text} for row, text in zip(rows, texts, strict=True) if text]

    dev = corpus("smp2020/dev")
    for topic in ("usual", "virus"):
        write(work / f"dev-{topic}.jsonl", (row for row in dev if row["topic"] == topic))
    # Test texts are read for one purpose: to keep other corpora's copies of them out.
    tests = ("smp2020/test-usual", "smp2020/test-virus", "weibo2018/test")
    reserved = {row["text"] for rows in (dev, *map(corpus, tests)) for row in rows}

    labeled = {}
    for name, count in SET_ASIDE.items():
        short = name.removeprefix("extra/").split("/")[0].split("-")[0]
        rows = corpus(name)
        random.Random(0).shuffle(rows)
        aside = (
            (row["text"], row.get("sentiment") or SENTIMENT_OF.get(row["label"]))
            for row in rows[:count]
        )
        write(work / f"dev-{short}.jsonl", ({"text": t, "sentiment": s} for t, s in aside if s))
        reserved |= {row["text"] for row in rows[:count]}
        labeled[short] = rows[count:]
    for short, rows in labeled.items():
        kept = (row for row in rows if row["text"] not in reserved)
        write(
            work / f"{short}.jsonl",
            ({(short if k == "label" else k): v for k, v in r.items()} for r in kept),
        )
    official = corpus("smp2020/train")
    write(work / "smp2020.jsonl", official)

    others = (row["text"] for name in ("teacher-labeled", "unlabeled") for row in corpus(name))
    texts = [row["text"] for row in official] + [text for text in others if text not in reserved]
    texts = list(dict.fromkeys(texts))
    unreadable = clean_block(texts).unreadable(chinese=True)
    write(
        work / "pool.jsonl",
        ({"text": t} for t, bad in zip(texts, unreadable, strict=True) if not bad),
    )
