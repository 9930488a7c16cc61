"""Make the shipped models from the public corpora.

    python scripts/shipped_models/make.py DATA WORK [--models weibo weibo-fast weibo-bert]

A step whose result is in WORK is not done again. models/weibo/README.md explains the steps.
"""

import argparse
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from attributes import complete_attributes
from corpora import Corpora, Row, people_or_llm_label, read, teacher_label, thinned, write

from examples import negated_posts, posts_with_asides, slang_posts
from senticli.model.folder import MANIFEST, read_manifest
from senticli.text.cleaning import clean

LABELED = ("recent/train", "smp2020/train", "brighter/train")
TEACHER_LABELED = ("recent/teacher-labeled", "teacher-labeled")
#: The sources in the older teacher-labeled corpus that are everyday posts, as SMP2020's are.
EVERYDAY = ("nlpcc2013", "ocemotion", "weibo2018", "recent")
#: In each of its two passes, weibo-bert learns every post of up to this many characters, and a
#: share of the longer ones.
SHORT = (
    {"recent/train": 20, "smp2020/train": 8, "brighter/train": 30},
    {"recent/train": 14, "smp2020/train": 6, "brighter/train": 30},
)

EVERY_MODEL = """
    --target sentiment --target emotion --set train.schedule=linear
    --classifier nested --set nested.groups=0:5,6,7/1:3/2:4
"""
BERT = """
    --attrs none --epochs 1 --validation dev-third.jsonl --set train.batch=32
    --set nested.dropout=0.1
"""
FIRST_PASS = f"""
    {BERT} pass-0.jsonl slang-0.jsonl --recipe bert --lr 0.0015 --set transformer.model=encoder
    --set transformer.max_tokens=96 --set transformer.frozen_layers=5
"""
SECOND_PASS = f"{BERT} pass-1.jsonl slang-1.jsonl --from bert-0 --lr 0.0012"
SMALL = """
    --validation dev.jsonl --set train.batch=256 --set train.balance=0 --set train.damping=0.0001
    --set nested.dropout=0.05
"""
LESSONS = ("labeled.jsonl", "taught.jsonl", "synthetic.jsonl")
STUDENT = f"{SMALL} {' '.join(LESSONS)} --from none --attrs none --lr 0.005"
FAST = f"{STUDENT} --recipe ngrams --epochs 2 --set char-ngrams.hidden=128"
TEXT_BRANCHES = f"""
    {STUDENT} --extractor bilstm --extractor char-ngrams --vectors vectors.bin --epochs 3
    --set bilstm.pooling=max --set bilstm.hidden=48 --set bilstm.min_count=5
    --set bilstm.dropout=0.1 --set char-ngrams.dropout=0.25
"""
ATTRIBUTE_BRANCH = f"""
    {SMALL} attributes.jsonl --from weibo-text --attrs all --epochs 2 --lr 0.003
    --extractor bilstm --extractor char-ngrams --extractor attribute-cnn
    --set bilstm.lr_scale=0 --set char-ngrams.lr_scale=0 --set nested.lr_scale=0
    --set attribute-cnn.lr_scale=1 --set train.attribute_dropout=0.3
"""


