"""Prepared posts -> batches of a network's inputs, and batches of logits -> probabilities."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from senticli.model.encoder import Arrays, Encoder, Ragged
from senticli.model.manifest import Manifest
from senticli.model.prepared import Prepared
from senticli.registry import registry, resolve

Batch = dict[str, np.ndarray]
Run = Callable[[Batch], np.ndarray]

_MOST_POSTS = 256
_MOST_STEPS = 4096  # posts times their length: what stays in the processor's cache
_SPREAD = 1.12  # the longest post of a batch over its shortest: padding is wasted work


def build_encoders(manifest: Manifest) -> dict[str, Encoder]:
    return {
        name: resolve(registry().extractor(name).encoder)(branch.settings, branch.state)
        for name, branch in manifest.branches.items()
    }


def encode(encoders: dict[str, Encoder], posts: Prepared) -> Arrays:
    """All branches' arrays, named "branch:argument"."""
    return {
        f"{name}:{argument}": array
        for name, encoder in encoders.items()
        for argument, array in encoder.encode(posts).items()
    }


def batch_of(arrays: Arrays, rows: np.ndarray) -> Batch:
    return {name: array[rows] for name, array in arrays.items()}


def lengths_of(arrays: Arrays) -> np.ndarray:
    """What batches are sorted by: the first branch's sequences, which cost the most."""
    sequences = (array.lengths for array in arrays.values() if isinstance(array, Ragged))
    return next(sequences, np.ones(len(next(iter(arrays.values()))), np.int64))


def _similar_lengths(lengths: np.ndarray, rows: np.ndarray, scale: int) -> Iterator[np.ndarray]:
    rows = rows[np.argsort(lengths[rows], kind="stable")]
    bands = np.log(lengths[rows] + 1.0) // np.log(_SPREAD)
    edges = np.flatnonzero(np.diff(bands, prepend=-1, append=-1)).tolist()
    for start, end in pairwise(edges):
        size = scale * min(_MOST_POSTS, _MOST_STEPS // (lengths[rows[end - 1]] + 1) + 1)
        for first in range(start, end, size):
            yield rows[first : min(first + size, end)]


def logits_of(run: Run, arrays: Arrays, rows: np.ndarray, outputs: int, device: str) -> np.ndarray:
    """[posts, outputs], filled for `rows`."""
    lengths = lengths_of(arrays)
    logits = np.zeros((len(lengths), outputs), np.float32)
    for batch in _similar_lengths(lengths, rows, scale=1 if device == "cpu" else 16):
        logits[batch] = run(batch_of(arrays, batch))
    return logits


def spans(targets: dict[str, list[str]]) -> dict[str, slice]:
    """Where each target's classes are among the logits."""
    edges = np.cumsum([0, *map(len, targets.values())]).tolist()
    return {target: slice(*edge) for target, edge in zip(targets, pairwise(edges), strict=True)}


def count_outputs(targets: dict[str, list[str]]) -> int:
    return sum(map(len, targets.values()))


def probabilities_of(logits: np.ndarray, manifest: Manifest) -> dict[str, np.ndarray]:
    """The paper's equation 11, at each target's temperature."""
    result = {}
    for target, span in spans(manifest.targets).items():
        scaled = np.ascontiguousarray(logits[:, span].T) / manifest.temperatures[target]
        powers = np.exp(scaled - scaled.max(axis=0))  # numpy reduces long rows fastest
        result[target] = (powers / powers.sum(axis=0)).T
    return result
