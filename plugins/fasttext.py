"""fastText (Joulin et al., 2017): the mean of the vectors of a post's character n-grams."""

from torch import Tensor, nn

from senticli.plugin import Settings

from .embeddings import table
from .hashing import TfidfEncoder


class FastText(nn.Module):
    """The mean of a post's n-gram vectors."""

    def __init__(self, encoder: TfidfEncoder, settings: Settings) -> None:
        super().__init__()
        self.width = settings["embedding"]
        rows = len(encoder.state["hashes"]) + 1
        self.vectors = table(rows, self.width, scale=1 / self.width)  # A

    def forward(self, ngrams: Tensor) -> Tensor:
        """Return the mean vector of each post."""
        ngrams = ngrams.flatten(1)  # [batch, characters * n]
        count = (ngrams != 0).sum(1, keepdim=True).clamp(min=1)
        return self.vectors(ngrams).sum(1) / count  # A x, for x the normalized bag of n-grams
