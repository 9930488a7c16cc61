"""Loaded models: a trained network from its folder, or a plugin's predictor."""

import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from senticli.attributes import TimeContext, parse_cells, zone_named
from senticli.cells import post_texts
from senticli.errors import SenticliError, unknown
from senticli.model import folder, inputs
from senticli.model.encoder import Encoder
from senticli.model.lookup import ModelInfo, build_predictor
from senticli.model.manifest import Manifest, damaged
from senticli.model.predictions import Predictions, read_answers
from senticli.model.prepared import Preparation
from senticli.model.quantization import Weights
from senticli.packages import require
from senticli.posts import ATTRIBUTES, Posts
from senticli.progress import Listener
from senticli.registry import registry

SEEN = "seen"  # among the weights: the sorted `text_hashes` of posts whose labels it trained on

_BLOCK = 8192  # posts that are prepared at once

#: How torch and ONNX Runtime say it, on a GPU and on the CPU.
_NO_MEMORY = re.compile(
    r"out of memory|not enough memory|bad.alloc|(can't|failed to) allocate", re.I
)


class Model(ABC):
    """A model that is ready to label posts."""

    prepare: Preparation

    def __init__(self, info: ModelInfo, fingerprint: str, device: str = "cpu") -> None:
        if fingerprint != info.fingerprint:
            raise SenticliError(f"The model '{info.name}' changed during the run. Run it again.")
        self.info, self.device = info, device
        self.name, self.targets, self.attributes = info.name, info.targets, info.attributes

    def __str__(self) -> str:
        return self.name

    @abstractmethod
    def _classify_block(self, posts: Posts) -> Predictions: ...

    def working(
        self, folder: Path, listener: Listener, yes: bool, posts: Iterable[Posts] = ()
    ) -> AbstractContextManager[None]:
        """Enclose the calls of one job. This matters only for a model that is paid by the text.

        `folder` is that of the job's output, `posts` are all that it will classify, where they
        are known beforehand, and `yes` consents to a large job.
        """
        return nullcontext()

    def classify(self, posts: Posts) -> Predictions:
        """Return class probabilities for posts as the reader gives them."""
        posts = Posts(posts.texts, {name: posts.attribute(name) for name in self.info.fields})
        blocks = (posts[start : start + _BLOCK] for start in range(0, len(posts), _BLOCK))
        return Predictions.concatenate(self.targets, list(map(self._classify_block, blocks)))

    def predict(
        self, texts: str | Iterable[Any], *, probabilities: bool = False, **attributes: Any
    ) -> list[dict[str, Any]]:
        """Return, for each text, the fields that `label` would add.

        Attributes are lists as long as `texts`, spelled as in any export: `likes=["3.4万"]`.
        """
        if isinstance(texts, str):
            texts, attributes = [texts], {name: [value] for name, value in attributes.items()}
        posts = Posts(post_texts(list(texts)), self.parse_attributes(attributes))
        if any(len(values) != len(posts) for values in posts.attributes.values()):
            raise SenticliError("Each attribute needs as many values as there are texts.")
        return self.classify(posts).rows(probabilities=probabilities)

    def parse_attributes(
        self, columns: Mapping[str, Iterable[Any]], timezone: str | None = None
    ) -> dict[str, list[Any]]:
        """Return typed values for attributes that are spelled as in any export."""
        known = dict.fromkeys([*ATTRIBUTES, *self.info.learned_attributes])
        if strange := [name for name in columns if name not in known]:
            raise unknown("attribute", strange[0], known)
        times = TimeContext(zone_named(timezone))
        return {name: parse_cells(name, list(cells), times) for name, cells in columns.items()}

    def trained_on(self, texts: Sequence[str]) -> np.ndarray:
        """Return which texts the model is known to have learned with their labels."""
        return np.zeros(len(texts), bool)

    def out_of_fold(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """Return each text's probabilities from a fold model that didn't see it, or zeros."""
        return {
            target: np.zeros((len(texts), len(classes)), np.float32)
            for target, classes in self.targets.items()
        }


class PluginModel(Model):
    """A plugin's `Predictor`, which gets the posts that have words."""

    def __init__(self, info: ModelInfo) -> None:
        self._predictor = info.built or build_predictor(info.name)
        super().__init__(info, self._predictor.fingerprint)
        self.prepare = Preparation(tuple(info.learned_attributes), self._predictor.chinese)

    def _classify_block(self, posts: Posts) -> Predictions:
        prepared = self.prepare(posts)
        readable = prepared.only(prepared.skipped == 0)
        answers = self._predictor.predict(readable) if len(readable) else {}
        return read_answers(self.name, self.targets, answers, prepared.skipped)


class NetworkModel(Model):
    """A trained network. It runs in ONNX Runtime where it has a graph, and else in torch."""

    def __init__(
        self, info: ModelInfo, files: dict[str, bytes], device: str, threads: int | None
    ) -> None:
        self.manifest = folder.verified_manifest(files, info.name)
        super().__init__(info, self.manifest.fingerprint, device)
        self._threads = threads
        _require_plugins(self.manifest, self.name)
        try:
            self.prepare = Preparation(**self.manifest.preparation)
            self._encoders = inputs.build_encoders(self.manifest)
            weights = folder.read_weights(files, self.manifest)
            self._seen = weights.pop(SEEN)
            self._forward = self._open_network(files, weights)
            self._constant_inputs = self._switch_off_attributes()
            self._try_out()
        except SenticliError:
            raise
        except Exception as error:  # plugins, torch and ONNX Runtime each raise their own kinds
            if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
                raise SenticliError(
                    f"The model '{self.name}' doesn't fit in the memory that is free.\n"
                    "Close other programs, or try fewer --workers or a smaller model."
                ) from error
            raise damaged(self.name, f"its parts don't fit ({str(error)[:100]})") from error

    def _open_network(self, files: dict[str, bytes], weights: Weights) -> inputs.Forward:
        if folder.GRAPH in self.manifest.checksums and self.device == "cpu":
            from senticli.model.runtime import Session

            return Session(files[folder.GRAPH], weights).run
        require("torch", f"Running the model '{self.name}' on {self.device}")
        from senticli.model.network import Network, checked_device, enough_memory

        network = Network(self.manifest, self._encoders)
        network.load_weights(weights)
        with enough_memory():
            return network.to(checked_device(self.device)).run

    def _switch_off_attributes(self) -> inputs.Batch:
        """Encode missing attributes once, as one row for all posts, so that they cost no time."""
        if self.attributes or self.manifest.default_attributes is None:
            return {}
        names = [n for n in self._encoders if registry().extractor(n).reads == "attributes"]
        return self._empty_post({name: self._encoders.pop(name) for name in names})

    def _empty_post(self, encoders: dict[str, Encoder]) -> inputs.Batch:
        return inputs.batch_of(inputs.encode(encoders, self.prepare(Posts([""]))), np.arange(1))

    def _run(self, batch: inputs.Batch) -> np.ndarray:
        return self._forward(batch | self._constant_inputs)

    def _try_out(self) -> None:
        """Find a manifest that doesn't fit its network now, not in the middle of a job."""
        logits = self._run(self._empty_post(self._encoders))
        if logits.shape != (1, inputs.count_outputs(self.targets)):
            raise ValueError("the network has other classes")

    def _classify_block(self, posts: Posts) -> Predictions:
        prepared = self.prepare(posts)
        arrays = inputs.encode(self._encoders, prepared)
        lengths, rows = inputs.lengths_of(arrays), np.flatnonzero(prepared.skipped == 0)
        batches, threads = inputs.similar_lengths(lengths, rows, self.device), 1
        if self.manifest.quantized and self.device == "cpu":
            from senticli.processes import cores

            batches, threads = inputs.equal_lengths(lengths, rows), self._threads or cores()
        outputs = inputs.count_outputs(self.targets)
        logits = inputs.logits_of(self._run, arrays, batches, outputs, threads)
        probabilities = inputs.probabilities_of(logits, self.manifest)
        for matrix in probabilities.values():
            matrix[prepared.skipped != 0] = 0
        return Predictions(self.targets, probabilities, prepared.skipped)

    def trained_on(self, texts: Sequence[str]) -> np.ndarray:
        """Return which texts were, with their labels, in its training data or its start's."""
        return np.isin(self._hashes(texts), self._seen)

    def out_of_fold(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """Return each text's probabilities from a fold model that didn't see it, or zeros."""
        return self.manifest.held_out_probabilities(self._hashes(texts))

    def _hashes(self, texts: Sequence[str]) -> np.ndarray:
        return text_hashes(self.prepare(Posts(list(texts))).texts)


def text_hashes(cleaned_texts: Iterable[str]) -> np.ndarray:
    """Return a hash of each text: enough to recognize a post, and too little to recover one."""
    return np.array([zlib.crc32(text.encode()) for text in cleaned_texts], np.uint32)


def _require_plugins(manifest: Manifest, name: str) -> None:
    installed = {f"{part.kind}:{part.spec.name}" for part in registry().parts}
    for key, (package, version) in manifest.packages.items():
        if key not in installed:
            kind, _, part = key.partition(":")
            raise SenticliError(
                f"The model '{name}' needs the {kind} '{part}', which is not installed or is "
                f"broken.\nInstall the package {package} (the model was made with {version})."
            )
