"""The text branch of UCRNN: equations 1, 3 and 4 of the paper."""

import torch
from torch import Tensor, nn

from senticli.plugin import Settings, unknown

from .embeddings import table
from .encoders import WordEncoder

State = tuple[Tensor, Tensor]


class BiLSTM(nn.Module):
    """Two LSTMs, one of which reads each post reversed, so that padding comes last for both."""

    def __init__(self, encoder: WordEncoder, settings: Settings) -> None:
        super().__init__()
        size, hidden = settings["embedding"], settings["hidden"]
        self.pooling = settings["pooling"]
        if self.pooling not in ("last", "max"):
            raise unknown("pooling", self.pooling, ("last", "max"))
        self.word_vectors = table(len(encoder.words), size)  # P
        self.dropout = nn.Dropout(settings["dropout"])
        self.forwards = nn.LSTM(size, hidden)
        self.backwards = nn.LSTM(size, hidden)
        self.width = 2 * hidden

    def forward(self, words: Tensor, start: tuple[State, State] | None = None) -> Tensor:
        """Return H, the vector of each post's words. `start` has each LSTM's first state."""
        words = words.t()  # [steps, batch]
        steps = torch.arange(words.shape[0], device=words.device).unsqueeze(1)
        last = ((words != 0).sum(0, keepdim=True) - 1).clamp(min=0)  # [1, batch]
        backward_words = words.gather(0, (last - steps).clamp(min=0))

        halves = []
        directions = ((self.forwards, words), (self.backwards, backward_words))
        for (lstm, ids), state in zip(directions, start or (None, None), strict=True):
            x = self.dropout(self.word_vectors(ids))  # (1) [steps, batch, embedding]
            h, _ = lstm(x, state)  # (3) [steps, batch, hidden]
            if self.pooling == "last":
                halves.append(h.gather(0, last.unsqueeze(2).expand(1, -1, h.shape[2])).squeeze(0))
            else:  # h lies within (-1, 1), so lowering padded steps by 2 takes them out
                h = h - 2 * (steps > last).unsqueeze(2).to(h.dtype)
                # ONNX Runtime takes a middle axis's maximum ten times as fast as the first's.
                # Without the reshape, it would optimize the transpose away.
                h = h.transpose(0, 1).flatten(0, 1).reshape(-1, h.shape[0], h.shape[2])
                halves.append(h.max(1).values)
        return torch.cat(halves, dim=1)  # (4) H: [batch, 2 * hidden]
