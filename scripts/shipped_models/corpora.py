"""The public corpora as training rows, without the texts that dev, test and probes hold."""

import gzip
import json
import random
import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from senticli.text.cleaning import clean

Row = dict[str, Any]

SENTIMENTS = ("negative", "neutral", "positive")
SENTIMENT_OF = {
    "neutral": "neutral",
    "happiness": "positive",
    **dict.fromkeys(("anger", "sadness", "fear"), "negative"),
}
EMOTIONS = (*SENTIMENT_OF, "surprise")
PROBABILITIES = (
    *(f"sentiment_p_{name}" for name in SENTIMENTS),
    *(f"emotion_p_{name}" for name in EMOTIONS),
)

_HELD_OUT = (
    *("recent/dev", "recent/test", "brighter/test", "weibo2018/test"),
    *("smp2020/dev", "smp2020/test-usual", "smp2020/test-virus"),
)
_PROBES = Path(__file__).parents[2] / "benchmarks" / "probes.toml"
_LONGEST_READ = 140  # characters, about what weibo-bert reads of a post
#: A sentiment that the labeler was unsure of, as probabilities of SENTIMENTS.
_UNSURE = {
    "negative": (0.75, 0.18, 0.07),
    "neutral": (0.125, 0.75, 0.125),
    "positive": (0.07, 0.18, 0.75),
}


def read(path: Path) -> list[Row]:
    """Return the rows of a JSONL file, which may be gzipped."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def write(path: Path, rows: Iterable[Row]) -> None:
    """Write a JSONL file, which appears only when it is whole."""
    partial = path.with_suffix(".partial")
    with partial.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    partial.replace(path)


def soft_label(emotion: str, certainty: float) -> Row:
    """Return probability fields that give an emotion `certainty`, and most of the rest neutral."""
    emotions = dict.fromkeys(EMOTIONS, (1 - certainty) / 15)
    emotions["neutral"] += (1 - certainty) * 0.6
    emotions[emotion] += certainty
    sentiments = dict.fromkeys(SENTIMENTS, 0.0)
    for name, sentiment in SENTIMENT_OF.items():
        sentiments[sentiment] += emotions[name]
    return {
        **{f"sentiment_p_{name}": round(share, 3) for name, share in sentiments.items()},
        **{f"emotion_p_{name}": round(share, 3) for name, share in emotions.items()},
    }


def people_or_llm_label(row: Row) -> Row:
    """Return a corpus row's text and labels, with a softer sentiment where it is marked unsure."""
    fields = {key: row[key] for key in ("text", "sentiment", "emotion") if row.get(key)}
    if row.get("unsure"):
        for name, share in zip(SENTIMENTS, _UNSURE[row["sentiment"]], strict=True):
            fields[f"sentiment_p_{name}"] = share
    return fields


def teacher_label(row: Row) -> Row:
    """Return the text and probabilities of a row that a teacher has labeled."""
    given = {key: row[f"pred_{key}"] for key in PROBABILITIES if f"pred_{key}" in row}
    return {"text": row["text"], **given}


def thinned(rows: Sequence[Row], length: int, seed: int) -> list[Row]:
    """Keep the short posts, and of longer ones as many as cost the same time to learn."""
    rng = random.Random(seed)
    texts = clean([row["text"] for row in rows])
    return [
        row
        for row, text in zip(rows, texts, strict=True)
        if rng.random() * min(len(text), _LONGEST_READ) < length
    ]


class Corpora:
    """The folder of public corpora."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, name: str) -> Path:
        """Return the file of a corpus such as "recent/dev"."""
        return self._folder / f"{name}.jsonl.gz"

    def training_rows(self, *names: str) -> list[Row]:
        """Return the rows of some corpora that may be trained on."""
        return self.without_held_out(row for name in names for row in read(self.path(name)))

    def without_held_out(self, rows: Iterable[Row]) -> list[Row]:
        """Drop the rows whose text is in a dev or test split, or is a probe."""
        rows = list(rows)
        texts = clean([row["text"] for row in rows])
        return [
            row
            for row, text in zip(rows, texts, strict=True)
            if text and text not in self._held_out and _letters(text) not in self._probes
        ]

    @cached_property
    def _held_out(self) -> set[str]:
        """Test texts are read for this one purpose: to keep copies of them out."""
        return set(clean([row["text"] for name in _HELD_OUT for row in read(self.path(name))]))

    @cached_property
    def _probes(self) -> set[str]:
        kinds = tomllib.loads(_PROBES.read_text("utf-8")).values()
        probes = [text for kind in kinds for texts in kind.values() for text in texts]
        return set(map(_letters, clean(probes)))


def _letters(text: str) -> str:
    """A probe with other punctuation is still that probe."""
    return re.sub(r"\W", "", text) or text
