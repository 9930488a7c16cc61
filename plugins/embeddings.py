"""Embedding tables, as all built-in networks start them."""

from torch import nn


def table(rows: int, width: int, *, sparse: bool = True, scale: float = 0.1) -> nn.Embedding:
    """Return an embedding table whose row 0, the padding, stays zero.

    Sparse gradients make a step cost only the rows that it uses.
    """
    embedding = nn.Embedding(rows, width, padding_idx=0, sparse=sparse)
    embedding.weight.data.mul_(scale)
    return embedding
