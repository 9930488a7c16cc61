"""Which method trains the vectors where the user names none."""

from typing import Any

from senticli.packages import is_installed
from senticli.vectors.files import Sentences, Vectors
from senticli.vectors.glove import train_glove
from senticli.vectors.word2vec import train_word2vec

#: The note for a run in which GloVe took the place of word2vec.
GLOVE_INSTEAD = "Vectors are trained with GloVe in place of word2vec, as gensim isn't installed."


def default_method() -> str:
    """Return "word2vec", or "glove" where gensim isn't installed."""
    return "word2vec" if is_installed("gensim") else "glove"


def attribute_vectors(
    rows: Sentences, *, width: int = 16, min_count: int = 2, seed: int = 0, workers: int = 1
) -> Vectors:
    """Train the paper's matrix Q: the default method with a small window on attribute tokens."""
    options: dict[str, Any] = {"width": width, "window": 2, "min_count": min_count, "seed": seed}
    if default_method() == "glove":
        return train_glove(rows, **options)
    # Subsampling would throw away most of a vocabulary in which every token is frequent.
    return train_word2vec(rows, **options, workers=workers, subsample=False)
