"""Which posts go on a sheet."""

import numpy as np

from senticli.posts import ATTRIBUTES
from senticli.reporting.batch import Lowest, Post
from senticli.reporting.census import Census
from senticli.reporting.duplicates import keys_of

MOST_DRAWN = 100_000


def draw_random(census: Census, count: int, seed: int) -> list[Post]:
    """In random order, so that the first rows alone are a random sample too."""
    models = census.labeled.models
    # Another model gets another draw: it may have been trained on the one before.
    fingerprints = keys_of(model.fingerprint for model in models).tolist()
    random, drawn = np.random.default_rng([seed, *fingerprints]), Lowest(count)
    attributes = [*ATTRIBUTES, *(name for model in models for name in model.attributes)]
    for batch in census.batches(attributes):
        drawn.offer(batch, random.random(len(batch)))
    return drawn.posts()
