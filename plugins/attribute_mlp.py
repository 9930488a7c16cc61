"""The fully connected attribute network that the paper considers and leaves untried."""

from itertools import pairwise

from torch import Tensor, nn

from senticli.plugin import Settings

from .embeddings import table
from .encoders import AttributeEncoder


class AttributeMLP(nn.Module):
    """Dense layers over the joined vectors of a post's attribute tokens."""

    def __init__(self, encoder: AttributeEncoder, settings: Settings) -> None:
        super().__init__()
        size, slope = settings["embedding"], settings["slope"]
        self.attribute_vectors = table(len(encoder.tokens), size, sparse=False)  # Q
        widths = [encoder.count * size, *settings["layers"]]
        self.layers = nn.Sequential()
        for inputs, outputs in pairwise(widths):
            w = nn.Linear(inputs, outputs)
            nn.init.kaiming_normal_(w.weight, a=slope, nonlinearity="leaky_relu")  # He
            nn.init.zeros_(w.bias)
            self.layers.extend([w, nn.LeakyReLU(slope)])
        self.width = widths[-1]

    def forward(self, attributes: Tensor) -> Tensor:
        """Return N, the vector of each post's attributes."""
        z = self.attribute_vectors(attributes).flatten(1)  # [batch, attributes * embedding]
        return self.layers(z)  # N = f(W z + b), layer by layer
