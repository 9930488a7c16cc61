"""The encoders with a vocabulary: of words, of characters and of attribute tokens."""

from collections import Counter
from typing import Any

import numpy as np

from senticli.plugin import (
    PADDING,
    UNKNOWN,
    Arrays,
    Encoder,
    Prepared,
    Ragged,
    Settings,
    Vocabulary,
    missing_token,
)

_FIRST_HAN = "\u3400"


def _parts(word: str) -> str | list[str]:
    """Split a Chinese word into characters, which carry meaning. Keep any other word whole."""
    word = word.strip("[]") or word
    return word if word[0] >= _FIRST_HAN else [word]


class WordEncoder(Encoder):
    """`words`: [posts, steps]. A word that the vocabulary lacks is read as its characters."""

    def __init__(self, settings: Settings, state: dict[str, Any]) -> None:
        super().__init__(settings, state)
        self.words = Vocabulary(state.setdefault("words", []))

    def fit(self, posts: Prepared) -> None:
        """Add the frequent words to the vocabulary, and the frequent characters of the others."""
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
        """Return each post's word ids."""
        return {"words": self.word_ids(posts)}

    def word_ids(self, posts: Prepared) -> Ragged:
        """Look up each word, or else its characters."""
        ids, unknown = self.words.spaced_ids(posts.spaced)
        if unknown:
            spelled = list(map(_parts, unknown))
            repeats = np.ones(len(ids), np.int64)
            repeats[ids == UNKNOWN] = list(map(len, spelled))
            ids = np.repeat(ids, repeats)
            ids[ids == UNKNOWN] = self.words.ids([part for parts in spelled for part in parts])
        ends = np.flatnonzero(ids == PADDING)
        return Ragged(ids[ids != PADDING], np.diff(ends, prepend=-1) - 1)


class AttributeEncoder(Encoder):
    """`attributes`: [posts, attributes]. A rare or unseen value is read as a missing one."""

    def __init__(self, settings: Settings, state: dict[str, Any]) -> None:
        super().__init__(settings, state)
        self.tokens = Vocabulary(state.setdefault("tokens", []))

    @property
    def count(self) -> int:
        """The number of attributes."""
        return len(self.state["missing"])

    def fit(self, posts: Prepared) -> None:
        """Add the frequent tokens, and each attribute's missing token, to the vocabulary."""
        self.state["missing"] = list(map(missing_token, posts.attributes))
        self.tokens.add(self.state["missing"])
        for tokens in posts.tokens.values():
            self.tokens.add_frequent(Counter(tokens), self.settings["min_token_count"])

    def encode(self, posts: Prepared) -> Arrays:
        """Return a token id for each post and attribute."""
        ids = np.stack([self.tokens.ids(tokens) for tokens in posts.tokens.values()], axis=1)
        return {"attributes": np.where(ids > UNKNOWN, ids, self.tokens.ids(self.state["missing"]))}


class CharacterEncoder(Encoder):
    """`characters`: [posts, steps]."""

    def __init__(self, settings: Settings, state: dict[str, Any]) -> None:
        super().__init__(settings, state)
        self.alphabet = Vocabulary(state.setdefault("alphabet", []))

    def fit(self, posts: Prepared) -> None:
        """Add the frequent characters to the alphabet."""
        self.alphabet.add_frequent(Counter("".join(posts.texts)), self.settings["min_count"])

    def encode(self, posts: Prepared) -> Arrays:
        """Return each post's character ids."""
        lengths = np.fromiter(map(len, posts.texts), np.int64, len(posts))
        return {"characters": Ragged(self.alphabet.ids("".join(posts.texts)), lengths)}


class SerialEncoder(WordEncoder, AttributeEncoder):
    """Both `words` and `attributes`."""

    def fit(self, posts: Prepared) -> None:
        """Learn both vocabularies."""
        WordEncoder.fit(self, posts)
        AttributeEncoder.fit(self, posts)

    def encode(self, posts: Prepared) -> Arrays:
        """Return the word ids and the attribute ids."""
        return WordEncoder.encode(self, posts) | AttributeEncoder.encode(self, posts)
