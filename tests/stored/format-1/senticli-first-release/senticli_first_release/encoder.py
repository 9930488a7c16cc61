"""Posts -> numpy arrays. `senticli label` runs this without torch."""

from collections import Counter

import numpy as np

from senticli.model.encoder import Encoder, Ragged
from senticli.text.vocabulary import Vocabulary


class Words(Encoder):
    def __init__(self, settings, state):
        super().__init__(settings, state)
        self.words = Vocabulary(state.setdefault("words", []))  # `state` is saved with the model

    def fit(self, posts):
        self.words.add_frequent(Counter(w for post in posts.words for w in post), min_count=2)

    def encode(self, posts):
        ids = self.words.ids([word for post in posts.words for word in post])
        return {"words": Ragged(ids, np.array([len(post) for post in posts.words]))}
