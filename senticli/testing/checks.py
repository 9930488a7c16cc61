"""The checks of the contract. Each raises CheckFailure, or lets a plugin's own error through."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch
from torch import nn

from senticli.errors import SenticliError
from senticli.hookspecs import TABLES, Settings
from senticli.model import Manifest, Predictions, find_model, inputs, load
from senticli.model.network import Network
from senticli.model.onnx_export import export_graph
from senticli.posts import ATTRIBUTES, Posts
from senticli.registry import Part, registry
from senticli.testing import fresh_process
from senticli.testing.toy import posts_with_gaps, toy_task, unseen_posts
from senticli.training import TrainingConfig, resolve_config
from senticli.training.fit import Trained, build_run

_EPOCHS, _BATCH = 20, 16
_LEARNED = 0.95

_RATES = (1e-2, 1e-3, 5e-5)  # the last suits a large pre-trained network
_LEAST_ACCURACY = 0.8
_NEAR_MISS = 0.88  # the similarity of a misspelled name
_BATCH_TOLERANCE = 0.02  # on a whole model's probabilities
_TOLERANCE = 1e-4  # on logits: once a task is learned, probabilities hide large differences


class Trial:
    """A small model around the part that is checked."""

    model: Trained

    def __init__(self, part: Part, settings: Settings) -> None:
        self.part, self.settings = part, settings
        self._fuses = part.kind == "classifier"  # and so must make use of every branch

    def build(self) -> None:
        """Build an untrained model with the part in it."""
        name, kind = self.part.spec.name, self.part.kind
        config = TrainingConfig(
            extractors=(name,) if kind == "extractor" else (),
            classifier=name if kind == "classifier" else None,
            segmenter=name if kind == "segmenter" else None,
            settings={"train.vectors": "none", **self.settings},
            attrs=ATTRIBUTES,
            start="none",
        )
        self.model, self._examples, self._learner = build_run(toy_task(160, 0, self._fuses), config)
        self.model.manifest.temperatures = dict.fromkeys(self.model.manifest.targets, 1.0)

    def train(self, lr: float) -> dict[str, float]:
        """Train a new model until it has learned. Returns each target's accuracy on new posts."""
        self.build()
        test, rng = toy_task(80, 1, self._fuses), np.random.default_rng(0)
        for _ in range(_EPOCHS):
            for batch, labels in self._examples.batches(_BATCH, 0, rng):
                self._learner.step(batch, labels, lr)
            accuracies = {
                target: float(np.mean(shares.argmax(1) == test.targets[target].codes))
                for target, shares in self.model.probabilities(test.posts).items()
            }
            if min(accuracies.values()) >= _LEARNED:
                break
        return accuracies

    def logits(self, posts: Posts) -> np.ndarray:
        """Return the logits of posts, from one batch."""
        return self.model.network.run(
            inputs.batch_of(self.model.encode(posts), np.arange(len(posts)))
        )

    @cached_property
    def in_fresh_process(self) -> fresh_process.Answer:
        """What the saved encoder does in a process like one of `label`'s."""
        return fresh_process.ask(self.part.entry_point, self.model.manifest, unseen_posts())


class CheckFailure(Exception):
    """What a check found wrong."""


@dataclass
class Check:
    """One rule of the contract, and the advice for a part that breaks it."""

    name: str
    run: Callable[[Trial], None]
    advice: str
    blocking: bool = False  # later checks could only repeat its failure

    def fault(self, trial: Trial) -> str:
        """Return what is wrong and what to change, or ""."""
        try:
            self.run(trial)
        except (CheckFailure, SenticliError, ChildProcessError) as error:
            cause = str(error)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}".splitlines()[0][:200] + _place(error, trial)
        else:
            return ""
        return f"{cause.splitlines()[0].rstrip('.')}. {self.advice}"


def _place(error: Exception, trial: Trial) -> str:
    """Return the last line of the plugin's own code that the error passed through."""
    places = [
        f" ({Path(frame.f_code.co_filename).name}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] in trial.part.code_packages
    ]
    return places[-1] if places else ""


