"""The lexicon's scores -> a vector for the classifier."""

from torch import Tensor, nn

from senticli.plugin import Settings
from senticli_lexicon.encoder import FEATURES, LexiconEncoder


class Lexicon(nn.Module):
    def __init__(self, encoder: LexiconEncoder, settings: Settings) -> None:
        super().__init__()
        self.width = settings["width"]
        self.layer = nn.Linear(len(FEATURES), self.width)

    def forward(self, scores: Tensor) -> Tensor:
        return self.layer(scores).tanh()  # [batch, width]
