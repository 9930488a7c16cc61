"""The teachers beside the supplied BERT: TF-IDF, and a larger student of BERT's."""

from pathlib import Path

import numpy as np
from labels import EMOTIONS, SENTIMENTS
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import senticli
from senticli.posts import Posts

_TARGETS = {"emotion": EMOTIONS, "sentiment": SENTIMENTS}
_BLOCK = 50_000


class Tfidf:
    """Weaker than a network, but wrong on other posts, so that their mean beats both."""

    def __init__(self, rows: list[dict]) -> None:
        self._features = TfidfVectorizer(
            analyzer="char", ngram_range=(1, 3), min_df=3, sublinear_tf=True, dtype=np.float32
        )
        matrix = self._features.fit_transform([row["text"] for row in rows])
        self._models = []
        for target, classes in _TARGETS.items():
            labeled = [place for place, row in enumerate(rows) if row.get(target)]
            truth = [classes.index(rows[place][target]) for place in labeled]
            self._models.append(LogisticRegression(C=6, max_iter=200).fit(matrix[labeled], truth))

    def __call__(self, texts: list[str]) -> np.ndarray:
        blocks = (
            self._features.transform(texts[i : i + _BLOCK]) for i in range(0, len(texts), _BLOCK)
        )
        return np.vstack(
            [np.hstack([m.predict_proba(block) for m in self._models]) for block in blocks]
        )


def judged(model: Path, texts: list[str]) -> np.ndarray:
    result = senticli.load(model).judge(Posts(texts))
    return np.hstack(
        [
            result.probabilities[target][:, list(map(result.targets[target].index, classes))]
            for target, classes in _TARGETS.items()
        ]
    )