def registration_fault(entry_point: str) -> str:
    """Return why a plugin doesn't register rightly, or ""."""
    if reason := registry().broken.get(entry_point):
        return (
            f"{reason.rstrip('.')}. Its module must import, and name its hooks as hookspecs does."
        )
    try:
        imported_torch = fresh_process.ask(entry_point).imported_torch
    except ChildProcessError as error:
        return f"It fails {error}."
    if imported_torch:
        return (
            "Loading it imports torch, which slows every command. Move networks to another "
            'module, and name them in the specs as "module:Class".'
        )
    if all(part.entry_point != entry_point for part in registry().parts):
        return "It gives no part. Put @hookimpl above each hook; check SENTICLI_DISABLE_PLUGINS."
    return ""


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise CheckFailure(otherwise)


def _require_same(found: np.ndarray, expected: np.ndarray, when: str) -> None:
    same = np.allclose(found, expected, _TOLERANCE, _TOLERANCE, equal_nan=True)
    _require(same, f"A post's logits change by {np.abs(found - expected).max():.2g} {when}")


def _has_unique_name(trial: Trial) -> None:
    registry().part(trial.part.kind, trial.part.spec.name)


def _builds(trial: Trial) -> None:
    trial.build()


def _reports_width(trial: Trial) -> None:
    network, posts = trial.model.network, unseen_posts()
    module: Any
    if trial.part.kind == "classifier":
        module, width = network.classifier, inputs.count_outputs(trial.model.manifest.targets)
    else:
        module = network.branches[trial.part.spec.name]
        width = module.width

    def inspect(_module: object, _inputs: object, output: torch.Tensor) -> None:
        shape, expected = list(output.shape), [len(posts), width]
        _require(shape == expected, f"forward returns the shape {shape}, not {expected}")

    with module.register_forward_hook(inspect):
        trial.logits(posts)


def _learns(trial: Trial) -> None:
    for lr in _RATES:
        target, accuracy = min(trial.train(lr).items(), key=lambda item: item[1])
        if accuracy >= _LEAST_ACCURACY:
            return
    raise CheckFailure(
        f"It gets {accuracy:.0%} of a toy task right, whose {target} show the class plainly"
    )


def _ignores_batch(trial: Trial) -> None:
    posts = unseen_posts()
    alone = np.vstack([trial.logits(posts[row : row + 1]) for row in range(len(posts))])
    _require_same(trial.logits(posts), alone, "in a batch with others")


def _copes_with_gaps(trial: Trial) -> None:
    gaps = posts_with_gaps()
    for posts in (gaps, Posts(gaps.texts), gaps[:1], Posts([""])):
        finite = np.isfinite(trial.logits(posts)).all()
        _require(finite, "Empty text or a missing attribute gives NaN or infinity")


def _survives_saving(trial: Trial) -> None:
    model, posts = trial.model, unseen_posts()
    weights = model.network.stored_weights()
    model.network.load_weights(weights)  # rounded as in a model folder
    manifest = Manifest.from_bytes(model.manifest.to_bytes(), "toy")
    encoders = inputs.build_encoders(manifest)
    network = Network(manifest, encoders)
    network.load_weights(safetensors.numpy.load(safetensors.numpy.save(weights)))
    batch = inputs.batch_of(inputs.encode(encoders, model.prepare(posts)), np.arange(len(posts)))
    _require_same(network.run(batch), trial.logits(posts), "after loading")
    same = trial.in_fresh_process.digest == fresh_process.digest(batch)
    _require(same, "Another process encodes the same posts differently, as hash() and sets do")


def _matches_onnx(trial: Trial) -> None:
    if trial.part.spec.exportable:
        network = trial.model.network
        weights = network.stored_weights()
        network.load_weights(weights)
        export_graph(network, weights, trial.model.encode(unseen_posts()))


def _encodes_without_torch(trial: Trial) -> None:
    _require(not trial.in_fresh_process.imported_torch, "Encoding posts imports torch")


def _loses_no_character(trial: Trial) -> None:
    for text in ["", *unseen_posts().texts]:
        joined = "".join(trial.model.prepare.cut(text))
        _require(joined.split() == text.split(), f"'{text[:20]}' comes back as '{joined[:20]}'")


