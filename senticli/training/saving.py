"""A trained network -> the files of a model folder."""

import re
from dataclasses import asdict
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import safetensors.numpy

from senticli.hookspecs import FileText
from senticli.model import folder
from senticli.model.card import card
from senticli.model.export import export
from senticli.model.inputs import encode
from senticli.model.model import SEEN
from senticli.posts import Posts
from senticli.registry import registry
from senticli.training.fit import Trained

_CHECKED_POSTS = 32
_PATH = re.compile(r"([A-Za-z]:|~|\.\.?)?[\\/].*|.*[\\/].*[\\/].*|.*\\.*")  # but not "hub/name"


def model_files(trained: Trained, name: str, posts: Posts, seed: int) -> dict[str, bytes]:
    """`posts` are the training posts, a few of which check the export."""
    manifest, network = trained.manifest, trained.network.cpu()
    weights = network.stored_weights()
    network.load_weights(weights)
    files = {folder.WEIGHTS: safetensors.numpy.save({**weights, SEEN: trained.seen})}
    specs = [
        *map(registry().extractor, manifest.branches),
        registry().classifier(manifest.classifier),
    ]
    if all(spec.exportable for spec in specs):  # type: ignore[attr-defined]
        sample = posts.take(np.linspace(0, len(posts) - 1, _CHECKED_POSTS).astype(int))
        files[folder.GRAPH] = export(network, encode(trained.encoders, trained.prepare(sample)))

    for branch in manifest.branches.values():
        branch.settings = {key: _without_path(value) for key, value in branch.settings.items()}
    manifest.checksums = {file: folder.checksum(data) for file, data in files.items()}
    manifest.provenance = {
        "posts": len(posts),
        "start": trained.start,
        "seed": seed,
        "parameters": trained.parameters,
        "epochs": trained.best_epoch,
        "settings": asdict(trained.settings),
        "validation": trained.validation.scores,
    }
    files[folder.MANIFEST] = manifest.to_bytes()
    files[folder.CARD] = card(name, manifest).encode()
    return files


def _without_path(value: Any) -> Any:
    """Models get shared, and a path tells whose machine made one."""
    if isinstance(value, str) and not isinstance(value, FileText) and _PATH.fullmatch(value):
        return PureWindowsPath(value).name
    return value
