"""The encoder of the `charcnn` extractor."""

from collections import Counter
from typing import Any

import numpy as np

from senticli.hookspecs import Settings
from senticli.model.encoder import Arrays, Encoder, Ragged
from senticli.model.prepared import Prepared
from senticli.text.vocabulary import Vocabulary


class CharacterEncoder(Encoder):
    """`characters`: [posts, steps]."""

    def __init__(self, settings: Settings, state: dict[str, Any]) -> None:
        super().__init__(settings, state)
        self.alphabet = Vocabulary(state.setdefault("alphabet", []))

    def fit(self, posts: Prepared) -> None:
        self.alphabet.add_frequent(Counter("".join(posts.texts)), self.settings["min_count"])

    def encode(self, posts: Prepared) -> Arrays:
        lengths = np.fromiter(map(len, posts.texts), np.int64, len(posts))
        return {"characters": Ragged(self.alphabet.ids("".join(posts.texts)), lengths)}
