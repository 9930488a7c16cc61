"""The figures on turns and themes in docs/accuracy.md.

python benchmarks/turns_and_themes.py turns                 on simulated days
python benchmarks/turns_and_themes.py shuffled DATA_FOLDER  on real posts, with times shuffled
python benchmarks/turns_and_themes.py themes DATA_FOLDER    on mixtures of six real topics
"""

import gzip
import json
import random
import re
import sys
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from senticli.reporting.labeled.posts import LabeledPost, LabeledPosts
from senticli.reporting.sections.themes import find_themes
from senticli.reporting.statistics.sample_texts import sample_texts
from senticli.reporting.statistics.turns import Turn, TurnCounter

START = datetime(2025, 6, 1)
SENTIMENTS = {
    "anger": "negative",
    "sadness": "negative",
    "fear": "negative",
    "neutral": "neutral",
    "happiness": "positive",
    "surprise": "positive",
}
TARGETS = {"sentiment": ["negative", "neutral", "positive"], "emotion": list(SENTIMENTS)}

#: The crawls of recent/train that have one subject, and no subject twice.
TOPICS = (
    "The Wandering Earth film",
    "Didi ride-hailing",
    "COVID vaccine development",
    "illness and autism notes",
    "graduation video",
    "Li Auto cars",
    "Zhai Tianlin comment section",
    "bullying threads",
    "Pelosi visit and Taiwan",
    "waste sorting",
    "phones",
    "Li Ziqi and crafts videos",
    "not wanting children",
    "CS2 esports",
    "digital economy expos",
    "cooking video",
)


def labeled(text: str, emotion: str, time: Any = None, author: str | None = None) -> LabeledPost:
    labels = {"sentiment": SENTIMENTS[emotion], "emotion": emotion}
    key = random.getrandbits(64)
    return LabeledPost(key, text, None, author, {"time": time}, labels, dict.fromkeys(labels, 1))


def turns_of(posts: list[LabeledPost]) -> list[Turn]:
    counter = TurnCounter()
    counter.add(LabeledPosts.of(posts))
    return counter.turns(TARGETS)


def simulated(levels: list[float]) -> list[LabeledPost]:
    """100 posts a day, of which `levels` are negative."""
    posts = []
    for day, low in enumerate(levels):
        weights = [0.6 * low, 0.3 * low, 0.1 * low, *((1 - low) * w for w in (0.5, 0.45, 0.05))]
        for number, emotion in enumerate(random.choices(list(SENTIMENTS), weights, k=100)):
            posts.append(labeled(f"{day}-{number}", emotion, START + timedelta(day)))
    return posts


def turns(trials: str = "200") -> None:
    print("days  steady  wobbling  burst  found  found with wobble")
    for days in (14, 30, 60):
        results = []
        for _ in range(int(trials)):
            at = random.randint(days // 4, 3 * days // 4)
            moment, wobble = START + timedelta(at), [random.gauss(0, 0.05) for _ in range(days)]
            steady, risen = np.full(days, 0.3), 0.3 + 0.15 * (np.arange(days) >= at)
            burst = [labeled("copy", "anger", moment) for _ in range(500)]
            false = [simulated(steady), simulated(steady + wobble), simulated(steady) + burst]
            true = map(turns_of, (simulated(risen), simulated(risen + wobble)))
            results.append(
                [bool(turns_of(posts)) for posts in false]
                + [any(abs((turn.time - moment).days) <= 2 for turn in found) for found in true]
            )
        print(days, *(f"{rate:.1%}" for rate in np.mean(results, axis=0)), sep="  ", flush=True)


def by_topic(folder: str) -> dict[str, list[dict[str, Any]]]:
    topics = defaultdict(list)
    with gzip.open(Path(folder, "recent/train.jsonl.gz"), "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            topics[row["topic"]].append(row)
    return topics


def shuffled(folder: str) -> None:
    marked = []
    for rows in by_topic(folder).values():
        rows = [row for row in rows if re.match(r"\d{4}-\d\d-\d\d", row.get("time", ""))]
        times = [datetime.fromisoformat(row["time"][:16]) for row in rows]
        for _ in range(10 if len(rows) >= 700 else 0):
            random.shuffle(times)
            posts = [
                labeled(row["text"], row["emotion"], time, row.get("author"))
                for row, time in zip(rows, times, strict=True)
            ]
            marked.append(bool(turns_of(posts)))
    print(f"{sum(marked)} of {len(marked)} reports mark a turn")


def themes(folder: str) -> None:
    """A topic is recovered if the themes that it has most of hold a fifth of its posts."""
    topics = by_topic(folder)
    for most in (600, 3000):
        recovered = []
        for _ in range(20):
            sample = [
                LabeledPost(0, row["text"], None, None, {}, {"topic": topic}, {})
                for topic in random.sample(TOPICS, 6)
                for row in random.sample(topics[topic], min(most, len(topics[topic])))
            ]
            random.shuffle(sample)
            sizes, held = Counter(post.labels["topic"] for post in sample), Counter()
            for theme in find_themes(sample_texts(sample), seed=0):
                ((topic, count),) = Counter(p.labels["topic"] for p in theme.posts).most_common(1)
                if 2 * count > len(theme.posts):
                    held[topic] += count
            recovered.append(sum(5 * held[topic] >= size for topic, size in sizes.items()))
        print(f"Up to {most} posts a topic; mixtures by topics recovered:", Counter(recovered))


if __name__ == "__main__":
    commands = {job.__name__: job for job in (turns, shuffled, themes)}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    random.seed(0)
    commands[sys.argv[1]](*sys.argv[2:])
