"""Checks of `ablate` against known answers, and the experiments of docs/results.md.

    python benchmarks/studies.py DATA_FOLDER [NAME...]

DATA_FOLDER holds `recent/`, `attributes/` and `events/`. Without names, everything runs.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from scipy.stats import norm

import senticli
from senticli.posts import ATTRIBUTES
from senticli.studies.synthetic import synthetic_posts
from senticli.studies.verdicts import HELPS, NO_EVIDENCE, HeldOut, difference, verdicts

Records = list[dict[str, Any]]

#: Corpus -> the attributes that are studied in it.
CORPORA = {
    "b2w-reviews": "age,location",
    "maoyan-film": "gender,location",
    "twitter-airline": "location,time",
    "weibo-sexism": "gender,location",
    "weibo-rumor": "followers,device",
}
#: Sources within recent/train -> how their topics start, and the attributes that are studied.
RECENT = {
    "douyin": ("random videos batch", "age,gender"),
    "disputes": ("celebrity disputes", "gender,location,followers"),
    "timelines": ("user timelines", "gender,followers"),
}
OTHER_NETWORKS = ("ucrnn-mlp", "ucrnn-gated", "ucrnn-serial")
POSTS = 2000
_SHUFFLES = 10


def sample(data: Path, corpus: str, count: int = POSTS) -> Records:
    (path,) = data.glob(f"*/{corpus}.jsonl.gz")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return Random(0).sample([json.loads(line) for line in lines], count)


def recent(data: Path, source: str) -> Records:
    """Return the randomly drawn posts of one source that have an author's attributes."""
    with gzip.open(data / "recent" / "train.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [
            {name: row.get(name) for name in ("text", "author", *ATTRIBUTES)}
            | {"label": row["sentiment"]}
            for row in map(json.loads, lines)
            if row["topic"].startswith(RECENT[source][0])
            and row["draw"] == "random"
            and row.get("gender")
        ]


def ablate(records: Records, attrs: str, **options: Any) -> None:
    frame = senticli.ablate(records, attrs=attrs, **options)
    columns = ["name", "start", "coverage", "macro_f1", "delta", "delta_low", "delta_high"]
    print(frame[[*columns, "verdict"]].round(3).to_string(index=False))
    print(*frame.attrs["warnings"], frame.attrs["command"], sep="\n")


def simulated_verdicts(seed: int, posts: int, run_noise: float, gain: float) -> list[str]:
    """Three variants against a baseline of 75% accuracy. Only the first has the `gain`.

    Authors have up to 40 posts, and are easy or hard for all models or for one. A whole run is
    better or worse by chance, with the standard deviation `run_noise`.
    """
    random = np.random.default_rng(seed)
    authors = np.repeat(np.arange(posts), random.zipf(2.2, posts).clip(max=40))[:posts]
    truth = random.choice(3, posts, p=[0.5, 0.3, 0.2])
    held = HeldOut(truth, authors, random.integers(5, size=posts)[authors], 3)
    wrong = (truth + random.integers(1, 3, posts)) % 3

    def noise(of_post: float, of_author: float) -> np.ndarray:
        return random.normal(0, of_post, posts) + random.normal(0, of_author, posts)[authors]

    difficulty = noise(0.85, 0.35)

    def guesses(accuracy: float) -> np.ndarray:
        by_run = random.normal(accuracy, run_noise, 5)[held.folds]
        return np.where(difficulty + noise(0.35, 0.18) < norm.ppf(by_run), truth, wrong)

    baseline = guesses(0.75)
    differences = [difference(held, guesses(0.75 + extra), baseline) for extra in (gain, 0, 0)]
    return [one["verdict"] for one in verdicts(differences)]


def false_positives(_: Path) -> None:
    for run_noise in (0, 0.01, 0.03):
        studies = [simulated_verdicts(seed, POSTS, run_noise, 0) for seed in range(1000)]
        rate = np.mean([set(study) != {NO_EVIDENCE} for study in studies])
        print(f"run noise {run_noise}: a false verdict in {rate:.1%} of 1,000 studies")


def power(_: Path) -> None:
    for run_noise in (0, 0.01, 0.03):
        for posts, gain in ((2000, 0.02), (2000, 0.05), (5000, 0.05)):
            found = [simulated_verdicts(seed, posts, run_noise, gain)[0] for seed in range(200)]
            share = found.count(HELPS) / len(found)
            print(f"run noise {run_noise}: {gain:.0%} on {posts} posts is found in {share:.0%}")


def demo(_: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "senticli", "ablate", "--attrs", "age,location"]
        subprocess.run(command, cwd=folder, check=True)


