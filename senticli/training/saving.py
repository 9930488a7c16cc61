"""A trained network -> the files of a model folder."""

import re
from dataclasses import asdict
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from senticli.errors import SenticliError
from senticli.hookspecs import FileText
from senticli.model import SEEN, Arrays, Weights, folder, inputs, model_card, quantized_names
from senticli.model.onnx_export import export_graph
from senticli.posts import Posts
from senticli.progress import Listener
from senticli.registry import registry
from senticli.training.fit import Trained

_CHECKED_POSTS = 32
_PATH = re.compile(r"([A-Za-z]:|~|\.\.?)?[\\/].*|.*[\\/].*[\\/].*|.*\\.*")  # but not "hub/name"


def trained_files(
    trained: Trained, name: str, posts: Posts, seed: int, listener: Listener
) -> dict[str, bytes]:
    """Return the folder's files by name. A few of the training `posts` check the export."""
    manifest = trained.manifest
    sample = posts.take(np.linspace(0, len(posts) - 1, _CHECKED_POSTS).astype(int))
    weights, graph = _exported(trained, trained.encode(sample), listener)
    manifest.quantized = bool(quantized_names(weights))
    for branch in manifest.branches.values():
        branch.settings = {key: _without_path(value) for key, value in branch.settings.items()}
    manifest.provenance |= {
        "posts": len(posts),
        "start": trained.start,
        "seed": seed,
        "parameters": trained.parameters,
        "validation": trained.validation.scores,
    }
    if trained.history:
        settings = asdict(trained.settings) | {"lr_scales": trained.lr_scales}
        manifest.provenance |= {"epochs": trained.best_epoch, "settings": settings}
    files = folder.model_files(manifest, {**weights, SEEN: trained.seen}, graph)
    return files | {folder.CARD: model_card(name, manifest).encode()}


def _exported(trained: Trained, sample: Arrays, listener: Listener) -> tuple[Weights, bytes | None]:
    """Return the weights to store, and the ONNX graph unless the model has to run in torch."""
    network = trained.network.cpu()
    floats = network.stored_weights()
    extractors = list(map(registry().extractor, trained.manifest.branches))
    classifier = registry().classifier(trained.manifest.classifier)
    if not (classifier.exportable and all(spec.exportable for spec in extractors)):
        return floats, None

    large = [spec.name for spec in extractors if spec.quantized]
    batch = inputs.batch_of(sample, np.arange(_CHECKED_POSTS))
    weights = network.quantized_weights(large, batch) if large else floats
    network.load_weights(weights)
    try:
        return weights, export_graph(network, weights, sample)
    except SenticliError as error:
        if not large:
            raise
        # Users bring any transformer, and hours of training must not end in an error.
        cause = str(error).splitlines()[0].rstrip(".")
        listener.note(f"{cause}. The model will label in torch, which is several times slower.")
        return floats, None


def _without_path(value: Any) -> Any:
    """Return a setting without its folder: a path tells whose machine made a model."""
    if isinstance(value, str) and not isinstance(value, FileText) and _PATH.fullmatch(value):
        return PureWindowsPath(value).name
    return value
