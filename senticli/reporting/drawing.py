"""Which posts go on a sheet: random ones to check a model, or doubtful ones to teach it."""

from collections.abc import Sequence

import numpy as np

from senticli.errors import SenticliError
from senticli.model.folder import shipped
from senticli.posts import ATTRIBUTES
from senticli.reporting.batch import Lowest, Post
from senticli.reporting.census import Census
from senticli.reporting.duplicates import Seen, keys_of
from senticli.text.cleaning import clean

MOST_RANDOM, MOST_UNCERTAIN = 100_000, 5_000

_CANDIDATES = 5  # for each post on an uncertain sheet, to replace those that are alike
_ALIKE = 0.6  # cosine similarity


def draw_random(census: Census, count: int, seed: int) -> list[Post]:
    """In random order, so that the first rows alone are a random sample too."""
    random, drawn = _generator(census, seed), Lowest(count)
    for batch in census.batches(_attributes(census)):
        drawn.offer(batch, random.random(len(batch)))
    return drawn.posts()


def draw_uncertain(census: Census, count: int, seed: int, targets: Sequence[str]) -> list[Post]:
    """A post's chance grows with the model's doubt.

    Taking only the most doubtful posts trained far worse models than a random sheet did, when the
    doubts were those of a model for another task. So a shipped model's count for less.
    """
    power = 1 if any(model.place in shipped() for model in census.labeled.models) else 2
    random, drawn, seen = _generator(census, seed), Lowest(_CANDIDATES * count), Seen()
    for batch in census.batches(_attributes(census)):
        doubt = 1.001 - np.mean([batch.confidence[target] for target in targets], axis=0)
        turns = random.exponential(size=len(batch)) / doubt**power
        # Ten thousand copies of one doubtful text must not crowd out all others.
        drawn.offer(batch, np.where(seen.add(keys_of(batch.posts.texts)), turns, np.inf))
    posts = drawn.posts()
    if not posts:
        raise SenticliError("--uncertain needs the columns of confidences that `label` writes.")
    return [posts[row] for row in _varied([post.text for post in posts], count)]


def _generator(census: Census, seed: int) -> np.random.Generator:
    # Another model gets another draw: it may have been trained on the one before.
    models = keys_of(model.fingerprint for model in census.labeled.models)
    return np.random.default_rng([seed, *models.tolist()])


def _attributes(census: Census) -> list[str]:
    return [*ATTRIBUTES, *(name for model in census.labeled.models for name in model.attributes)]


def _varied(texts: Sequence[str], count: int) -> list[int]:
    """The first rows that are unlike every earlier pick; when none is left, the least alike."""
    from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

    hasher = HashingVectorizer(analyzer="char", ngram_range=(1, 2), alternate_sign=False, norm=None)
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(hasher.transform(clean(texts)))
    by_gram = vectors.T.tocsr()
    likeness = np.full(len(texts), _ALIKE)
    picked = []
    for _ in range(min(count, len(texts))):
        row = int(likeness.argmin())
        picked.append(row)
        likeness = np.maximum(likeness, (vectors[row] @ by_gram).toarray()[0])
        likeness[row] = np.inf
    return picked
