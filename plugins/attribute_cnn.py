"""The attribute branch of UCRNN: equations 2 and 5 to 9 of the paper."""

import torch
from torch import Tensor, nn

from senticli.plugin import Settings

from .embeddings import table
from .encoders import AttributeEncoder


class AttributeCNN(nn.Module):
    """Filters over windows of a post's attribute tokens, each max-pooled."""

    def __init__(self, encoder: AttributeEncoder, settings: Settings) -> None:
        super().__init__()
        size, filters, slope = settings["embedding"], settings["filters"], settings["slope"]
        self.count = encoder.count
        self.windows = sorted({min(window, self.count) for window in settings["windows"]})
        self.attribute_vectors = table(len(encoder.tokens), size, sparse=False)  # Q
        # A product with the joined window is the convolution, and the faster form at this size.
        self.filters = nn.ModuleList()
        for window in self.windows:
            w = nn.Linear(window * size, filters)
            nn.init.kaiming_normal_(w.weight, a=slope, nonlinearity="leaky_relu")  # He
            nn.init.zeros_(w.bias)
            self.filters.append(w)
        self.f = nn.LeakyReLU(slope)  # (7)
        self.width = filters * len(self.windows)

    def forward(self, attributes: Tensor) -> Tensor:
        """Return N, the vector of each post's attributes."""
        pooled = []
        for h, w in zip(self.windows, self.filters, strict=True):
            places = torch.arange(self.count, device=attributes.device)
            windows = places[: self.count - h + 1, None] + places[:h]  # [n - h + 1, h]
            z = self.attribute_vectors(attributes[:, windows]).flatten(2)  # (2), (5)
            c = self.f(w(z))  # (6), (8) [batch, n - h + 1, filters]
            pooled.append(c.max(1).values)  # (9)
        return torch.cat(pooled, dim=1)  # N: [batch, filters * windows]
