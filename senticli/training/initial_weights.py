"""A network's first weights: from a trained model, from word vectors, or its own."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from senticli.datasets import meaning
from senticli.errors import UsageError
from senticli.hookspecs import OUTPUT_PREFIX, TABLES
from senticli.model import SEEN, Encoder, Manifest, Prepared, dequantize, folder
from senticli.model.network import Network
from senticli.text import Vocabulary
from senticli.training.config import WarmStart
from senticli.vectors import Vectors, attribute_vectors, train_glove

_VECTOR_SPREAD = 0.3  # the standard deviation to which anyone's vectors are scaled


def take_over(network: Network, manifest: Manifest, start: WarmStart) -> np.ndarray:
    """Copy all of `start` that has a place in the network. Returns the posts that it has seen."""
    files = folder.read_files(start.folder)
    old = dequantize(folder.read_weights(files, folder.verified_manifest(files, start.name)))
    sources = {name: start.source(name) or f"new {name}" for name in manifest.branches}
    sizes = {
        f"{name}.{key}": value
        for name, branch in manifest.branches.items()
        for key, value in branch.settings.items()
    }
    rows, old_rows = _matching_classes(manifest.targets, start.manifest.targets)
    for name, tensor in network.state_dict().items():
        source = ".".join(sources.get(step, step) for step in name.split("."))
        if source not in old:
            continue
        weights = torch.tensor(old[source]).to(tensor.dtype)
        if name.startswith(f"classifier.{OUTPUT_PREFIX}"):
            if weights.shape[1:] == tensor.shape[1:]:
                tensor[rows] = weights[old_rows]
        elif weights.shape == tensor.shape:
            tensor.copy_(weights)
        elif weights.shape[1:] == tensor.shape[1:] and name in network.tables():
            tensor[: len(weights)] = weights  # the rest is for new words
        elif start.resized_by(sizes):
            raise UsageError(
                f"Sizes are fixed by '{start.name}', the model to start from. "
                "Pass --from none to change them."
            )
    return old[SEEN]


def _matching_classes(
    targets: dict[str, list[str]], old_targets: dict[str, list[str]]
) -> tuple[list[int], list[int]]:
    """Return the output rows, new and old, of classes that mean the same in both models."""
    old_rows: dict[str, dict[str, int]] = {}
    for target, classes in old_targets.items():
        first = sum(map(len, old_rows.values()))
        old_rows[target] = {meaning(name): first + row for row, name in enumerate(classes)}
    pairs: dict[int, int] = {}
    first = 0
    for target, classes in targets.items():
        meanings = list(map(meaning, classes))
        best = max(old_rows, key=lambda old: (len(old_rows[old].keys() & meanings), old == target))
        known = old_rows[best]
        pairs |= {first + row: known[name] for row, name in enumerate(meanings) if name in known}
        first += len(classes)
    return list(pairs), list(pairs.values())


def adopt_words(encoder: Encoder, vectors: Vectors) -> None:
    """Add the words that have a vector to an encoder, also those that training never shows."""
    if hasattr(encoder, "words"):
        encoder.settings["embedding"] = vectors.matrix.shape[1]  # type: ignore[index]
        encoder.words.add(vectors.words[: encoder.settings.get("max_words")])


def start_tables(
    branch: nn.Module, encoder: Encoder, find: Callable[[str, int], Vectors | None]
) -> None:
    """Fill a branch's tables from `find(kind, width)`, where that gives vectors."""
    for kind, attribute in TABLES.items():
        table = getattr(branch, attribute, None)
        if isinstance(table, nn.Embedding) and (vectors := find(kind, table.embedding_dim)):
            _fill(table.weight.data, getattr(encoder, kind), vectors)


def own_vectors(posts: Prepared, kind: str, width: int, seed: int) -> Vectors:
    """Train the paper's P or Q on the training posts alone."""
    if kind == "words":
        return train_glove(posts.words, width=width, seed=seed)
    return attribute_vectors(list(zip(*posts.tokens.values(), strict=True)), width=width, seed=seed)


def _fill(table: Tensor, vocabulary: Vocabulary, vectors: Vectors) -> None:
    rows = vectors.rows(vocabulary.entries)
    if (rows >= 0).sum() > 1 and vectors.matrix.shape[1] == table.shape[1]:
        found = vectors.matrix[rows[rows >= 0]]
        found = found - found.mean(axis=0)
        ids = vocabulary.ids(vocabulary.entries)[rows >= 0]
        table[ids] = torch.from_numpy(found * (_VECTOR_SPREAD / (found.std() + 1e-9))).float()
