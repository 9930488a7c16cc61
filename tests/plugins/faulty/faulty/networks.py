import torch
from torch import nn

from faulty.encoders import ROWS, Codes


class Mean(nn.Module):
    width = 8

    def __init__(self, encoder, settings):
        super().__init__()
        self.vectors = nn.Embedding(ROWS, 8, padding_idx=0)

    def forward(self, ids):
        return self.vectors(ids).sum(1) / (ids != 0).sum(1, keepdim=True).clamp(min=1)


class TooWide(Mean):
    width = 9


class Constant(Mean):
    def forward(self, ids):
        return super().forward(ids) * 0


class ReadsPadding(Mean):
    def forward(self, ids):
        return self.vectors(ids).mean(1)


class DividesByZero(Mean):
    def forward(self, ids):
        return self.vectors(ids).sum(1) / (ids != 0).sum(1, keepdim=True)


class Loops(Mean):
    def forward(self, ids):
        return torch.cat([Mean.forward(self, row[None]) for row in ids])


class Misnamed(Mean):
    def initialise(self):
        pass


class HeavyEncoder(Codes):
    pass


class FirstBranch(nn.Module):
    def __init__(self, widths, outputs, settings):
        super().__init__()
        self.output = nn.Linear(next(iter(widths.values())), outputs)

    def forward(self, branches):
        return self.output(next(iter(branches.values())))


class OneOutput(FirstBranch):
    def __init__(self, widths, outputs, settings):
        super().__init__(widths, 1, settings)
