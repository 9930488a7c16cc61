"""Ridge regression on blocks of features, some sparse and some dense."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from senticli.text import UNKNOWN

_PENALTY = 2.5  # for blocks whose `strength`s add up to a little over 1
_TOLERANCE = 1e-3


@dataclass
class Block:
    """Features of one kind. Several blocks may give weights to the same branch."""

    branch: str
    features: np.ndarray | csr_array  # [posts, columns]
    strength: float  # the mean squared length to which its rows are scaled
    mean: np.ndarray | None = None  # what was subtracted from dense features
    basis: np.ndarray | None = None  # [ids, columns], if they are a bag times this matrix

    def scales(self, rows: np.ndarray) -> np.ndarray:
        """Return each column's scale, for a model that learns from these rows alone.

        A sparse column is scaled by the root of its inverse document frequency. It is left out
        unless two posts have it, so that a fold is as blind to its held-out posts as to new ones.
        """
        features = self.features[rows]
        scales = np.ones(features.shape[1], np.float32)
        if isinstance(features, csr_array):
            posts = np.bincount(features.indices, minlength=len(scales))
            posts[UNKNOWN] = 0
            scales[:] = np.sqrt(np.log((1 + len(rows)) / (1 + posts)) + 1) * (posts >= 2)
        energy = float(((features * features) @ scales**2).mean())
        return scales * (self.strength / max(energy, 1e-9)) ** 0.5


def solve(
    blocks: list[Block], rows: np.ndarray, labels: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray]:
    """Return each block's [columns, classes] weights and the bias, fitted to some rows.

    It solves the dual problem, which has an unknown for each post and class, and never joins
    the blocks: a dense one in a sparse matrix would be several times slower.
    """
    features = [block.features[rows] for block in blocks]
    variances = [block.scales(rows)[:, None] ** 2 for block in blocks]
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
