"""The torch-free half of an extractor: prepared posts -> numpy arrays."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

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
    def _windows(self) -> np.ndarray:
        """A view of the steps that start at each place: [places, longest, ...]."""
        longest = max(self.lengths.max(initial=0), 1)
        padding = np.zeros((longest, *self.values.shape[1:]), self.values.dtype)
        windows = sliding_window_view(np.concatenate([self.values, padding]), longest, axis=0)
        return np.moveaxis(windows, -1, 1)

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        lengths = self.lengths[rows]
        longest = max(lengths.max(initial=0), 1)
        batch = np.ascontiguousarray(self._windows[self._starts[rows], :longest])
        width = prod(self.values.shape[1:])
        values = batch.reshape(len(rows), longest * width)
        values[np.arange(longest * width) >= width * lengths[:, None]] = 0  # the next post's
        return batch


Arrays = dict[str, np.ndarray | Ragged]


class Encoder:
    """Turns posts into arrays with one row each, named like the network's `forward` arguments.

    All that `fit` learns goes into `state` as plain JSON data, which is saved with the model and
    handed back at load. Models get shared: keep no post and no word seen only once in it.
    """

    def __init__(self, settings: Settings, state: dict[str, Any]) -> None:
        self.settings = settings
        self.state = state

    def fit(self, posts: Prepared) -> None:
        """Learn from training posts. `train --from` calls it again: add ids, never change one."""

    def encode(self, posts: Prepared) -> Arrays:
        """Return named arrays with a row for each post."""
        raise NotImplementedError
