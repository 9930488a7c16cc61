"""A network's branches as features of a linear model, and that model's weights in the network.

A bag is a branch that sums a row of `bag_weights` for each of a post's ids, over the root of
their number. Its features are the ids. Any other branch is frozen, and gives its vector.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from senticli.hookspecs import TABLES
from senticli.model import Arrays, Ragged, inputs
from senticli.model.network import Network
from senticli.registry import registry, resolve
from senticli.text import UNKNOWN
from senticli.training.ridge import Block

# How much each kind of feature counts. Tuned on stance-ready-meals, waimai and maoyan-film.
_NGRAMS_OR_TOKENS = 0.8
_WORDS = 0.3
_WORD_VECTORS = 0.15
_FROZEN_BRANCH = 0.2

_BAG_WEIGHTS = "branches.{}.bag_weights.weight"
_COMMON_WORDS = 20_000  # a vocabulary's first, whose mean vector says nothing of a post


def is_bag(extractor: str) -> bool:
    """Return whether an extractor's network is a bag."""
    return getattr(resolve(registry().extractor(extractor).network), "is_bag", False)


def blocks_of(network: Network, arrays: Arrays) -> list[Block]:
    """Return the features of encoded posts."""
    blocks: list[Block] = []
    for name in network.branches:
        if not is_bag(name):
            blocks.append(_centered(name, _vectors(network, name, arrays), _FROZEN_BRANCH))
            continue
        bag = _bag(arrays[f"{name}:ids"], len(network.get_parameter(_BAG_WEIGHTS.format(name))))
        source = registry().extractor(name).inherits  # a branch with the same words
        blocks.append(Block(name, bag, _WORDS if source else _NGRAMS_OR_TOKENS))
        if source and source in network.branches:
            # Word vectors pass what a word has learned on to similar words that no post showed.
            table = network.get_parameter(f"branches.{source}.{TABLES['words']}.weight")
            vectors = table.detach().cpu().numpy()
            basis = normalize(vectors - vectors[:_COMMON_WORDS].mean(axis=0))
            basis[: UNKNOWN + 1] = 0
            blocks.append(replace(_centered(name, bag @ basis, _WORD_VECTORS), basis=basis))
    return blocks


def with_bags(blocks: list[Block], arrays: Arrays) -> list[Block]:
    """Return the blocks, with other ids for those bags that `arrays` has."""
    return [
        replace(block, features=_bag(arrays[key], block.features.shape[1]))
        if (key := f"{block.branch}:ids") in arrays
        else block
        for block in blocks
    ]


def install(
    network: Network, blocks: list[Block], weights: list[np.ndarray], bias: np.ndarray
) -> None:
    """Make a network with the `concat` classifier compute this linear model of its blocks."""
    state: dict[str, Any] = {"classifier.output_bias": bias}
    for block, matrix in zip(blocks, weights, strict=True):
        output = f"classifier.output.{block.branch}.weight"
        if block.mean is not None:
            state["classifier.output_bias"] = state["classifier.output_bias"] - block.mean @ matrix
        if is_bag(block.branch):
            table = _BAG_WEIGHTS.format(block.branch)
            rows = matrix if block.basis is None else block.basis @ matrix
            state[table], state[output] = state.get(table, 0) + rows, np.eye(len(bias))
        else:
            state[output] = matrix.T
    for name, array in state.items():
        network.get_parameter(name).data.copy_(torch.from_numpy(array))


def _bag(ids: Ragged | np.ndarray, size: int) -> csr_array:
    """Return [posts, size] features from each post's distinct ids."""
    if not isinstance(ids, Ragged):
        ids = Ragged(ids.ravel(), np.full(len(ids), ids.shape[1]))
    values = np.repeat(np.maximum(ids.lengths, 1) ** -0.5, ids.lengths).astype(np.float32)
    return csr_array((values, ids.values, np.r_[0, np.cumsum(ids.lengths)]), (len(ids), size))


def _vectors(network: Network, name: str, arrays: Arrays) -> np.ndarray:
    """Return a branch's vector for each post."""
    branch: Any = network.branches[name].eval()
    prefix = f"{name}:"
    own = {key.removeprefix(prefix): ids for key, ids in arrays.items() if key.startswith(prefix)}

    def run(batch: inputs.Batch) -> np.ndarray:
        tensors = {key: torch.from_numpy(ids).to(network.device) for key, ids in batch.items()}
        with torch.no_grad():
            return branch(**tensors).cpu().numpy()

    lengths = inputs.lengths_of(own)
    batches = inputs.similar_lengths(lengths, np.arange(len(lengths)), network.device.type)
    return inputs.logits_of(run, own, batches, branch.width)


def _centered(branch: str, features: np.ndarray, strength: float) -> Block:
    mean = features.mean(axis=0)
    return Block(branch, features - mean, strength, mean)
