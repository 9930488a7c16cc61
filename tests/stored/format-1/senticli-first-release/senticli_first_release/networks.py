"""The torch half. `senticli train` exports it to ONNX."""

import torch
from torch import nn


class MeanOfWords(nn.Module):
    def __init__(self, encoder, settings):
        super().__init__()
        self.width = settings["width"]
        self.vectors = nn.Embedding(len(encoder.words), self.width)
        nn.init.normal_(self.vectors.weight, std=0.1)

    def forward(self, words):  # [batch, steps], padded with 0
        real = (words != 0).unsqueeze(2).float()
        return (self.vectors(words) * real).sum(1) / real.sum(1).clamp(min=1)  # [batch, width]


class HiddenLayer(nn.Module):
    def __init__(self, widths, outputs, settings):
        super().__init__()
        self.hidden = nn.Linear(sum(widths.values()), settings["hidden"])
        self.output = nn.Linear(settings["hidden"], outputs)

    def forward(self, branches):  # name -> [batch, width]
        return self.output(self.hidden(torch.cat(list(branches.values()), dim=1)).relu())