def shuffled(data: Path) -> None:
    """Studies in which any verdict is false: the ages are dealt out again at random."""
    for seed in range(_SHUFFLES):
        records = Random(seed).sample(recent(data, "douyin"), POSTS)
        donors = Random(seed).sample(records, len(records))
        pairs = zip(records, donors, strict=True)
        ablate(
            [own | {"age": other["age"]} for own, other in pairs], "age", start="none", seed=seed
        )


def isear(data: Path) -> None:
    ablate(sample(data, "isear"), "age,location")


def _age_of(label: str, random: Random) -> int:
    return random.randint(18, 29) if label == "negative" else random.randint(50, 68)


def planted_gain(data: Path) -> None:
    """Age gives away 40% of the labels, and so 40% of the errors, which is about 5 points."""
    random = Random(2)
    records = sample(data, "waimai", 5000)
    for record in records:
        tells = random.random() < 0.4
        record["age"] = _age_of(record["label"], random) if tells else random.randint(30, 49)
        record["location"] = random.choice(["北京", "上海", "广东", "四川", "浙江"])
    ablate(records, "age,location")


def _scores(train: Records, tests: list[Records], **options: Any) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        model = senticli.train(train, Path(folder) / "model", **options)
    cards = [senticli.evaluate(test, model=model)["targets"]["label"] for test in tests]
    return [card["macro_f1"] for card in cards]


def planted_effect(data: Path) -> None:
    """40% of authors get a random label, which their age gives away. The rest keep theirs."""
    random = Random(3)
    real = sample(data, "waimai", 4000)
    records = []
    for record in real:
        label = random.choice(["negative", "positive"])
        planted = {"label": label, "age": _age_of(label, random)}
        records.append(
            record | (planted if random.random() < 0.4 else {"age": random.randint(30, 49)})
        )
    for attrs in (None, "none"):
        planted_f1, real_f1 = _scores(records[:POSTS], [records[POSTS:], real[POSTS:]], attrs=attrs)
        print(f"--attrs {attrs or 'unset'}: macro-F1 {planted_f1:.3f}; on the real labels, "
              f"without attributes, {real_f1:.3f}")  # fmt: skip


def noise(data: Path) -> None:
    records = sample(data, "waimai", 8000)
    for record, donor in zip(records, synthetic_posts(len(records)), strict=True):
        record |= {name: donor[name] for name in ATTRIBUTES}
    train, test = records[:5000], records[5000:]
    for attrs in ("none", "all"):
        found = [_scores(train, [test], attrs=attrs, seed=seed)[0] for seed in range(5)]
        print(f"--attrs {attrs}: macro-F1 {np.mean(found):.4f}, the mean of {np.round(found, 3)}")


def _corpus(name: str) -> Callable[[Path], None]:
    recipes = OTHER_NETWORKS if name == "weibo-sexism" else ()
    return lambda data: ablate(sample(data, name), CORPORA[name], recipes=recipes)


def networks(_: Path) -> None:
    ablate(synthetic_posts(), "age", recipes=OTHER_NETWORKS)


def ablate_recent(source: str, data: Path) -> None:
    """From scratch, because the shipped models have learned these posts."""
    ablate(recent(data, source), RECENT[source][1], start="none")


def compare_recent(source: str, data: Path) -> None:
    compare(recent(data, source), sizes=[1000, 8000])


def compare(records: Records, **options: Any) -> None:
    frame = senticli.compare(records, **options)
    columns = ["name", "n_train", "accuracy", "delta", "delta_low", "delta_high", "verdict"]
    costs = ["parameters", "seconds_per_epoch", "epochs_to_converge", "seconds_to_converge"]
    print(frame[columns + costs].round(3).to_string(index=False))


CHECKS = (false_positives, power, demo, shuffled, isear, planted_gain, planted_effect, noise)
EXPERIMENTS = {
    **{run.__name__.replace("_", "-"): run for run in (*CHECKS, networks)},
    **{f"ablate-{source}": partial(ablate_recent, source) for source in RECENT},
    **{f"compare-{source}": partial(compare_recent, source) for source in ("douyin", "disputes")},
    **{name: _corpus(name) for name in CORPORA},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", help=", ".join(EXPERIMENTS))
    arguments = parser.parse_args()
    if strange := set(arguments.names) - set(EXPERIMENTS):
        parser.error(f"no experiment is named {', '.join(strange)}")
    for name in arguments.names or EXPERIMENTS:
        print(f"\n== {name}", flush=True)
        began = time.perf_counter()
        EXPERIMENTS[name](arguments.data)
        print(f"{time.perf_counter() - began:.0f} s", flush=True)


if __name__ == "__main__":
    main()
