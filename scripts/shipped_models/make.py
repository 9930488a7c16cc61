"""Make the shipped models from the public corpora.

    python scripts/shipped_models/make.py DATA WORK

A step whose result is in WORK is not done again. docs/accuracy.md explains the steps.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from corpora import Corpora, people_or_llm_label, write
from encoder import save_pruned_encoder

from examples import synthetic_posts
from senticli.text.cleaning import clean

LABELED = ("recent/train", "smp2020/train", "brighter/train")
POOL = ("recent/teacher-labeled", "teacher-labeled")

EVERY_MODEL = """
    --validation dev.jsonl.gz --target sentiment --target emotion --set train.schedule=linear
    --classifier nested --set nested.groups=0:5,6,7/1:3/2:4
"""
BERT = """
    labeled.jsonl examples.jsonl --recipe bert --attrs none --epochs 2 --lr 0.0015
    --set transformer.model=encoder --set transformer.max_tokens=96 --set train.batch=64
    --set transformer.frozen_layers=4 --set nested.dropout=0.1
"""


class Steps:
    """The steps that lead from the corpora to the models, each with its result in `work`."""

    def __init__(self, corpora: Corpora, work: Path) -> None:
        self.corpora, self.work = corpora, work

    def missing(self, result: str) -> bool:
        return not (self.work / result).exists()

    def run(self, command: str, result: str) -> None:
        if self.missing(result):
            arguments = ["senticli", *command.split(), "-o", result]
            print(*arguments, flush=True)
            subprocess.run([sys.executable, "-m", *arguments], cwd=self.work, check=True)

    def make_bert(self) -> None:
        shutil.copyfile(self.corpora.path("recent/dev"), self.work / "dev.jsonl.gz")
        if self.missing("labeled.jsonl"):
            rows = [row for name in LABELED for row in self.corpora.training_rows(name)]
            write(self.work / "labeled.jsonl", map(people_or_llm_label, rows))
        if self.missing("examples.jsonl"):
            posts = synthetic_posts(self.corpora.training_rows("recent/train"), per_term=4)
            write(self.work / "examples.jsonl", self.corpora.without_held_out(posts))
        if self.missing("encoder"):
            rows = [row for name in (*LABELED, *POOL) for row in self.corpora.training_rows(name)]
            save_pruned_encoder(clean([row["text"] for row in rows]), self.work / "encoder")
        self.run(f"train {BERT} {EVERY_MODEL}", "weibo-bert")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("work", type=Path, help="where the models and all steps' results go")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    Steps(Corpora(options.data), options.work).make_bert()
