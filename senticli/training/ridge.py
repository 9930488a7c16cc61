"""Ridge regression on blocks of features, some sparse and some dense."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import logit

from senticli.text import UNKNOWN

_PENALTY = 2.0  # for blocks whose `strength`s add up to a little over 1
_EVIDENCE = 0.3  # how much of an id's scale is its naive Bayes log-odds ratio
_TOLERANCE = 1e-3


@dataclass
class Block:
    """Features of one kind. Several blocks may give weights to the same branch."""

    branch: str
    features: np.ndarray | csr_array  # [posts, columns]
    strength: float  # the mean squared length to which its rows are scaled
    mean: np.ndarray | None = None  # what was subtracted from dense features
    basis: np.ndarray | None = None  # [ids, columns], if they are a bag times this matrix

    def variances(self, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return how freely each weight may grow, [columns, classes], by these rows alone."""
        features = self.features[rows]
        variances = np.ones((features.shape[1], labels.shape[1]), np.float32)
        if isinstance(features, csr_array):
            variances[:] = _bag_scales(features, labels[rows]) ** 2
        energy = ((features * features) @ variances).mean(axis=0)
        return variances * self.strength / np.maximum(energy, 1e-9)


def _bag_scales(bag: csr_array, labels: np.ndarray) -> np.ndarray:
    """Return a scale for each id and class: larger for a rare id, and for one that tells a class.

    An id is left out unless two posts have it, so that a fold model is as blind to its held-out
    posts as to new ones.
    """
    counts = (bag > 0).T @ labels  # [ids, classes]
    counts[UNKNOWN] = 0
    posts = counts.sum(axis=1, keepdims=True)
    shared = posts > 1.5  # probability labels add up to 1 only roughly
    if not shared.any():
        return np.zeros_like(counts)
    idf = np.log((1 + len(labels)) / (1 + posts)) + 1
    prior = (counts.sum(axis=0) + 1) / (counts.sum() + labels.shape[1])
    evidence = np.abs(logit((counts + 2 * prior) / (posts + 2)) - logit(prior))
    evidence /= np.maximum(evidence[shared[:, 0]].mean(axis=0), 1e-9)
    return shared * np.sqrt(idf) * (1 - _EVIDENCE + _EVIDENCE * evidence)


def solve(
    blocks: list[Block], rows: np.ndarray, labels: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray]:
    """Return each block's [columns, classes] weights and the bias, fitted to some rows.

    It solves the dual problem, which has an unknown for each post and class, and never joins
    the blocks: a dense one in a sparse matrix would be several times slower.
    """
    features = [block.features[rows] for block in blocks]
    variances = [block.variances(rows, labels) for block in blocks]
    mean = labels[rows].mean(axis=0)
    wanted = labels[rows] - mean

    def weights_of(duals: np.ndarray) -> list[np.ndarray]:
        return [v * (x.T @ duals) for x, v in zip(features, variances, strict=True)]

    def kernel_times(flat: np.ndarray) -> np.ndarray:
        duals = flat.reshape(wanted.shape)
        fitted = sum(x @ w for x, w in zip(features, weights_of(duals), strict=True))
        return (fitted + duals.sum(axis=0) + _PENALTY * duals).ravel()

    system = LinearOperator((wanted.size, wanted.size), kernel_times, dtype=np.float32)
    duals = cg(system, wanted.ravel(), rtol=_TOLERANCE)[0].reshape(wanted.shape)
    return weights_of(duals), mean + duals.sum(axis=0)
