"""Weighted fusion: y = W (sum of g_k h_k), where each post decides its branches' weights g."""

import torch
from torch import Tensor, nn

from senticli.plugin import Settings


class Gated(nn.Module):
    """A classifier over a weighted sum of the projected branches."""

    def __init__(self, widths: dict[str, int], outputs: int, settings: Settings) -> None:
        super().__init__()
        size = settings["width"]
        self.dropout = nn.Dropout(settings["dropout"])
        self.projections = nn.ModuleDict(
            {name: nn.Linear(width, size) for name, width in widths.items()}
        )
        self.gate = nn.Linear(len(widths) * size, len(widths))
        self.output = nn.Linear(size, outputs)

    def forward(self, branches: dict[str, Tensor]) -> Tensor:
        """Return the logits of all classes."""
        projected = [w(self.dropout(branches[name])) for name, w in self.projections.items()]
        h = torch.stack(projected, dim=1).tanh()  # [batch, branches, width]
        g = self.gate(h.flatten(1)).softmax(1)  # [batch, branches]
        return self.output((g.unsqueeze(2) * h).sum(1))
