"""The shipped models beside SnowNLP and fastText. It prints the tables of docs/accuracy.md.

python benchmarks/accuracy.py DATA [--only tests topics carry-over probes few-labels]
"""

import argparse
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterable
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.pipeline import make_pipeline
from speed_inputs import FASTTEXT, Inputs
from speed_peers import splitter

import senticli

MODELS = ("weibo-bert", "weibo", "weibo-fast")
TWO_WAY = ("negative", "positive")

#: Column -> corpus, target, the classes to choose among, and whether macro-F1 is shown too.
TESTS = {
    "recent, sentiment": ("recent/test", "sentiment", (), True),
    "recent, emotion": ("recent/test", "emotion", (), True),
    "brighter, sentiment": ("brighter/test", "sentiment", (), False),
    "usual, sentiment": ("smp2020/test-usual", "sentiment", (), False),
    "usual, emotion": ("smp2020/test-usual", "emotion", (), True),
    "virus, emotion": ("smp2020/test-virus", "emotion", (), False),
    "weibo2018, two-way": ("weibo2018/test", "sentiment", TWO_WAY, False),
}
CARRY_OVER = {
    name.split("/")[1]: (name, "label", TWO_WAY, True)
    for name in ("events/waimai", "events/nlpcc2012-opinions", "attributes/maoyan-film")
}
FEW_LABELS = (
    *("events/stance-robotaxis", "events/stance-ready-meals", "events/stance-staying-single"),
    *("events/waimai", "events/nlpcc2012-opinions"),
    *("attributes/maoyan-film", "attributes/weibo-sexism"),
)
LABEL_COUNTS = (400, 3000)
SEEDS = 5

#: Texts -> each one's probability per class.
Scorer = Callable[[list[str]], list[dict[str, float]]]


def show(header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    header = list(header)
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def tfidf(texts: list[str], labels: list[str]) -> Scorer:
    model = make_pipeline(
        TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True, min_df=2),
        LogisticRegression(alpha=0.2, class_weight="balanced", max_iter=300),
    ).fit(texts, labels)
    return lambda new: [dict(zip(model.classes_, p, strict=True)) for p in model.predict_proba(new)]


def fasttext(texts: list[str], labels: list[str], peer: str) -> Scorer:
    from fasttext import train_supervised

    split = splitter(peer)
    with tempfile.TemporaryDirectory() as scratch:
        order = np.random.default_rng(0).permutation(len(texts))
        lines = (f"__label__{labels[row]} {split(texts[row])}\n" for row in order)
        (path := Path(scratch, "train.txt")).write_text("".join(lines), "utf-8")
        model = train_supervised(str(path), thread=1, verbose=0, **FASTTEXT[peer])
    return lambda new: [
        dict(zip((name.removeprefix("__label__") for name in names), p, strict=True))
        for names, p in zip(*model.predict(list(map(split, new)), k=-1), strict=True)
    ]


def snownlp(texts: list[str]) -> list[dict[str, float]]:
    from snownlp import sentiment

    return [{"positive": p, "negative": 1 - p} for p in map(sentiment.classify, texts)]


