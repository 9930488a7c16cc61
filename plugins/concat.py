"""The classifier of UCRNN: equation 10 of the paper, for any number of branches."""

import torch
from torch import Tensor, nn

from senticli.plugin import Settings


class Concat(nn.Module):
    """One layer over the joined vectors, kept as a matrix per branch so that one can be added."""

    def __init__(self, widths: dict[str, int], outputs: int, settings: Settings) -> None:
        super().__init__()
        self.dropout = nn.Dropout(settings["dropout"])
        self.output = nn.ModuleDict(
            {name: nn.Linear(width, outputs, bias=False) for name, width in widths.items()}
        )
        self.output_bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, branches: dict[str, Tensor]) -> Tensor:
        """Return the logits of all classes."""
        logits: Tensor = self.output_bias
        for name, vector in branches.items():
            logits = logits + self.output[name](self.dropout(vector))  # (10) W1 H + W2 N
        return logits
