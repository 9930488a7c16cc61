"""From a recipe to a network, the model folder, and prediction."""

from senticli.model.coder import Coder, Coding
from senticli.model.description import describe_model, model_card
from senticli.model.encoder import Arrays, Encoder, Ragged
from senticli.model.explanation import Contribution, TargetExplanation, explain
from senticli.model.loading import load, open_model
from senticli.model.lookup import ModelInfo, find_model
from senticli.model.manifest import Branch, Manifest
from senticli.model.model import SEEN, Model, text_hashes
from senticli.model.predictions import SKIP_REASONS, UNANSWERED, Answers, Predictions, Predictor
from senticli.model.prepared import Preparation, Prepared
from senticli.model.quantization import Weights, dequantize, quantized_names
