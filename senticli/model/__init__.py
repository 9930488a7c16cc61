"""From a recipe to a network, the model folder, and prediction."""

from senticli.model.card import describe_model, model_card
from senticli.model.encoder import Arrays, Encoder, Ragged
from senticli.model.explanation import Contribution, TargetExplanation, explain
from senticli.model.folder import (
    CARD,
    CURVES,
    GRAPH,
    MANIFEST,
    WEIGHTS,
    check_model_folder,
    checksum,
    read_files,
    read_manifest,
    read_weights,
    verified,
    weight_files,
    write_files,
)
from senticli.model.inputs import (
    Batch,
    batch_of,
    build_encoders,
    count_outputs,
    encode,
    lengths_of,
    logits_of,
    probabilities_of,
    similar_lengths,
    spans,
)
from senticli.model.lookup import ModelInfo, find_model
from senticli.model.manifest import Branch, Manifest
from senticli.model.model import SEEN, Model, load, open_model, text_hashes
from senticli.model.predictions import SKIP_REASONS, Predictions
from senticli.model.predictor import Answers, Predictor
from senticli.model.prepared import Preparation, Prepared
from senticli.model.quantization import Weights, dequantize, quantized_names

__all__ = [
    "CARD",
    "CURVES",
    "GRAPH",
    "MANIFEST",
    "SEEN",
    "SKIP_REASONS",
    "WEIGHTS",
    "Answers",
    "Arrays",
    "Batch",
    "Branch",
    "Contribution",
    "Encoder",
    "Manifest",
    "Model",
    "ModelInfo",
    "Predictions",
    "Predictor",
    "Preparation",
    "Prepared",
    "Ragged",
    "TargetExplanation",
    "Weights",
    "batch_of",
    "build_encoders",
    "check_model_folder",
    "checksum",
    "count_outputs",
    "dequantize",
    "describe_model",
    "encode",
    "explain",
    "find_model",
    "lengths_of",
    "load",
    "logits_of",
    "model_card",
    "open_model",
    "probabilities_of",
    "quantized_names",
    "read_files",
    "read_manifest",
    "read_weights",
    "similar_lengths",
    "spans",
    "text_hashes",
    "verified",
    "weight_files",
    "write_files",
]
