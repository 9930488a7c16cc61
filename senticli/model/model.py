"""A trained model, ready to judge posts."""

import zlib
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from senticli.errors import SenticliError, unknown
from senticli.model import folder
from senticli.model.inputs import (
    Batch,
    Run,
    batch_of,
    build_encoders,
    count_outputs,
    encode,
    equal_lengths,
    lengths_of,
    logits_of,
    probabilities_of,
    similar_lengths,
)
from senticli.model.manifest import Manifest, damaged
from senticli.model.predictions import Predictions
from senticli.model.prepared import Preparation, Prepared
from senticli.posts import ATTRIBUTES, Posts
from senticli.registry import registry

SEEN = "seen"  # among the weights: the sorted `text_hashes` of posts whose labels it trained on

_BLOCK = 8192  # posts that are prepared at once


def load(
    model: str | PathLike[str] = "weibo",
    device: str = "cpu",
    *,
    attrs: str | Sequence[str] | None = None,
) -> "Model":
    """Open a shipped model by its name, or a folder that `train` wrote.

    `attrs` picks the attributes to read, as `label --attrs` does.
    """
    path = folder.locate(model)
    return Model(folder.read_files(path), str(model), device, path.resolve(), attrs)


def text_hashes(cleaned_texts: Iterable[str]) -> np.ndarray:
    """Enough to recognize a post, and too little to recover one."""
    return np.array([zlib.crc32(text.encode()) for text in cleaned_texts], np.uint32)


def check_plugins(manifest: Manifest, name: str) -> None:
    installed = {f"{part.kind}:{part.spec.name}" for part in registry().parts}
    for key, (package, version) in manifest.packages.items():
        if key not in installed:
            kind, _, part = key.partition(":")
            raise SenticliError(
                f"The model '{name}' needs the {kind} '{part}', which is not installed or is "
                f"broken.\nInstall the package {package} (the model was made with {version})."
            )


class Model:
    def __init__(
        self,
        files: dict[str, bytes],
        name: str,
        device: str = "cpu",
        path: Path | None = None,
        attrs: str | Sequence[str] | None = None,
        threads: int | None = None,
    ) -> None:
        self.name, self._path = name, path
        self.manifest = folder.verified(files, name)
        self.targets = self.manifest.targets
        self.attributes = self.manifest.choose_attributes(attrs)
        self._device, self._threads = device, threads
        check_plugins(self.manifest, name)
        try:
            self.prepare = Preparation(**self.manifest.preparation)
            self._encoders = build_encoders(self.manifest)
            self._constant_inputs = self._switch_off_attributes()
            weights = folder.read_weights(files, self.manifest)
            self._seen = weights.pop(SEEN)
            self._run = self._runner(files, weights)
            self._try_out()
        except SenticliError:
            raise
        except Exception as error:  # plugins, torch and ONNX Runtime each raise their own kinds
            raise damaged(name, f"its parts don't fit ({str(error)[:100]})") from error

    def __fspath__(self) -> str:
        """A loaded model stands for its folder wherever a function takes `model`."""
        return str(self._path or folder.locate(self.name))

    def __str__(self) -> str:
        return self.name

    def _switch_off_attributes(self) -> Batch:
        """Encode missing attributes once, as one row for all posts, so that they cost no time."""
        if self.attributes or self.manifest.default_attributes is None:
            return {}
        names = [n for n in self._encoders if registry().extractor(n).reads == "attributes"]
        encoders = {name: self._encoders.pop(name) for name in names}
        return batch_of(encode(encoders, self.prepare(Posts([""]))), np.arange(1))

    def _runner(self, files: dict[str, bytes], weights: dict[str, np.ndarray]) -> Run:
        if folder.GRAPH in self.manifest.checksums and self._device == "cpu":
            from senticli.model.session import Session

            run = Session(files[folder.GRAPH], weights).run
        else:
            from senticli.model.network import Network, checked_device

            network = Network(self.manifest, build_encoders(self.manifest))
            network.load_weights(weights)
            run = network.to(checked_device(self._device)).run
        return lambda batch: run(batch | self._constant_inputs)

    def _try_out(self) -> None:
        """Find a manifest that doesn't fit its network now, not in the middle of a job."""
        arrays = encode(self._encoders, self.prepare(Posts([""])))
        if self._run(batch_of(arrays, np.arange(1))).shape != (1, count_outputs(self.targets)):
            raise ValueError("the network has other classes")

    def judge(self, posts: Posts) -> Predictions:
        """Class probabilities for posts as the reader gives them."""
        logits = np.zeros((len(posts), count_outputs(self.targets)), np.float32)
        skipped = np.zeros(len(posts), np.uint8)
        read = {name: v for name, v in posts.attributes.items() if name in self.attributes}
        posts = Posts(posts.texts, read)
        for start in range(0, len(posts), _BLOCK):
            block = slice(start, start + _BLOCK)
            prepared = self.prepare(posts[block])
            logits[block], skipped[block] = self._logits(prepared), prepared.skipped
        probabilities = probabilities_of(logits, self.manifest)
        for matrix in probabilities.values():
            matrix[skipped != 0] = 0
        return Predictions(self.targets, probabilities, skipped)

    def _logits(self, posts: Prepared) -> np.ndarray:
        rows = np.flatnonzero(posts.skipped == 0)
        arrays = encode(self._encoders, posts)
        lengths, outputs = lengths_of(arrays), count_outputs(self.targets)
        if self.manifest.quantized and self._device == "cpu":
            from joblib import cpu_count

            batches = equal_lengths(lengths, rows)
            return logits_of(self._run, arrays, batches, outputs, self._threads or cpu_count())
        return logits_of(self._run, arrays, similar_lengths(lengths, rows, self._device), outputs)

    def predict(
        self, texts: str | Iterable[Any], *, probabilities: bool = False, **attributes: Any
    ) -> list[dict[str, Any]]:
        """For each text, the fields that `label` would add.

        Attributes are lists as long as `texts`, spelled as in any export: `likes=["3.4万"]`.
        """
        from senticli.exports.formats import by_row
        from senticli.exports.options import ReadOptions
        from senticli.exports.tables import read_table

        known = dict.fromkeys([*ATTRIBUTES, *self.manifest.attributes])
        if strange := [name for name in attributes if name not in known]:
            raise unknown("attribute", strange[0], known)
        if isinstance(texts, str):
            texts, attributes = [texts], {name: [value] for name, value in attributes.items()}
        columns = {"text": list(texts)} | {name: list(raw) for name, raw in attributes.items()}
        if len(set(map(len, columns.values()))) > 1:
            raise SenticliError("Each attribute needs as many values as there are texts.")
        if not columns["text"]:
            return []
        used = [name for name in self.attributes if name in attributes]
        posts = read_table(by_row(columns), ReadOptions(text_column="text"), used).posts
        return by_row(self.judge(posts).columns(probabilities=probabilities))

    def trained_on(self, texts: Sequence[str]) -> np.ndarray:
        """Which texts were, with their labels, in the training data of this model or its start."""
        return np.isin(text_hashes(self.prepare(Posts(list(texts))).texts), self._seen)
