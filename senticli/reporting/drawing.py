"""Which posts go on a sheet: random ones to check a model, or doubtful ones to teach it."""

from collections.abc import Sequence

import numpy as np

from senticli.errors import SenticliError
from senticli.posts import ATTRIBUTES
from senticli.reporting.batch import Lowest, Post
from senticli.reporting.census import Census
from senticli.reporting.duplicates import Seen, keys_of
from senticli.text.cleaning import clean

MOST_RANDOM, MOST_UNCERTAIN = 100_000, 5_000

_CANDIDATES = 10  # doubtful posts that are looked at for each one picked


def draw_random(census: Census, count: int, seed: int) -> list[Post]:
    """In random order, so that the first rows alone are a random sample too."""
    # Another model gets another draw: it may have been trained on the one before.
    models = keys_of(model.fingerprint for model in census.labeled.models)
    random, drawn = np.random.default_rng([seed, *models.tolist()]), Lowest(count)
    for batch in census.batches(_attributes(census)):
        drawn.offer(batch, random.random(len(batch)))
    return drawn.posts()


def draw_uncertain(census: Census, count: int, targets: Sequence[str]) -> list[Post]:
    doubtful, seen = Lowest(_CANDIDATES * count), Seen()
    for batch in census.batches(_attributes(census)):
        confidence = np.mean([batch.confidence[target] for target in targets], axis=0)
        # Or ten thousand copies of one doubtful text would crowd out all others.
        doubtful.offer(batch, np.where(seen.add(keys_of(batch.posts.texts)), confidence, np.inf))
    posts = doubtful.posts()
    if not posts:
        raise SenticliError("--uncertain needs the columns of confidences that `label` writes.")
    confidence = np.array([np.mean([post.confidence[name] for name in targets]) for post in posts])
    return [posts[row] for row in _varied([post.text for post in posts], confidence, count)]


def _attributes(census: Census) -> list[str]:
    return [*ATTRIBUTES, *(name for model in census.labeled.models for name in model.attributes)]


def _varied(texts: Sequence[str], confidence: np.ndarray, count: int) -> list[int]:
    """Rows in the order of their worth: doubt, times distance from the nearest earlier pick."""
    from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

    hasher = HashingVectorizer(analyzer="char", ngram_range=(1, 2), alternate_sign=False, norm=None)
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(hasher.transform(clean(texts)))
    by_gram = vectors.T.tocsr()
    doubt, distance = 1.001 - confidence, np.ones(len(texts))
    picked: list[int] = []
    while len(picked) < count and distance.any():
        row = int((doubt * distance).argmax())
        picked.append(row)
        distance = np.minimum(distance, 1 - (vectors[row] @ by_gram).toarray()[0])
        distance[row] = distance[distance < 1e-6] = 0
    return picked