class Steps:
    """The steps that lead from the corpora to the models, each with its result in `work`."""

    def __init__(self, corpora: Corpora, work: Path) -> None:
        self.corpora, self.work = corpora, work

    def weibo_bert(self) -> None:
        """Fine-tune a pruned XLM-RoBERTa in two passes, and join weibo-fast to it."""
        self._write("dev-third.jsonl", lambda: self._dev()[::3])
        for number in range(len(SHORT)):
            self._write(f"pass-{number}.jsonl", partial(self._thinned, number))
            self._write(f"slang-{number}.jsonl", partial(self._slang, per_term=4 + 4 * number))
        if not (self.work / "encoder").exists():
            from encoder import save_pruned_encoder

            save_pruned_encoder(self._all_texts(), self.work / "encoder")
        self._run(f"train {FIRST_PASS} {EVERY_MODEL}", "bert-0")
        self._run(f"train {SECOND_PASS} {EVERY_MODEL}", "bert-1")
        self.weibo_fast()
        if not (joint := self.work / "weibo-bert").exists():
            from joining import join

            parts = self.work / "bert-1", self.work / "weibo-fast"
            join(*parts, self._all_texts(), self._dev(), joint)

    def weibo_fast(self) -> None:
        """Distil character n-grams."""
        self._write_lessons()
        self._run(f"train {FAST} {EVERY_MODEL}", "weibo-fast")

    def weibo(self) -> None:
        """Distil the text branches, fit the attribute CNN to their errors, and narrow the LSTMs."""
        self._write_lessons()
        options = "--method word2vec --width 64 --min-count 5"
        self._run(f"embed labeled.jsonl taught.jsonl {options}", "vectors.bin")
        self._run(f"train {TEXT_BRANCHES} {EVERY_MODEL}", "weibo-text")
        self._write("attributes.jsonl", self._with_attributes)
        self._run(f"train {ATTRIBUTE_BRANCH} {EVERY_MODEL}", "weibo-wide")
        if not (self.work / "weibo").exists():
            from narrowing import narrow

            texts = [row["text"] for name in LESSONS for row in read(self.work / name)]
            narrow(self.work / "weibo-wide", texts, self.work / "weibo")

        manifest = read_manifest(self.work / "weibo")
        manifest.default_attributes = []
        text = read_manifest(self.work / "weibo-text").provenance
        manifest.provenance |= {key: text[key] for key in ("posts", "start", "validation")}
        (self.work / "weibo" / MANIFEST).write_bytes(manifest.to_bytes())

    def _write_lessons(self) -> None:
        self._write("dev.jsonl", self._dev)
        self._write("labeled.jsonl", self._labeled)
        self._write("taught.jsonl", self._taught)
        self._write("synthetic.jsonl", lambda: self.corpora.without_held_out(self._synthetic()))

    def _all_texts(self) -> list[str]:
        rows = self.corpora.training_rows(*LABELED, *TEACHER_LABELED)
        return clean([row["text"] for row in rows])

    def _dev(self) -> list[Row]:
        return read(self.corpora.path("recent/dev"))

    def _labeled(self) -> Iterator[Row]:
        return map(people_or_llm_label, self.corpora.training_rows(*LABELED))

    def _thinned(self, number: int) -> Iterator[Row]:
        for name, length in SHORT[number].items():
            rows = thinned(self.corpora.training_rows(name), length, seed=number)
            yield from map(people_or_llm_label, rows)

    def _slang(self, per_term: int) -> list[Row]:
        recent = self.corpora.training_rows("recent/train")
        return self.corpora.without_held_out(slang_posts(recent, per_term))

    def _taught(self) -> Iterator[Row]:
        for row in self.corpora.training_rows(*TEACHER_LABELED):
            if "source" not in row or row["source"] in EVERYDAY:
                yield teacher_label(row)

    def _synthetic(self) -> Iterator[Row]:
        yield from slang_posts(self.corpora.training_rows("recent/train"), per_term=12)
        yield from negated_posts(per_sentence=8)
        recent = map(teacher_label, self.corpora.training_rows("recent/teacher-labeled"))
        yield from posts_with_asides(list(recent), 60_000)

    def _with_attributes(self) -> Iterator[Row]:
        rows = self.corpora.training_rows("recent/train")
        for row, attributes in zip(rows, complete_attributes(rows), strict=True):
            yield people_or_llm_label(row) | attributes

    def _write(self, name: str, rows: Callable[[], Iterable[Row]]) -> None:
        if not (self.work / name).exists():
            write(self.work / name, rows())

    def _run(self, command: str, result: str) -> None:
        if not (self.work / result).exists():
            arguments = ["senticli", *command.split(), "-o", result]
            print(*arguments, flush=True)
            subprocess.run([sys.executable, "-m", *arguments], cwd=self.work, check=True)


MODELS = {"weibo-fast": Steps.weibo_fast, "weibo": Steps.weibo, "weibo-bert": Steps.weibo_bert}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("work", type=Path, help="where the models and all steps' results go")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for model in options.models:
        MODELS[model](Steps(Corpora(options.data), options.work))
