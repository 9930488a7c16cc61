"""Prepared posts -> batches of a network's inputs, and batches of logits -> probabilities."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from senticli.model.encoder import Arrays, Encoder, Ragged
from senticli.model.manifest import Manifest
from senticli.model.prepared import Prepared
from senticli.registry import registry, resolve

Batch = dict[str, np.ndarray]
Forward = Callable[[Batch], np.ndarray]

_MOST_POSTS = 512
_MOST_STEPS = 8192  # posts times their length: what stays in the processor's cache
_MOST_QUANTIZED_STEPS = 256  # the same, for a network many times as wide
_SPREAD = 1.12  # the longest post of a batch over its shortest: padding is wasted work


def build_encoders(manifest: Manifest) -> dict[str, Encoder]:
    """Build each branch's encoder from its settings and state."""
    return {
        name: resolve(registry().extractor(name).encoder)(branch.settings, branch.state)
        for name, branch in manifest.branches.items()
    }


def encode(encoders: dict[str, Encoder], posts: Prepared) -> Arrays:
    """Return all branches' arrays, named "branch:argument"."""
    return {
        f"{name}:{argument}": array
        for name, encoder in encoders.items()
        for argument, array in encoder.encode(posts).items()
    }


def batch_of(arrays: Arrays, rows: np.ndarray) -> Batch:
    """Return some rows of all arrays, with sequences padded to the longest."""
    return {name: array[rows] for name, array in arrays.items()}


def lengths_of(arrays: Arrays) -> np.ndarray:
    """Return the lengths that batches are sorted by: the first branch's, which cost most."""
    sequences = (array.lengths for array in arrays.values() if isinstance(array, Ragged))
    return next(sequences, np.ones(len(next(iter(arrays.values()))), np.int64))


def similar_lengths(lengths: np.ndarray, rows: np.ndarray, device: str) -> Iterator[np.ndarray]:
    """Yield `rows` in batches whose posts need little padding."""
    scale = 1 if device == "cpu" else 16
    bands = np.log(lengths + 1.0) // np.log(_SPREAD)
    for band in _groups(rows, lengths, bands):
        size = scale * min(_MOST_POSTS, _MOST_STEPS // (lengths[band[-1]] + 1) + 1)
        yield from (band[first : first + size] for first in range(0, len(band), size))


def equal_lengths(lengths: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Yield `rows` in batches without any padding.

    Padding changes the last bit of a sum, and rounding to integers magnifies that at every layer.
    """
    for group in _groups(rows, lengths, lengths):
        size = _MOST_QUANTIZED_STEPS // (lengths[group[0]] + 1) + 1
        yield from (group[first : first + size] for first in range(0, len(group), size))


def _groups(rows: np.ndarray, lengths: np.ndarray, keys: np.ndarray) -> Iterator[np.ndarray]:
    """Sort rows by length, and yield each run of them that has one key."""
    rows = rows[np.argsort(lengths[rows], kind="stable")]
    edges = np.flatnonzero(np.diff(keys[rows], prepend=-1, append=-1)).tolist()
    return (rows[start:end] for start, end in pairwise(edges))


def logits_of(
    run: Forward, arrays: Arrays, batches: Iterable[np.ndarray], outputs: int, threads: int = 1
) -> np.ndarray:
    """Return [posts, outputs] logits, which are filled for the rows of `batches`."""
    logits = np.zeros((len(lengths_of(arrays)), outputs), np.float32)

    def fill(rows: np.ndarray) -> None:
        logits[rows] = run(batch_of(arrays, rows))

    if threads == 1:
        for rows in batches:
            fill(rows)
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(fill, batches))
    return logits


def spans(targets: dict[str, list[str]]) -> dict[str, slice]:
    """Return where each target's classes are among the logits."""
    edges = np.cumsum([0, *map(len, targets.values())]).tolist()
    return {target: slice(*edge) for target, edge in zip(targets, pairwise(edges), strict=True)}


def count_outputs(targets: dict[str, list[str]]) -> int:
    """Count the classes of all targets."""
    return sum(map(len, targets.values()))


def probabilities_of(logits: np.ndarray, manifest: Manifest) -> dict[str, np.ndarray]:
    """Return each target's softmax at its temperature: the paper's equation 11."""
    result = {}
    for target, span in spans(manifest.targets).items():
        scaled = np.ascontiguousarray(logits[:, span].T) / manifest.temperatures[target]
        powers = np.exp(scaled - scaled.max(axis=0))  # numpy reduces long rows fastest
        result[target] = (powers / powers.sum(axis=0)).T
    return result
