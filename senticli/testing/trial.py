"""One part on trial, inside a model that is built and trained as `senticli train` would."""

from functools import cached_property

import numpy as np

from senticli.hookspecs import Settings
from senticli.model import Arrays, Batch, batch_of, encode
from senticli.posts import ATTRIBUTES, Posts
from senticli.registry import Part
from senticli.testing import fresh_process
from senticli.testing.toy import toy_task, unseen_posts
from senticli.training import TrainingConfig
from senticli.training.fit import Trained, build_run

_EPOCHS, _BATCH = 20, 16
_LEARNED = 0.95


class Trial:
    model: Trained

    def __init__(self, part: Part, settings: Settings) -> None:
        self.part, self.settings = part, settings
        self._fuses = part.kind == "classifier"  # and so must make use of every branch

    def build(self) -> None:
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

    def arrays(self, posts: Posts) -> Arrays:
        return encode(self.model.encoders, self.model.prepare(posts))

    def batch(self, posts: Posts) -> Batch:
        """All the posts in one batch, padded to the longest."""
        return batch_of(self.arrays(posts), np.arange(len(posts)))

    def logits(self, posts: Posts) -> np.ndarray:
        return self.model.network.run(self.batch(posts))

    @cached_property
    def elsewhere(self) -> fresh_process.Answer:
        """What the saved encoder does in a process like one of `label`'s."""
        return fresh_process.ask(self.part.entry_point, self.model.manifest, unseen_posts())
