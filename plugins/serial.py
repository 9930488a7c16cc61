"""Serial fusion: the attribute CNN's output N is the state in which the Bi-LSTM starts to read."""

from torch import Tensor, nn

from senticli.plugin import Settings

from .attribute_cnn import AttributeCNN
from .bilstm import BiLSTM
from .encoders import SerialEncoder


class Serial(BiLSTM):
    """A Bi-LSTM whose first states come from an attribute CNN."""

    def __init__(self, encoder: SerialEncoder, settings: Settings) -> None:
        super().__init__(encoder, settings)
        self.cnn = AttributeCNN(encoder, {**settings, "embedding": settings["attribute_embedding"]})
        self.start = nn.Linear(self.cnn.width, 4 * settings["hidden"], bias=False)
        nn.init.zeros_(self.start.weight)  # a trained Bi-LSTM expects to start from zero

    @property
    def attribute_vectors(self) -> nn.Embedding:
        """The table that attribute vectors can start."""
        return self.cnn.attribute_vectors

    def forward(self, words: Tensor, attributes: Tensor) -> Tensor:  # type: ignore[override]
        """Return H, the vector of each post's words, read in the light of its attributes."""
        start = self.start(self.cnn(attributes)).unsqueeze(0)  # [1, batch, 4 * hidden]
        h, c, back_h, back_c = (part.contiguous() for part in start.chunk(4, dim=2))
        return super().forward(words, ((h.tanh(), c), (back_h.tanh(), back_c)))
