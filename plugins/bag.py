"""A bag of a post's distinct words, n-grams or attribute tokens, with a weight for each class."""

from torch import Tensor, nn

from senticli.plugin import Encoder, Settings

from .embeddings import table


class Bag(nn.Module):
    """The sum of the ids' weights, over the root of their number.

    It is linear in `bag_weights`, so `train` can solve for them. Any inverse document frequency
    is part of the weights, and the mean of several bags is therefore one bag.
    """

    is_bag = True

    def __init__(self, encoder: Encoder, settings: Settings) -> None:
        super().__init__()
        self.width = settings["width"]
        self.bag_weights = table(encoder.size, self.width, scale=0.0)  # type: ignore[attr-defined]

    def forward(self, ids: Tensor) -> Tensor:
        """Return the scaled sum for each post."""
        count = ids.float().clamp(max=1).sum(1, keepdim=True).clamp(min=1)  # [batch, 1]
        return self.bag_weights(ids).sum(1) / count.sqrt()  # [batch, width]
