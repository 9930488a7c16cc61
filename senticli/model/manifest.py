"""`model.json`: all that a model is, apart from its weights."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np

from senticli import __version__
from senticli.errors import SenticliError

FORMAT = 3


@dataclass
class Branch:
    """An extractor as one model uses it."""

    settings: dict[str, Any]
    state: dict[str, Any] = field(default_factory=dict)  # its encoder's


@dataclass
class OutOfFold:
    """A target's predictions for training posts, each by the fold model that didn't see it."""

    hashes: list[int]  # of the posts, by `text_hashes`
    probabilities: list[list[float]]  # [posts, classes]


@dataclass
class Manifest:
    """A model's parts, settings, classes and origin."""

    recipe: str
    targets: dict[str, list[str]]
    classifier: str
    classifier_settings: dict[str, Any]
    preparation: dict[str, Any]  # the fields of Preparation
    branches: dict[str, Branch]  # by the extractor's registered name
    temperatures: dict[str, float] = field(default_factory=dict)  # logits are divided by these
    packages: dict[str, tuple[str, str]] = field(default_factory=dict)  # "kind:name" -> source
    provenance: dict[str, Any] = field(default_factory=dict)
    default_attributes: list[str] | None = None  # those read without --attrs; None for all
    quantized: bool = False  # whether it labels with integer matrices
    out_of_fold: dict[str, OutOfFold] = field(default_factory=dict)  # by target, if cross-fitted
    checksums: dict[str, str] = field(default_factory=dict)  # SHA-256 of the other files
    fingerprint: str = ""  # of model.json as it was read, and so of the whole model

    @property
    def attributes(self) -> list[str]:
        """The attributes that the model has learned."""
        return list(self.preparation["attributes"])

    @property
    def chinese(self) -> bool:
        """Whether it was trained on Chinese, and so skips other languages."""
        return bool(self.preparation["chinese"])

    def keep_out_of_fold(self, hashes: np.ndarray, probabilities: dict[str, np.ndarray]) -> None:
        """Store posts' out-of-fold probabilities: once for each text, and in no telling order."""
        keys, rows = np.unique(hashes, return_index=True)
        self.out_of_fold = {
            target: OutOfFold(keys.tolist(), matrix[rows].astype(float).round(4).tolist())
            for target, matrix in probabilities.items()
        }

    def held_out_probabilities(self, hashes: np.ndarray) -> dict[str, np.ndarray]:
        """Return each target's out-of-fold probabilities for posts, or zeros where it has none."""
        result = {}
        for target, classes in self.targets.items():
            stored = self.out_of_fold.get(target, OutOfFold([], []))
            known = dict(zip(stored.hashes, stored.probabilities, strict=True))
            rows = [known.get(key, [0.0] * len(classes)) for key in hashes.tolist()]
            result[target] = np.array(rows, np.float32).reshape(len(hashes), len(classes))
        return result

    def to_bytes(self) -> bytes:
        """Return the content of `model.json`."""
        fields = {key: value for key, value in vars(self).items() if key != "fingerprint"}
        content = {"format": FORMAT, "senticli": __version__, **fields}
        encode = msgspec.json.Encoder(enc_hook=_plain).encode
        # A line per key keeps the head readable; indenting a vocabulary would double the file.
        lines = (encode({key: value})[1:-1] for key, value in content.items())
        return b"{\n" + b",\n".join(lines) + b"\n}\n"

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Manifest:
        """Read `model.json` of this or an earlier format. `name` is for errors."""
        try:
            fields = msgspec.json.decode(data)
            if (version := fields.pop("format")) > FORMAT:
                raise SenticliError(
                    f"The model '{name}' has format {version}, from a newer senticli; this one "
                    f"reads format {FORMAT}. Upgrade senticli."
                )
            fields["fingerprint"] = hashlib.sha256(data).hexdigest()[:16]
            manifest = msgspec.convert(fields, cls)
            whole = manifest.targets and manifest.targets.keys() == manifest.temperatures.keys()
            if not whole or not {"attributes", "chinese"} <= manifest.preparation.keys():
                raise ValueError
            for target, stored in manifest.out_of_fold.items():
                shape = (len(stored.hashes), len(manifest.targets[target]))
                if np.shape(stored.probabilities) != shape:
                    raise ValueError
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise damaged(name, "its model.json can't be read") from error
        return manifest


def _plain(value: Any) -> Any:
    """Return a subclass of str, or a numpy value, as plain JSON data."""
    if isinstance(value, str):
        return str(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"An encoder's state must be plain JSON data, not {type(value).__name__}")


def damaged(name: str, cause: str) -> SenticliError:
    """Return the error for a model whose files can't be used."""
    return SenticliError(f"The model '{name}' is damaged: {cause}. Copy or train it again.")
