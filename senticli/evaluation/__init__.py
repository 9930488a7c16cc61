"""How well predictions match people's labels: metrics, intervals, and `senticli.evaluate`."""

from senticli.evaluation.api import evaluate
from senticli.evaluation.intervals import resampled, score_card
from senticli.evaluation.metrics import confusion, confusion_cells, scores
