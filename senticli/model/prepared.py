"""Posts as encoders get them. Training and labeling both come through here."""

from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from senticli.attributes import attribute_tokens
from senticli.model.encoder import Ragged
from senticli.posts import Posts
from senticli.registry import registry, resolve
from senticli.text import END, MAX_CHARACTERS, Cleaned, Cut, clean_block, space_words


@dataclass
class Preparation:
    """How a model prepares posts. It is saved with the model."""

    attributes: tuple[str, ...] = ()
    chinese: bool = True
    max_characters: int = MAX_CHARACTERS
    segmenter: str = "rjieba"
    segmenter_settings: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def cut(self) -> Cut:
        """The segmenter, which is built on first use."""
        spec = registry().segmenter(self.segmenter)
        return resolve(spec.build)({**spec.settings, **self.segmenter_settings})

    def __call__(self, posts: Posts) -> Prepared:
        attributes = {name: posts.attribute(name) for name in self.attributes}
        return Prepared(
            self, clean_block(posts.texts, self.max_characters), attributes, posts.texts
        )


@dataclass
class Prepared:
    """Cleaned posts in every form that an encoder may want.

    Each form is made on first use: a model that reads no words loads no segmenter.
    """

    preparation: Preparation
    cleaned: Cleaned
    attributes: dict[str, list[Any]]  # typed values of exactly the model's attributes
    originals: list[str]  # the texts before cleaning

    def __len__(self) -> int:
        return len(self.cleaned.ends)

    @property
    def texts(self) -> list[str]:
        """The cleaned texts."""
        return self.cleaned.texts

    @cached_property
    def codes(self) -> Ragged:
        """Each post's characters, as uint32 code points."""
        return Ragged(self.cleaned.codes[self.cleaned.codes != 0], self.cleaned.lengths)

    @cached_property
    def spaced(self) -> str:
        """The words of all posts between spaces, with END after each post. The fastest form."""
        return space_words(self.cleaned.joined, self.preparation.cut, self.preparation.chinese)

    @cached_property
    def word_stream(self) -> list[str]:
        """The same words as a list."""
        return self.spaced.split()

    @cached_property
    def words(self) -> list[list[str]]:
        """The words of each post."""
        return [post.split() for post in self.spaced.split(END)[:-1]]

    @cached_property
    def tokens(self) -> dict[str, list[str]]:
        """For each attribute, a token per post, such as "gender=female"."""
        return {name: attribute_tokens(name, values) for name, values in self.attributes.items()}

    @cached_property
    def skipped(self) -> np.ndarray:
        """For each post, an index into SKIP_REASONS."""
        return self.cleaned.unreadable(self.preparation.chinese)

    def only(self, kept: np.ndarray) -> Prepared:
        """Return the posts that are marked in `kept`, without cleaning them again."""
        sizes, marks = self.cleaned.lengths + 1, kept.tolist()  # each post has its END
        cleaned = Cleaned(self.cleaned.codes[np.repeat(kept, sizes)], np.cumsum(sizes[kept]) - 1)
        attributes = {name: list(compress(cells, marks)) for name, cells in self.attributes.items()}
        return Prepared(
            self.preparation, cleaned, attributes, list(compress(self.originals, marks))
        )

    def hiding(self, hidden: np.ndarray) -> Prepared:
        """Return these posts without the values marked in `hidden`, [attributes, posts]."""
        result = copy(self)
        vars(result).pop("tokens", None)
        result.attributes = {
            name: [None if hide else value for value, hide in zip(values, row, strict=True)]
            for (name, values), row in zip(self.attributes.items(), hidden.tolist(), strict=True)
        }
        return result
