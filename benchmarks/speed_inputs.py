"""What the speed benchmark runs on. Each file is made once and kept in the work folder."""

import csv
import gzip
import json
import random
import sqlite3
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from speed_peers import splitter

from senticli.attributes.provinces import PROVINCES

SENTICLI = (sys.executable, "-m", "senticli")
AUTHORS = 2_000_000

#: Chosen on the SMP2020 dev split: the narrowest vectors that lose nothing, since they are faster.
FASTTEXT = {
    "jieba": {"wordNgrams": 2, "dim": 16, "epoch": 5, "lr": 0.3},
    "rjieba": {"wordNgrams": 2, "dim": 16, "epoch": 5, "lr": 0.3},
    "characters": {"wordNgrams": 3, "dim": 16, "epoch": 5, "lr": 0.3},
}

_SHORT_SOURCES = ("hot-search", "recent")  # titles and one-liners, which would flatter any rate
_DEVICES = [
    *["iPhone客户端", "Android", "微博 weibo.com", "iPhone 15 Pro", "HarmonyOS设备"] * 200,
    *(
        f"{maker}{model}"
        for maker in ("HUAWEI P", "小米", "OPPO R", "vivo X")
        for model in range(80)
    ),
    *(f"用户{number}的iPhone" for number in range(300)),
]
_PLACES = [""] * 5000 + [f"城市{number % 50}·地点{number}" for number in range(500)]
_REGIONS = [
    f"{name} {city}".strip()
    for name, (_, _, cities) in PROVINCES.items()
    for city in ("", *cities.split()[:6])
]

Record = dict[str, Any]


def _author(draw: random.Random) -> Record:
    return {
        "age": draw.randint(15, 65),
        "gender": draw.choice("mf"),
        "location": draw.choice(_REGIONS),
        "posts": int(2 ** (draw.random() * 15)),
        "following": int(2 ** (draw.random() * 11)),
        "followers": int(2 ** (draw.random() * 20)),
    }


def with_attributes(records: Iterable[Record]) -> Iterator[Record]:
    """Yield the records with an id, an author and twelve synthetic attributes."""
    draw = random.Random(0)
    for number, record in enumerate(records):
        posted = time.gmtime(1_600_000_000 + draw.randrange(150_000_000))
        yield {
            "id": str(4_900_000_000_000_000 + number),
            "user": str(10**9 + draw.randrange(AUTHORS)),
            **record,
            **_author(draw),
            "time": time.strftime("%Y-%m-%d %H:%M:%S", posted),
            "place": draw.choice(_PLACES),
            "device": draw.choice(_DEVICES),
            **{name: int(draw.paretovariate(0.7)) - 1 for name in ("likes", "reposts", "comments")},
        }


def write(path: Path, records: Iterable[Record]) -> None:
    records = iter(records)
    first = next(records)
    records = chain([first], records)
    if path.suffix in (".parquet", ".xlsx", ".db"):
        _write_frame(path, records)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        lines = map(json.JSONEncoder(ensure_ascii=False).encode, records)
        if path.suffix == ".csv":
            csv.writer(file).writerows(chain([first], (record.values() for record in records)))
        elif path.suffix == ".json":
            file.writelines(chain(["[\n", next(lines)], (f",\n{line}" for line in lines), "\n]"))
        else:
            file.writelines(f"{line}\n" for line in lines)


def _write_frame(path: Path, records: Iterable[Record]) -> None:
    import pandas as pd

    frame = pd.DataFrame(records)
    if path.suffix == ".parquet":
        frame.to_parquet(path, index=False)
    elif path.suffix == ".xlsx":
        as_text = {"strings_to_formulas": False, "strings_to_urls": False}
        frame.to_excel(path, index=False, engine="xlsxwriter", engine_kwargs={"options": as_text})
    else:
        with closing(sqlite3.connect(path)) as database:
            frame.to_sql("posts", database, index=False, if_exists="replace")


def _halves(draw: random.Random, texts: list[str]) -> str:
    """Return the first half of one text and the second half of another."""
    head, tail = draw.choices(texts, k=2)
    return head[: len(head) // 2] + tail[len(tail) // 2 :]


@dataclass
class Inputs:
    data: Path
    work: Path

    def corpus(self, name: str) -> list[Record]:
        with gzip.open(self.data / f"{name}.jsonl.gz") as file:
            return list(map(json.loads, file))

    def _kept(self, name: str, make: Callable[[Path], object]) -> Path:
        path, unfinished = self.work / name, self.work / f"unfinished-{name}"
        if not path.exists():
            print(f"Making {path}", file=sys.stderr)
            make(unfinished)
            unfinished.rename(path)
        return path

    @cached_property
    def _texts(self) -> list[str]:
        rows = self.corpus("smp2020/train") + self.corpus("teacher-labeled")
        return [row["text"] for row in rows if row.get("source") not in _SHORT_SOURCES]

    def _distinct_posts(self) -> Iterator[Record]:
        """Yield posts that are made of two real ones, and none twice."""
        draw, seen = random.Random(0), set()
        while True:
            text = _halves(draw, self._texts)
            if text.strip() and hash(text) not in seen:
                seen.add(hash(text))
                yield {"text": text}

    def posts(self, count: int, suffix: str = "jsonl") -> Path:
        records = with_attributes(islice(self._distinct_posts(), count))
        return self._kept(f"posts-{count}.{suffix}", lambda path: write(path, records))

    def _coded_posts(self) -> Iterator[Record]:
        """Yield posts that are made of two real ones of one sentiment."""
        draw, texts = random.Random(0), {}
        for row in self.corpus("smp2020/train"):
            if row.get("sentiment"):
                texts.setdefault(row["sentiment"], []).append(row["text"])
        while True:
            sentiment = draw.choice(list(texts))
            yield {"text": _halves(draw, texts[sentiment]), "sentiment": sentiment}

    def coded(self, count: int, suffix: str = "jsonl") -> Path:
        records = with_attributes(islice(self._coded_posts(), count))
        return self._kept(f"coded-{count}.{suffix}", lambda path: write(path, records))

    def users(self, count: int) -> Path:
        draw = random.Random(1)
        records = ({"user_id": 10**9 + number, **_author(draw)} for number in range(count))
        return self._kept(f"users-{count}.csv", lambda path: write(path, records))

    def test_posts(self) -> Path:
        return self._kept("test.jsonl", lambda path: write(path, self.corpus("recent/test")))

    def training_rows(self) -> list[Record]:
        """Return the labeled posts that the peers learn from, as our models did."""
        return self.corpus("recent/train") + self.corpus("smp2020/train")

    def fasttext(self, peer: str) -> Path:
        def train(path: Path) -> None:
            import fasttext

            split, rows = splitter(peer), self.training_rows()
            random.Random(0).shuffle(rows)
            lines = (f"__label__{row['emotion']} {split(row['text'])}\n" for row in rows)
            path.write_text("".join(lines), encoding="utf-8")
            model = fasttext.train_supervised(str(path), thread=1, verbose=0, **FASTTEXT[peer])
            model.save_model(str(path))

        return self._kept(f"fasttext-{peer}.bin", train)
