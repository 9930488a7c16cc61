"""TextRCNN (Lai et al., 2015): each word between its two contexts, which LSTMs supply."""

import torch
from torch import Tensor, nn

from senticli.plugin import Settings

from .embeddings import table
from .encoders import WordEncoder


class RCNN(nn.Module):
    """Each word joined with its left and right context, projected and max-pooled."""

    def __init__(self, encoder: WordEncoder, settings: Settings) -> None:
        super().__init__()
        size, hidden, self.width = settings["embedding"], settings["hidden"], settings["filters"]
        self.word_vectors = table(len(encoder.words), size)
        self.dropout = nn.Dropout(settings["dropout"])
        self.forwards = nn.LSTM(size, hidden)
        self.backwards = nn.LSTM(size, hidden)
        self.latent = nn.Linear(hidden + size + hidden, self.width)

    def forward(self, words: Tensor) -> Tensor:
        """Return the pooled vector of each post."""
        words = words.t()  # [steps, batch]
        steps = torch.arange(words.shape[0], device=words.device).view(-1, 1, 1)
        last = ((words != 0).sum(0).view(1, -1, 1) - 1).clamp(min=0)

        def mirrored(x: Tensor) -> Tensor:
            """Each post reversed in place, so that its padding still comes last."""
            return x.gather(0, (last - steps).clamp(min=0).expand_as(x))

        e = self.dropout(self.word_vectors(words))  # [steps, batch, embedding]
        left = self.forwards(e)[0]  # (1) [steps, batch, hidden]
        right = mirrored(self.backwards(mirrored(e))[0])  # (2)
        x = torch.cat([left, e, right], dim=2)  # (3)
        y = self.latent(x).tanh()  # (4) [steps, batch, filters]
        return y.masked_fill(steps > last, -1).max(0).values  # (5)
