"""`senticli.train`: the config, the loop and the folds, teachers, calibration and saving."""

from senticli.training.api import train
from senticli.training.config import TrainingConfig, resolve_config