def _spells_opt_in_names(trial: Trial) -> None:
    name = trial.part.spec.name
    encoder, network = trial.model.encoders[name], trial.model.network.branches[name]
    for vocabulary, table in TABLES.items():
        if isinstance(getattr(network, table, None), nn.Embedding):
            _require(
                hasattr(encoder, vocabulary),
                f"The network has {table}, but the encoder has no {vocabulary}",
            )
    for wanted in (*TABLES.values(), "initialize"):
        near = get_close_matches(wanted, dir(network), n=1, cutoff=_NEAR_MISS)
        _require(
            near in ([], [wanted]),
            f"The network has {''.join(near)}, but senticli looks for {wanted}",
        )


def _loads(trial: Trial) -> None:
    load(trial.part.spec.name)


def _labels_each_post_alike(trial: Trial) -> None:
    model, posts = load(trial.part.spec.name, attrs="all"), unseen_posts()
    posts.extend(posts_with_gaps())
    together = model.classify(posts)
    alone = Predictions.concatenate(
        model.targets, [model.classify(posts[row : row + 1]) for row in range(len(posts))]
    )
    for target, probabilities in together.probabilities.items():
        change = np.abs(probabilities - alone.probabilities[target]).max()
        _require(
            change <= _BATCH_TOLERANCE, f"A post's {target} changes by {change:.2g} in a batch"
        )


def _keeps_fingerprint(trial: Trial) -> None:
    name = trial.part.spec.name
    elsewhere = fresh_process.ask(trial.part.entry_point, model=name).digest
    _require(
        elsewhere == find_model(name).fingerprint, "Its fingerprint differs in another process"
    )


def _assembles(trial: Trial) -> None:
    recipe = trial.part.spec
    if recipe.start:
        find_model(recipe.start)
    resolve_config(
        TrainingConfig(recipe.name, settings=recipe.settings, attrs=ATTRIBUTES, start="none")
    )


_NAME = Check("name", _has_unique_name, "Names are unique per hook.", blocking=True)
_BUILDS = Check(
    "builds",
    _builds,
    "Give it the arguments and attributes that docs/plugins.md describes.",
    blocking=True,
)
_TORCH_FREE = Check(
    "torch-free",
    _encodes_without_torch,
    "Use numpy there, and keep it in a module apart from the networks.",
)
_NETWORK = (
    _NAME,
    _BUILDS,
    Check(
        "width",
        _reports_width,
        "forward takes the encoder's arrays by name and returns [batch, self.width]; "
        "a classifier's returns [batch, outputs].",
        blocking=True,
    ),
    Check(
        "learns",
        _learns,
        "Make the output depend on every input, through parameters that gradients reach.",
    ),
    Check(
        "batch",
        _ignores_batch,
        "Mask padding (id 0), take no statistics across posts, and use dropout only in training.",
    ),
    Check(
        "gaps",
        _copes_with_gaps,
        "Allow for posts without words and for None values: clamp a length before dividing by it.",
    ),
    Check(
        "saving",
        _survives_saving,
        "Keep all that fit learns in self.state as JSON data, and all tensors in parameters or "
        "buffers.",
    ),
    Check(
        "onnx",
        _matches_onnx,
        "Keep .item(), numpy, and Python loops or branches on tensors out of forward, or give the "
        "spec exportable=False.",
    ),
)

CHECKS = {
    "extractor": (
        *_NETWORK,
        Check("opt-ins", _spells_opt_in_names, "Use the names of senticli.plugin's protocols."),
        _TORCH_FREE,
    ),
    "classifier": _NETWORK,
    "segmenter": (
        _NAME,
        _BUILDS,
        Check("lossless", _loses_no_character, "Return every character, in order."),
        _TORCH_FREE,
    ),
    "recipe": (_NAME, Check("assembles", _assembles, "Name only its own parts' settings.")),
    "model": (
        _NAME,
        Check("loads", _loads, "Give a folder that `train` wrote, or a Predictor.", blocking=True),
        Check("answers", _labels_each_post_alike, "Answer each post by itself, for every target."),
        Check("fingerprint", _keeps_fingerprint, "Make it from versions and files, not hash()."),
    ),
}
