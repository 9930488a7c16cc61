"""CharCNN (Zhang, Zhao and LeCun, 2015): six convolutions over characters, then dense layers.

The original reads 1,014 one-hot letters from an alphabet of 70. Chinese has thousands of
characters and posts are short, so here a character has a vector, and a post its own length.
"""

from torch import Tensor, nn
from torch.nn.functional import max_pool1d, pad

from senticli.plugin import Settings

from .embeddings import table
from .encoders import CharacterEncoder

_POOLED_LAYERS = 2  # the first two; the last is pooled over the whole post
_POOL = 3


def _pooled(x: Tensor) -> Tensor:
    return max_pool1d(pad(x, (0, _POOL - 1)), _POOL)


class CharCNN(nn.Module):
    """Convolutions and pooling over a post's characters, then two dense layers."""

    def __init__(self, encoder: CharacterEncoder, settings: Settings) -> None:
        super().__init__()
        size, filters, self.width = settings["embedding"], settings["filters"], settings["hidden"]
        self.character_vectors = table(len(encoder.alphabet), size)
        self.dropout = nn.Dropout(settings["dropout"])
        self.convolutions = nn.ModuleList(
            nn.Conv1d(filters if layer else size, filters, window, padding=window // 2)
            for layer, window in enumerate(settings["windows"])
        )
        self.dense = nn.Sequential(
            nn.Linear(filters, self.width),
            nn.ReLU(),
            nn.Dropout(settings["dropout"]),
            nn.Linear(self.width, self.width),
            nn.ReLU(),
        )
        for layer in self.modules():
            if isinstance(layer, nn.Conv1d | nn.Linear):  # or eight layers let little signal pass
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
                layer.bias.data.zero_()  # type: ignore[union-attr]

    def forward(self, characters: Tensor) -> Tensor:
        """Return the last dense layer for each post."""
        x = self.dropout(self.character_vectors(characters)).transpose(1, 2)
        in_post = (characters != 0).unsqueeze(1).to(x.dtype)  # [batch, 1, steps]
        for layer, convolution in enumerate(self.convolutions):
            # Padding is zeroed after each layer, or the next would read it into the post's end.
            x = convolution(x)[:, :, : x.shape[2]].relu() * in_post  # [batch, filters, steps]
            if layer < _POOLED_LAYERS:
                x, in_post = _pooled(x), _pooled(in_post)
        return self.dense(x.max(2).values)  # [batch, hidden]
