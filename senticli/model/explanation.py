"""Why a model gave a post its label: leave each word and attribute out, and ask again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import numpy as np

from senticli.errors import UsageError
from senticli.model.loading import load
from senticli.model.model import Model
from senticli.model.predictions import SKIP_REASONS
from senticli.options import ModelChoice, Option, pairs
from senticli.posts import Posts


@dataclass
class Contribution:
    """A word or an attribute."""

    name: str
    contribution: float  # the log-odds that it adds to the label; below 0 it speaks against it
    without: float | None  # the label's probability when it is left out


@dataclass
class TargetExplanation:
    """One target's label, and what each word and attribute adds to it."""

    label: str
    confidence: float | None  # None for a model that gives classes alone
    words: list[Contribution]
    attributes: list[Contribution]


@dataclass
class Explanation:
    """What `explain` found for a post."""

    text: str  # as the model reads it
    skipped: str | None  # why the model gives no label, if so
    unused: list[str]  # attributes that were given, but that this model doesn't read
    targets: dict[str, TargetExplanation] = field(default_factory=dict)


def explain(
    text: Annotated[str, Option("A post.", "TEXT", positional=True)],
    *,
    attr: Annotated[Mapping[str, Any] | None, pairs("One of its attributes.", "NAME=VALUE")] = None,
    model: ModelChoice = "weibo",
    timezone: Annotated[str | None, Option("Zone of a time that names none.", "Z")] = None,
) -> Explanation:
    """Return each word's and attribute's contribution to each of a post's labels.

    Attributes are spelled as in any export: `attr={"age": 30, "likes": "3.4万"}`.
    """
    # Giving an attribute asks what it adds, also of a model that leaves it out by default.
    model = load(model, attrs="all" if attr and not isinstance(model, Model) else None)
    if model.info.codebook:
        raise UsageError(
            f"`explain` can't use {model.name}: it would pay for a variant of the post for each "
            "word.\nExplain a model that it has taught, with `senticli train --teacher`."
        )
    attr = attr or {}
    columns = model.parse_attributes({name: [cell] for name, cell in attr.items()}, timezone)
    given = {name: value for name, (value,) in columns.items()}
    if bad := next((name for name, value in given.items() if value is None), None):
        raise UsageError(f"'{attr[bad]}' can't be read as the attribute {bad}. Fix or drop it.")
    used = {name: value for name, value in given.items() if name in model.attributes}
    prepared = model.prepare(Posts([text]))
    cleaned, words = prepared.texts[0], prepared.words[0]
    result = Explanation(
        cleaned, SKIP_REASONS[prepared.skipped[0]], [name for name in given if name not in used]
    )
    if result.skipped:
        return result

    # The post itself, then without each word, then without each attribute.
    texts = [text, *_without_each(cleaned, words), *[text] * len(used)]
    attributes = {
        name: [value] * (1 + len(words)) + [None if other == name else value for other in used]
        for name, value in used.items()
    }
    predictions = model.classify(Posts(texts, attributes))
    if predictions.skipped[0]:
        return replace(result, skipped=SKIP_REASONS[predictions.skipped[0]])
    for target, classes in model.targets.items():
        # The floor also makes all classes equally likely where nothing is left to model.
        scores = np.maximum(predictions.probabilities[target].astype(float), 1e-30)
        best = scores[0].argmax()
        chance = (scores[:, best] / scores.sum(axis=1)).round(4).tolist()
        odds = np.log(scores[:, best] / np.delete(scores, best, axis=1).sum(axis=1))
        if target in predictions.classes_only:  # a part adds 1 if the label changes without it
            chance, odds = [None] * len(scores), scores[:, best].round()
        parts = [
            Contribution(name, round(float(odds[0] - odds[row]), 4), chance[row])
            for row, name in enumerate([*words, *used], 1)
        ]
        result.targets[target] = TargetExplanation(
            classes[best], chance[0], parts[: len(words)], parts[len(words) :]
        )
    return result


def _without_each(text: str, words: list[str]) -> list[str]:
    variants, end = [], 0
    for word in words:
        start = max(text.find(word, end), end)  # a plugin's segmenter may respell a word
        end = start + len(word)
        variants.append(text[:start] + text[end:])
    return variants
