"""The torch-free half of an extractor: prepared posts -> numpy arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from senticli.hookspecs import Settings

if TYPE_CHECKING:
    from senticli.model.prepared import Prepared


@dataclass
class Ragged:
    """A sequence of ids per post, laid end to end.

    The network gets it as [batch, longest], padded at the end with 0, which no real id may be.
    It is at least one step long, also when every post of the batch is empty.
    """

    values: np.ndarray  # [sum of lengths, ...]
    lengths: np.ndarray  # [posts]

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def _with_padding(self) -> np.ndarray:
        padding = np.zeros((1, *self.values.shape[1:]), self.values.dtype)
        return np.concatenate([self.values, padding])

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        lengths = self.lengths[rows]
        steps = np.arange(max(lengths.max(initial=0), 1))
        places = self._starts[rows, None] + steps
        places[steps >= lengths[:, None]] = len(self.values)
        return self._with_padding.take(places, axis=0)


Arrays = dict[str, np.ndarray | Ragged]


class Encoder:
    """Turns posts into arrays with one row each, named like the network's `forward` arguments.

    All that `fit` learns goes into `state` as plain JSON data, which is saved with the model and
    handed back at load. Models get shared: keep no post and no word seen only once in it.
    """

    def __init__(self, settings: Settings, state: dict[str, Any]) -> None:
        self.settings = settings
        self.state = state

    def fit(self, posts: "Prepared") -> None:
        """Learn from training posts. `train --from` calls it again: add ids, never change one."""

    def encode(self, posts: "Prepared") -> Arrays:
        """Return named arrays with a row for each post."""
        raise NotImplementedError
