"""Labeled data, the one training loop, word vectors and calibration."""

from senticli.training.api import train
from senticli.training.config import TrainingConfig, resolve_config
