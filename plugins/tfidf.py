"""A linear map of a post's TF-IDF vector: the words of one event, learned from few labels."""

import torch
from torch import Tensor, nn

from senticli.plugin import Settings

from .embeddings import table
from .hashing import TfidfEncoder


class Tfidf(nn.Module):
    """A linear map of a post's normalized TF-IDF vector."""

    idf: Tensor

    def __init__(self, encoder: TfidfEncoder, settings: Settings) -> None:
        super().__init__()
        self.width = settings["embedding"]
        self.register_buffer("idf", torch.tensor([0.0, *encoder.state["idf"]]))
        # From zero, the branch changes nothing in a trained model until it has learned something.
        self.vectors = table(len(self.idf), self.width, sparse=False, scale=0.0)

    def forward(self, ngrams: Tensor) -> Tensor:
        """Return the mapped vector of each post."""
        ngrams = ngrams.flatten(1)  # [batch, characters * n]
        weights = nn.functional.embedding(ngrams, self.idf.unsqueeze(1)).transpose(1, 2)
        norm = (weights * weights).sum(2).sqrt().clamp(min=1.0)  # [batch, 1]
        return (weights @ self.vectors(ngrams)).squeeze(1) / norm  # [batch, embedding]