class Benchmark:
    def __init__(self, inputs: Inputs, data: Path) -> None:
        self.data, self.corpus, self.training_rows = (
            data,
            cache(inputs.corpus),
            inputs.training_rows,
        )
        self.cards = cache(self._cards)
        self.peers = {
            "fastText on characters": cache(lambda t: fasttext(*self.training(t), "characters")),
            "jieba + fastText": cache(lambda t: fasttext(*self.training(t), "jieba")),
            "SnowNLP": lambda target: snownlp,
        }

    def training(self, target: str) -> tuple[list[str], list[str]]:
        rows = [row for row in self.training_rows() if row.get(target)]
        return [row["text"] for row in rows], [row[target] for row in rows]

    def _cards(self, system: str, corpus: str, only: tuple[str, ...]) -> dict:
        model, _, attrs = system.partition(" --attrs ")
        path = self.data / f"{corpus}.jsonl.gz"
        return senticli.evaluate(path, model=model, attrs=attrs or None, only=only)["targets"]

    def card(self, system: str, corpus: str, column: str, only: tuple[str, ...], _: bool) -> dict:
        return self.cards(system, corpus, only)["emotion" if column == "emotion" else "sentiment"]

    def peer_cell(
        self, peer: str, corpus: str, column: str, only: tuple[str, ...], f1: bool
    ) -> str:
        if peer == "SnowNLP" and not only:
            return ""
        rows = [r for r in self.corpus(corpus) if r.get(column) and (not only or r[column] in only)]
        scorer = self.peers[peer]("emotion" if column == "emotion" else "sentiment")
        guesses = [max(only or p, key=p.get) for p in scorer([row["text"] for row in rows])]
        truth = [row[column] for row in rows]
        scores = {"accuracy": accuracy_score(truth, guesses)}
        return cell(scores | {"macro_f1": f1_score(truth, guesses, average="macro")}, f1)

    def table(self, tests: dict, systems: Iterable[str]) -> None:
        rows = [
            [
                f"**{system}**",
                *(cell(self.card(system, *test), test[-1]) for test in tests.values()),
            ]
            for system in systems
        ]
        rows += [[peer, *(self.peer_cell(peer, *t) for t in tests.values())] for peer in self.peers]
        show(["System", *tests], rows)

    def tests(self) -> None:
        systems = (*MODELS, "weibo --attrs all")
        self.table(TESTS, systems)
        errors = ([s, *(f"{self.card(s, *t)['ece']:.3f}" for t in TESTS.values())] for s in systems)
        show(["Calibration error", *TESTS], errors)

    def topics(self) -> None:
        """Print how far each model's negative share is from the labels', for each test topic."""
        posts = pd.DataFrame(self.corpus("recent/test"))[["topic", "text", "sentiment"]]
        errors = {}
        for model in MODELS:
            labeled = senticli.label(posts, model=model).dropna(subset="pred_sentiment")
            negative = labeled[["pred_sentiment", "sentiment"]] == "negative"
            shares = 100 * negative.groupby(labeled["topic"]).mean()
            errors[model] = shares["pred_sentiment"] - shares["sentiment"]
        table, sizes = pd.DataFrame(errors), posts["topic"].value_counts()
        rows = [[t, f"{sizes[t]:,}", *(f"{e:+.1f}" for e in row)] for t, row in table.iterrows()]
        for name, sizes in (("Mean size", table.abs().mean()), ("Worst", table.abs().max())):
            rows.append([f"**{name}**", "", *(f"{size:.1f}" for size in sizes)])
        show(["Topic", "Posts", *MODELS], rows)

    def carry_over(self) -> None:
        self.table(CARRY_OVER, MODELS[1:])  # weibo-bert would take too long

    def probes(self) -> None:
        kinds = tomllib.loads(Path(__file__).with_name("probes.toml").read_text("utf-8"))

        def passed(model: str, probes: dict[str, list[str]]) -> str:
            predict = senticli.load(model).predict
            hits = [
                row["pred_sentiment"] == right for right in probes for row in predict(probes[right])
            ]
            return f"{sum(hits)} of {len(hits)}"

        show(["Model", *kinds], ([m, *(passed(m, p) for p in kinds.values())] for m in MODELS))

    def few_labels(self) -> None:
        """Print `train` beside TF-IDF: macro-F1, and how far the predicted shares are off."""
        trials = [
            {"Corpus": name.split("/")[1], "Labels": size} | self.trial(name, size, seed)
            for name, size, seed in product(FEW_LABELS, LABEL_COUNTS, range(SEEDS))
        ]
        table = pd.DataFrame(trials)
        means = table.groupby(["Labels", "Corpus"], sort=False).mean()
        for size in LABEL_COUNTS:
            own = means.loc[size]
            own = pd.concat([own, own.mean().to_frame("**Mean**").T])
            show(
                [f"{size:,} labels", "train", "TF-IDF", "Gain", "Share error: train", "TF-IDF"],
                (
                    [
                        name,
                        *(f"{row[key]:.3f}" for key in ("train", "tfidf")),
                        f"{100 * (row['train'] - row['tfidf']):+.1f}",
                        *(f"{100 * row[key]:.1f}" for key in ("train shares", "tfidf shares")),
                    ]
                    for name, row in own.iterrows()
                ),
            )
            runs = table[table["Labels"] == size]
            print(
                f"The cross-validated macro-F1 is {(runs['folds'] - runs['train']).mean():+.3f} "
                f"from the test's, and its interval holds that in {runs['covered'].sum()} of "
                f"{len(runs)} runs. The slowest took {runs['seconds'].max():.1f} s of CPU.\n"
            )

    def trial(self, name: str, size: int, seed: int) -> dict[str, float]:
        """Train both systems on `size` posts, and score them on up to 3,000 others."""
        rows = self.corpus(name)
        rows = [rows[row] for row in np.random.default_rng(100 + seed).permutation(len(rows))]
        known, test = rows[:size], rows[size : size + 3000]
        texts, truth = [row["text"] for row in test], [row["label"] for row in test]
        with tempfile.TemporaryDirectory() as scratch:
            began = time.process_time()
            model = senticli.train(known, Path(scratch, "model"), seed=seed)
            result = {"seconds": time.process_time() - began}
        attributes = {key: [row.get(key) for row in test] for key in model.attributes}
        scorer = tfidf([row["text"] for row in known], [row["label"] for row in known])
        classes = model.targets["label"]
        for system, guesses in {
            "train": [row["pred_label"] or "" for row in model.predict(texts, **attributes)],
            "tfidf": [max(p, key=p.get) for p in scorer(texts)],
        }.items():
            result[system] = f1_score(truth, guesses, labels=classes, average="macro")
            errors = [abs(guesses.count(one) - truth.count(one)) for one in classes]
            result[f"{system} shares"] = np.mean(errors) / len(truth)
        folds = model.manifest.provenance["validation"]["label"]
        covered = folds["macro_f1_low"] <= result["train"] <= folds["macro_f1_high"]
        return result | {"folds": folds["macro_f1"], "covered": covered}


def cell(scores: dict, with_f1: bool) -> str:
    accuracy = f"{scores['accuracy']:.3f}"
    return f"{accuracy} / {scores['macro_f1']:.3f}" if with_f1 else accuracy


if __name__ == "__main__":
    parts = ("tests", "topics", "carry-over", "probes", "few-labels")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        benchmark = Benchmark(Inputs(options.data, Path(work)), options.data)
        for part in options.only:
            getattr(benchmark, part.replace("-", "_"))()
