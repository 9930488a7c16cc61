"""Sorts texts into themes by the nouns that they share."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from senticli.reporting.statistics.sample_texts import part_of_speech, tally

MOST_THEMES = 10

_TEXTS_PER_COMPONENT = 40
_MOST_FITTED = 10_000  # texts; the rest join the nearest theme
_FEWEST_TEXTS = 10  # in a theme
_FEWEST_USES, _MOST_NOUNS = 3, 5000
_LEAST_LIKENESS = 0.04  # the cosine of a text and its theme
_MOST_WORDS = 7
_ENOUGH_NOUNS = 4  # for a typical text; one with a single noun is close to a theme by luck
#: In jieba's tags: nouns and names, abbreviations, set phrases, new words and Latin ones.
_NOUN_TAGS = ("n", "vn", "j", "l", "x", "eng")


@dataclass
class Cluster:
    """A theme's words and texts, both from the most typical down."""

    words: list[str]
    rows: list[int]


def cluster(texts: Sequence[set[str]], seed: int) -> list[Cluster]:
    """Return the themes of texts, given each one's words. A text is in one theme at most.

    The texts must be in random order.
    """
    components = min(MOST_THEMES, len(texts) // _TEXTS_PER_COMPONENT)
    nouns = _common_nouns(texts) if components > 1 else []
    if len(nouns) < 2 * max(components, 1):
        return []
    # These take a second to import, which a small report needn't wait for.
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    weights = TfidfVectorizer(analyzer=sorted, vocabulary=nouns).fit_transform(texts)
    centers = _centers(weights[:_MOST_FITTED], components, seed)
    likeness = weights @ normalize(centers).T
    homes = np.where(likeness.max(axis=1) > _LEAST_LIKENESS, likeness.argmax(axis=1), -1)
    everywhere, found = _sum(weights), []
    for theme in range(len(centers)):
        rows = np.flatnonzero(homes == theme)
        if len(rows) >= _FEWEST_TEXTS:
            scores = _sum(weights[rows]) ** 2 / everywhere  # frequent here, and rare elsewhere
            best = np.argsort(-scores, kind="stable")[:_MOST_WORDS]
            fullness = np.sqrt(np.minimum(weights[rows].getnnz(axis=1), _ENOUGH_NOUNS))
            rows = rows[np.argsort(-likeness[rows, theme] * fullness, kind="stable")]
            found.append(Cluster([nouns[at] for at in best if scores[at]], rows.tolist()))
    return found if len(found) > 1 else []


def _common_nouns(texts: Sequence[set[str]]) -> list[str]:
    """Return the nouns that are neither rare nor in most texts. Other words say how, not what."""
    uses = tally(texts)
    words = [word for word, count in uses.items() if _FEWEST_USES <= count <= len(texts) / 2]
    nouns = [w for w in words if w[0] != "[" and part_of_speech(w).startswith(_NOUN_TAGS)]
    return sorted(nouns, key=lambda word: (-uses[word], word))[:_MOST_NOUNS]


def _centers(weights: Any, components: int, seed: int) -> np.ndarray:
    """Return [components, nouns] sums over the texts in which each component is the largest."""
    from sklearn.decomposition import NMF
    from sklearn.exceptions import ConvergenceWarning

    loss = {"solver": "mu", "beta_loss": "kullback-leibler", "tol": 1e-3}
    model = NMF(components, init="nndsvda", random_state=seed % 2**32, **loss)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        homes = (model.fit_transform(weights) * model.components_.sum(axis=1)).argmax(axis=1)
    return np.array([_sum(weights[homes == component]) for component in range(components)])


def _sum(weights: Any) -> np.ndarray:
    return np.asarray(weights.sum(axis=0)).ravel()
