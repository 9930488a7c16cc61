"""The encoders that several extractors share: word ids and attribute ids."""

from collections import Counter
from typing import Any

import numpy as np

from senticli.attributes.tokens import missing
from senticli.hookspecs import Settings
from senticli.model.encoder import Arrays, Encoder, Ragged
from senticli.model.prepared import Prepared
from senticli.text.vocabulary import PADDING, UNKNOWN, Vocabulary

_FIRST_HAN = "\u3400"


def _parts(word: str) -> str | list[str]:
    """A Chinese word's characters say much about it; an English word's letters don't."""
    word = word.strip("[]") or word
    return word if word[0] >= _FIRST_HAN else [word]


class WordEncoder(Encoder):
    """`words`: [posts, steps]. A word that the vocabulary lacks is read as its characters."""

    def __init__(self, settings: Settings, state: dict[str, Any]) -> None:
        super().__init__(settings, state)
        self.words = Vocabulary(state.setdefault("words", []))

    def fit(self, posts: Prepared) -> None:
        counts = Counter(posts.word_stream)
        least, limit = self.settings["min_count"], self.settings["max_words"]
        self.words.add_frequent(counts, least, limit)
        characters: Counter[str] = Counter()
        for word, count in counts.items():
            if word not in self.words:
                for part in _parts(word):
                    characters[part] += count
        self.words.add_frequent(
            Counter({c: n for c, n in characters.items() if len(c) == 1}), least
        )

    def encode(self, posts: Prepared) -> Arrays:
        stream = posts.word_stream
        ids = self.words.ids(stream)
        unknown = np.flatnonzero(ids == UNKNOWN)
        if len(unknown):
            spelled = [_parts(stream[place]) for place in unknown.tolist()]
            repeats = np.ones(len(ids), np.int64)
            repeats[unknown] = list(map(len, spelled))
            ids = np.repeat(ids, repeats)
            ids[ids == UNKNOWN] = self.words.ids([part for parts in spelled for part in parts])
        ends = np.flatnonzero(ids == PADDING)
        return {"words": Ragged(ids[ids != PADDING], np.diff(ends, prepend=-1) - 1)}


class AttributeEncoder(Encoder):
    """`attributes`: [posts, attributes]. A rare or unseen value is read as a missing one."""

    def __init__(self, settings: Settings, state: dict[str, Any]) -> None:
        super().__init__(settings, state)
        self.tokens = Vocabulary(state.setdefault("tokens", []))

    @property
    def count(self) -> int:
        return len(self.state["missing"])

    def fit(self, posts: Prepared) -> None:
        self.state["missing"] = list(map(missing, posts.attributes))
        self.tokens.add(self.state["missing"])
        for tokens in posts.tokens.values():
            self.tokens.add_frequent(Counter(tokens), self.settings["min_token_count"])

    def encode(self, posts: Prepared) -> Arrays:
        ids = np.stack([self.tokens.ids(tokens) for tokens in posts.tokens.values()], axis=1)
        return {"attributes": np.where(ids > UNKNOWN, ids, self.tokens.ids(self.state["missing"]))}
