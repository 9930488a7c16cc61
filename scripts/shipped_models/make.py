"""Make the shipped models from the public corpora, in about 25 minutes on one core.

    python scripts/shipped_models/make.py DATA WORK

A step whose result is in WORK is not done again. docs/accuracy.md explains the steps.
"""

import argparse
import random
import subprocess
import sys
from collections.abc import Iterable
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

import compositions
import corpora
import numpy as np
from corpora import SENTIMENT_OF, read, write
from emoticons import spelled
from labels import FIELDS, SENTIMENTS, consistent, implied_sentiment
from teachers import Tfidf, judged
from variations import varied

from senticli.text.cleaning import clean, clean_block

#: How far a corpus's own label outweighs BERT, which knows only SMP2020.
TRUST = {"weibo2018": 0.8, "recent": 0.7, "nlpcc2013": 0.4, "ocemotion": 0.35}
TFIDF_SHARE, RECENT_FOR_TFIDF = 0.2, 15_000
VARIATIONS, ASIDES, FINISHING_ASIDES, DISPUTES = 300_000, 160_000, 50_000, 30_000

EVERY_MODEL = """
    smp2020.jsonl --validation dev-usual.jsonl --validation dev-virus.jsonl
    --target sentiment --target sentiment=pred_sentiment --target emotion
    --target emotion=pred_emotion --attrs none --set train.schedule=linear --set train.batch=256
"""
BILSTM = "--extractor bilstm --extractor char-ngrams"
FRESH = "--from none --set concat.dropout=0.05"
FRESH_BILSTM = f"""
    {FRESH} {BILSTM} --vectors vectors.bin --lr 0.004 --epochs 3 --set bilstm.pooling=max
    --set char-ngrams.dropout=0.2
"""
FINISH = """
    finish.jsonl --epochs 1 --classifier nested --set nested.groups=0:5,6,7/1:3/2:4
    --set nested.dropout=0.05 --set train.balance=0 --set train.damping=0.0001
    --set char-ngrams.lr_scale=1
"""
MODELS = {
    "second": f"from-bert.jsonl {FRESH_BILSTM}",
    "weibo-draft": f"""
        lessons.jsonl weibo2018.jsonl {FRESH_BILSTM} --set bilstm.hidden=48
        --set char-ngrams.bits=17
    """,
    "weibo-fast-draft": f"""
        lessons.jsonl weibo2018.jsonl {FRESH} --recipe ngrams --lr 0.01 --epochs 2
        --set char-ngrams.hidden=128 --set train.damping=0.0001
    """,
    "weibo": f"{FINISH} --from weibo-draft {BILSTM} --lr 0.004 --set bilstm.lr_scale=1",
    "weibo-fast": f"{FINISH} --from weibo-fast-draft --extractor char-ngrams --lr 0.012",
}


class Steps:
    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work

    def missing(self, result: str) -> bool:
        return not (self.work / result).exists()

    def run(self, command: str, result: str) -> None:
        if self.missing(result):
            arguments = ["senticli", *command.split(), "-o", result]
            print(*arguments, flush=True)
            subprocess.run([sys.executable, "-m", *arguments], cwd=self.work, check=True)

    def train(self, name: str) -> None:
        self.run(f"train {MODELS[name]} {EVERY_MODEL}", name)

    def rows(self, name: str) -> list[dict]:
        return read(self.work / f"{name}.jsonl")

    def texts(self, *names: str) -> list[str]:
        return [row["text"] for name in names for row in self.rows(name)]

    def save(self, name: str, lessons: Iterable[tuple[str, np.ndarray]]) -> None:
        fields = (
            (text, zip(FIELDS, label.astype(float).round(4).tolist(), strict=True))
            for text, label in lessons
        )
        write(self.work / name, ({"text": text, **dict(label)} for text, label in fields))

    @cached_property
    def from_bert(self) -> tuple[list[str], np.ndarray]:
        """The supplied labels, each moved toward the sentiment that its own corpus gives."""
        supplied, pool = read(self.data / "teacher-labeled.jsonl.gz"), set(self.texts("pool"))
        cleaned = zip(clean([row["text"] for row in supplied]), supplied, strict=True)
        by_text = {text: [row[f] for f in FIELDS[:6]] for text, row in cleaned if text in pool}
        emotions = np.array(list(by_text.values()))
        sentiments, places = implied_sentiment(emotions), {t: n for n, t in enumerate(by_text)}
        for name, trust in TRUST.items():
            for row in self.rows(name):
                given = row.get("sentiment") or SENTIMENT_OF.get(row[name])
                if given and row["text"] in places:
                    sentiments[places[row["text"]]] *= 1 - trust
                    sentiments[places[row["text"]], SENTIMENTS.index(given)] += trust
        return list(by_text), consistent(np.hstack([emotions, sentiments]))

    def lessons(self) -> Iterable[tuple[str, np.ndarray]]:
        """BERT's labels, the second teacher's for all other text, and what follows from them."""
        rng, second = random.Random(0), partial(judged, self.work / "second")
        known, labels = self.from_bert
        pool, close = self.texts("pool"), self.texts("smp2020", "weibo2018")
        others = list(dict.fromkeys([*known, *pool, *varied(close, VARIATIONS, rng)]))[len(known) :]
        unreadable = clean_block(others).unreadable(chinese=True)
        others = [text for text, bad in zip(others, unreadable, strict=True) if not bad]
        texts, labels = known + others, np.vstack([labels, second(list(map(spelled, others)))])

        tfidf = Tfidf(
            self.rows("smp2020") + self.rows("weibo2018") + self.rows("recent")[:RECENT_FOR_TFIDF]
        )
        labels = consistent((1 - TFIDF_SHARE) * labels + TFIDF_SHARE * tfidf(texts))
        return chain(zip(texts, labels, strict=True), self.composed(texts, labels, ASIDES, rng))

    def finish(self) -> Iterable[tuple[str, np.ndarray]]:
        """The lessons that come from BERT. The others are weaker, and would have the last word."""
        rng, (texts, _) = random.Random(1), self.from_bert
        labels = np.array([[row[f] for f in FIELDS] for row in self.rows("lessons")[: len(texts)]])
        return chain(
            zip(texts, labels, strict=True),
            self.composed(texts, labels, FINISHING_ASIDES, rng),
            compositions.disputes(texts, labels, DISPUTES, rng),
        )

    def composed(
        self, texts: list[str], labels: np.ndarray, asides: int, rng: random.Random
    ) -> Iterable[tuple[str, np.ndarray]]:
        known = len(self.from_bert[0])
        yield from compositions.with_asides(texts, labels, asides, rng)
        yield from compositions.with_emoji(texts[:known], labels[:known], rng)
        yield from compositions.negated(
            self.texts("pool"), partial(judged, self.work / "second"), rng
        )

    def make(self, models: Iterable[str]) -> None:
        if self.missing("pool.jsonl"):
            corpora.prepare(self.data, self.work)
        self.run("embed pool.jsonl --width 64 --min-count 5", "vectors.bin")
        if self.missing("second"):
            self.save("from-bert.jsonl", zip(*self.from_bert, strict=True))
            self.train("second")
        if self.missing("lessons.jsonl"):
            self.save("lessons.jsonl", self.lessons())
        if self.missing("finish.jsonl"):
            self.save("finish.jsonl", self.finish())
        for name in models:
            self.train(f"{name}-draft")
            self.train(name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("work", type=Path, help="where the models and all steps' results go")
    parser.add_argument("--models", nargs="*", default=["weibo-fast", "weibo"])
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    Steps(options.data, options.work).make(options.models)
