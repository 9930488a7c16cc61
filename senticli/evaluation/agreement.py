"""How well two files' labels for the same posts agree."""

from collections import Counter
from itertools import combinations
from typing import Any

import numpy as np

from senticli.datasets import Dataset
from senticli.evaluation.intervals import score_card

#: Files that share less of the smaller one's posts overlap by chance; they aren't two codings.
_LEAST_OVERLAP = 0.2


def agreements(dataset: Dataset, target: str, groups: np.ndarray) -> list[dict[str, Any]]:
    """Return the agreement and kappa of each pair of files that hold the same posts."""
    if len(set(dataset.files)) < 2:
        return []
    labels = dataset.targets[target]
    codes = labels.codes
    coded: dict[str, dict[object, int]] = {}
    repeats: Counter[object] = Counter()
    for row in np.flatnonzero(codes >= 0).tolist():
        file, post = dataset.files[row], (dataset.posts.ids[row], dataset.posts.texts[row])
        repeats[file, post] += 1
        coded.setdefault(file, {})[post, repeats[file, post]] = row

    results = []
    for (name, first), (other_name, second) in combinations(coded.items(), 2):
        pairs = [(row, second[post]) for post, row in first.items() if post in second]
        if len(pairs) < max(_LEAST_OVERLAP * min(len(first), len(second)), 2):
            continue
        left, right = np.array(pairs).T
        card = score_card(codes[left], codes[right], groups[left], labels.classes)
        results.append(
            {"files": [name, other_name], "n": len(pairs)}
            | {f"agreement{end}": card[f"accuracy{end}"] for end in ("", "_low", "_high")}
            | {f"kappa{end}": card[f"kappa{end}"] for end in ("", "_low", "_high")}
        )
    return results
