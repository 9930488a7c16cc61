"""A bag of hashed character n-grams, pooled two ways, under one hidden layer."""

import torch
from torch import Tensor, nn

from senticli.plugin import Settings

from .embeddings import table
from .hashing import NgramEncoder


class CharNgrams(nn.Module):
    """The sum and the maximum of a post's n-gram vectors, under one hidden layer."""

    def __init__(self, encoder: NgramEncoder, settings: Settings) -> None:
        super().__init__()
        size, self.width = settings["embedding"], settings["hidden"]
        # Most rows are never trained, so they start too small to matter.
        self.vectors = table(2 ** settings["bits"] + 1, size, scale=0.01)
        self.hidden = nn.Linear(2 * size, self.width)
        self.dropout = settings["dropout"]

    def forward(self, ngrams: Tensor) -> Tensor:
        """Return the hidden layer for each post."""
        count = ngrams.flatten(1).float().clamp(max=1).sum(1, keepdim=True).clamp(min=1)
        if self.training and self.dropout:
            ngrams = ngrams * (torch.rand(ngrams.shape, device=ngrams.device) >= self.dropout)
        x = self.vectors(ngrams).flatten(1, 2)  # [batch, characters * n, embedding]; padding is 0
        total = x.sum(1) / count.sqrt()
        strongest = x.max(1).values.relu()  # the same with any number of zeros
        return self.hidden(torch.cat([total, strongest], dim=1)).relu()
