"""The text branch of UCRNN: equations 1, 3 and 4 of the paper."""

import torch
from torch import Tensor, nn

from senticli.plugin import Settings, UsageError, unknown

from .embeddings import table
from .encoders import WordEncoder

State = tuple[Tensor, Tensor]


class BiLSTM(nn.Module):
    """Two LSTMs, one of which reads each post reversed, so that padding comes last for both.

    With a `projection`, they read each word vector projected to that width, which is faster.
    """

    def __init__(self, encoder: WordEncoder, settings: Settings) -> None:
        super().__init__()
        size, hidden = settings["embedding"], settings["hidden"]
        narrow = settings.get("projection", 0)
        if narrow < 0:
            raise UsageError("A projection can't be below 0.")
        self.pooling = settings["pooling"]
        if self.pooling not in ("last", "max"):
            raise unknown("pooling", self.pooling, ("last", "max"))
        self.word_vectors = table(len(encoder.words), size)  # P
        self.projection = nn.Linear(size, narrow, bias=False) if narrow else None
        self.dropout = nn.Dropout(settings["dropout"])
        self.forwards = nn.LSTM(narrow or size, hidden)
        self.backwards = nn.LSTM(narrow or size, hidden)
        self.width = 2 * hidden

    def forward(self, words: Tensor, start: tuple[State, State] | None = None) -> Tensor:
        """Return H, the vector of each post's words. `start` has each LSTM's first state."""
        posts = torch.arange(words.shape[0], device=words.device).unsqueeze(1)
        steps = torch.arange(words.shape[1], device=words.device)
        last = ((words != 0).sum(1, keepdim=True) - 1).clamp(min=0)  # [batch, 1]
        backward_words = words.gather(1, (last - steps).clamp(min=0))
        # The states to pool, as rows of h. In place of padding, a post repeats its last one.
        # Steps become the middle axis, whose maximum ONNX Runtime takes ten times as fast.
        pooled = last if self.pooling == "last" else steps.minimum(last)
        rows = pooled * words.shape[0] + posts

        halves = []
        directions = ((self.forwards, words), (self.backwards, backward_words))
        for (lstm, ids), state in zip(directions, start or (None, None), strict=True):
            h, _ = lstm(self._inputs(ids.t()), state)  # (1), (3) [steps, batch, hidden]
            halves.append(nn.functional.embedding(rows, h.flatten(0, 1)).max(1).values)
        return torch.cat(halves, dim=1)  # (4) H: [batch, 2 * hidden]

    def _inputs(self, words: Tensor) -> Tensor:
        """Return what an LSTM reads for these words."""
        if self.projection is None:
            return self.dropout(self.word_vectors(words))
        if torch.jit.is_tracing():  # ONNX Runtime then projects the whole table once, as it loads
            return nn.functional.embedding(words, self.projection(self.word_vectors.weight))
        return self.projection(self.dropout(self.word_vectors(words)))
