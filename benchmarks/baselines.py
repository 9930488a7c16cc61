"""The baselines, trained from scratch on SMP2020, beside the scores that others get with them.

    python benchmarks/baselines.py DATA [--only textcnn,real-fasttext] [--seed N]

DATA is the folder with smp2020/. It prints a Markdown table; docs/results.md has its figures.
"""

import argparse
import gzip
import json
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import senticli

#: Emotion accuracy on test-usual, from Scientific Reports (2025), article s41598-025-03875-y.
PUBLISHED = {"textcnn": 0.700, "textrcnn": 0.693, "textrnn": 0.660}
SYSTEMS = ("real-fasttext", "fasttext", *PUBLISHED, "charcnn")
SPLITS = ("dev", "test-usual")


def recipe(name: str, corpus: dict[str, Path], scratch: Path, seed: int) -> list[float]:
    model = senticli.train(
        corpus["train"],
        scratch / name,
        validation=corpus["dev"],
        target="emotion",
        recipe=name,
        start="none",
        attrs="none",
        seed=seed,
    )
    scores = (senticli.evaluate(corpus[split], model=model) for split in SPLITS)
    return [score["targets"]["emotion"]["accuracy"] for score in scores]


def real_fasttext(corpus: dict[str, Path], scratch: Path, seed: int) -> list[float]:
    """Facebook's program on character 1-3-grams, with the settings that do best on dev."""
    import fasttext

    files = {split: scratch / f"{split}.txt" for split in corpus}
    for split, path in corpus.items():
        with gzip.open(path) as source, files[split].open("w", encoding="utf-8") as file:
            for post in map(json.loads, source):
                print(f"__label__{post['emotion']}", *"".join(post["text"].split()), file=file)

    def scores(epoch: int, lr: float) -> list[float]:
        options = {"dim": 16, "wordNgrams": 3, "thread": 1, "seed": seed, "verbose": 0}
        model = fasttext.train_supervised(str(files["train"]), epoch=epoch, lr=lr, **options)
        return [model.test(str(files[split]))[1] for split in SPLITS]

    return max((scores(*pair) for pair in product((5, 15), (0.2, 0.5))), key=lambda pair: pair[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", type=lambda names: names.split(","), default=SYSTEMS)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    corpus = {name: arguments.data / "smp2020" / f"{name}.jsonl.gz" for name in ("train", *SPLITS)}

    print("| System | dev | test-usual | Published | CPU seconds |\n|---|---|---|---|---|")
    for name in arguments.only:
        began = time.process_time()
        with TemporaryDirectory() as scratch:
            job = (corpus, Path(scratch), arguments.seed)
            dev, test = real_fasttext(*job) if name == "real-fasttext" else recipe(name, *job)
        published = f"{PUBLISHED[name]:.3f}" if name in PUBLISHED else ""
        seconds = time.process_time() - began
        print(f"| {name} | {dev:.3f} | {test:.3f} | {published} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
