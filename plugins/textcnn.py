"""TextCNN (Kim, 2014): filters over windows of words, each reduced to its strongest match."""

import torch
from torch import Tensor, nn

from senticli.plugin import Settings

from .embeddings import table
from .encoders import WordEncoder


class TextCNN(nn.Module):
    """Filters of several widths over a post's words, each max-pooled."""

    def __init__(self, encoder: WordEncoder, settings: Settings) -> None:
        super().__init__()
        size, filters = settings["embedding"], settings["filters"]
        self.windows = settings["windows"]
        self.word_vectors = table(len(encoder.words), size)
        self.dropout = nn.Dropout(settings["dropout"])
        # Windows may hang over either end, so a post shorter than a window still has some.
        self.filters = nn.ModuleList(
            nn.Conv1d(size, filters, h, padding=h - 1) for h in self.windows
        )
        self.width = filters * len(self.windows)

    def forward(self, words: Tensor) -> Tensor:
        """Return the strongest match of each filter in each post."""
        n = (words != 0).sum(1).view(-1, 1, 1)
        x = self.dropout(self.word_vectors(words)).transpose(1, 2)  # [batch, embedding, steps]
        pooled = []
        for h, w in zip(self.windows, self.filters, strict=True):
            c = w(x).relu()  # c_i = f(w . x_i:i+h-1 + b): [batch, filters, steps + h - 1]
            in_post = torch.arange(c.shape[2], device=c.device) < n + h - 1
            pooled.append((c * in_post).max(2).values)  # max over time
        return torch.cat(pooled, dim=1)  # [batch, filters * windows]
