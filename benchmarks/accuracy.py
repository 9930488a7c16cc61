"""The shipped models beside SnowNLP, fastText and TF-IDF. It prints the tables of docs/accuracy.md.

python benchmarks/accuracy.py DATA [--only tests carry-over probes few-labels]
"""

import argparse
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.pipeline import make_pipeline
from speed_inputs import FASTTEXT, Inputs
from speed_peers import splitter

import senticli

MODELS = ("weibo", "weibo-fast")
TWO_WAY = ("negative", "positive")

#: Column -> corpus, target, the classes to choose among, and whether macro-F1 is shown too.
TESTS = {
    "usual, emotion": ("smp2020/test-usual", "emotion", (), True),
    "virus, emotion": ("smp2020/test-virus", "emotion", (), False),
    "usual, sentiment": ("smp2020/test-usual", "sentiment", (), False),
    "usual, two-way": ("smp2020/test-usual", "sentiment", TWO_WAY, False),
    "weibo2018, two-way": ("weibo2018/test", "sentiment", TWO_WAY, False),
}
CARRY_OVER = {
    name.split("/")[1]: (name, "label", TWO_WAY, True)
    for name in ("events/waimai", "events/nlpcc2012-opinions", "attributes/maoyan-film")
}
FEW_LABELS = (
    *("events/waimai", "events/nlpcc2012-opinions"),
    *("attributes/maoyan-film", "attributes/weibo-sexism"),
)
SEEDS = 5

#: Texts -> each one's probability per class.
Scorer = Callable[[list[str]], list[dict[str, float]]]


def show(header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    header = list(header)
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def tfidf(texts: list[str], labels: list[str], longest: int, balanced: bool) -> Scorer:
    model = make_pipeline(
        TfidfVectorizer(analyzer="char", ngram_range=(1, longest), sublinear_tf=True, min_df=2),
        LogisticRegression(C=4, class_weight="balanced" if balanced else None, max_iter=300),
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
        self.data, self.corpus = data, cache(inputs.corpus)
        self.peers = {
            "TF-IDF of character 1-3-grams": cache(lambda t: tfidf(*self.training(t), 3, False)),
            "fastText on characters": cache(lambda t: fasttext(*self.training(t), "characters")),
            "jieba + fastText": cache(lambda t: fasttext(*self.training(t), "jieba")),
            "SnowNLP": lambda target: snownlp,
        }

    def training(self, target: str) -> tuple[list[str], list[str]]:
        rows = [row for row in self.corpus("smp2020/train") if row.get(target)]
        return [row["text"] for row in rows], [row[target] for row in rows]

    def card(self, model: str, corpus: str, column: str, only: tuple[str, ...], _: bool) -> dict:
        path = self.data / f"{corpus}.jsonl.gz"
        (card,) = senticli.evaluate(path, model=model, target=[column], only=only)[
            "targets"
        ].values()
        return card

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

    def table(self, tests: dict) -> None:
        rows = []
        for model in MODELS:
            cards = [(self.card(model, *test), test[-1]) for test in tests.values()]
            rows.append([f"**{model}**", *(cell(card, f1) for card, f1 in cards)])
            if tests is TESTS:
                fresh = (cell(card["without_trained_on"] or card, f1) for card, f1 in cards)
                rows.append([f"{model}, without the rows that are in train", *fresh])
                rows.append([f"{model}, calibration error", *(f"{c['ece']:.3f}" for c, _ in cards)])
        rows += [[peer, *(self.peer_cell(peer, *t) for t in tests.values())] for peer in self.peers]
        show(["System", *tests], rows)

    def tests(self) -> None:
        self.table(TESTS)
        corpora = dict.fromkeys(test[0] for test in TESTS.values())
        texts = [row["text"] for name in corpora for row in self.corpus(name)]
        against = {"positive": ("anger", "sadness", "fear"), "negative": ("happiness",)}
        for model in MODELS:
            rows = senticli.load(model).predict(texts)
            share = np.mean(
                [r["pred_emotion"] in against.get(r["pred_sentiment"], ()) for r in rows]
            )
            print(f"{model}: sentiment contradicts emotion on {share:.2%} of {len(rows):,} posts.")

    def carry_over(self) -> None:
        self.table(CARRY_OVER)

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
        runs = np.array([[self.trial(name, seed) for seed in range(SEEDS)] for name in FEW_LABELS])
        means = runs.mean(axis=1).T  # [figures, corpora]
        methods = ("**senticli train**, 500 labels", "TF-IDF, 500 labels", "TF-IDF, 1,000 labels")
        show(
            ["Macro-F1", *(name.split("/")[1] for name in FEW_LABELS), "mean"],
            (
                [name, *(f"{x:.3f}" for x in (*row, row.mean()))]
                for name, row in zip(methods, means, strict=False)
            ),
        )
        print(f"The slowest training took {runs[..., -1].max():.1f} s, without start-up.")

    def trial(self, name: str, seed: int) -> list[float]:
        """Three macro-F1 scores on up to 3,000 other posts, and our seconds."""
        rows = self.corpus(name)
        rows = [rows[row] for row in np.random.default_rng(100 + seed).permutation(len(rows))]
        test = rows[1000:4000]
        with tempfile.TemporaryDirectory() as scratch:
            began = time.perf_counter()
            model = senticli.train(rows[:500], Path(scratch, "model"), seed=seed)
            seconds = time.perf_counter() - began
            scores = [senticli.evaluate(test, model=model)["targets"]["label"]["macro_f1"]]
        for known in (rows[:500], rows[:1000]):
            scorer = tfidf([row["text"] for row in known], [row["label"] for row in known], 2, True)
            guesses = [max(p, key=p.get) for p in scorer([row["text"] for row in test])]
            scores.append(f1_score([row["label"] for row in test], guesses, average="macro"))
        return [*scores, seconds]


def cell(scores: dict, with_f1: bool) -> str:
    return f"{scores['accuracy']:.3f}" + f" / {scores['macro_f1']:.3f}" * with_f1


if __name__ == "__main__":
    parts = ("tests", "carry-over", "probes", "few-labels")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        benchmark = Benchmark(Inputs(options.data, Path(work)), options.data)
        for part in options.only:
            getattr(benchmark, part.replace("-", "_"))()
