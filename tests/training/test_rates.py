import json
from pathlib import Path

import numpy as np

from senticli.testing.toy import toy_task
from senticli.training.config import TrainingConfig
from senticli.training.lr_finder import Sweep, range_test


def test_the_choice_is_well_below_the_lowest_loss_and_ignores_a_blip():
    rates = np.geomspace(1e-5, 1, 51)
    losses = 1 + (np.log10(rates) + 2) ** 2
    losses[5] = 0
    assert Sweep(rates.tolist(), losses.tolist()).choice == 0.001


def test_a_network_that_learns_more_slowly_gets_a_higher_rate():
    def sweep(scale):
        settings = {"fasttext.lr_scale": scale, "concat.lr_scale": scale}
        flipped = toy_task(200, seed=1)
        labels = flipped.targets["posts"].probabilities
        labels[:40] = 1 - labels[:40]  # so that overconfidence costs something
        return range_test(
            toy_task(200, seed=0), flipped, TrainingConfig("fasttext", settings=settings)
        )

    assert sweep(1) == sweep(1)
    assert 5 < sweep(0.1).choice / sweep(1).choice < 20


def test_train_uses_the_rate_and_saves_the_page(cli, examples):
    command = ("train", examples / "labeled.jsonl", "--recipe", "fasttext", "-o", "m")
    said = cli(*command, "--lr", "auto").err
    rate = json.loads(Path("m/model.json").read_bytes())["provenance"]["settings"]["lr"]
    page = Path("m/training.html").read_text("utf-8")
    assert f"learning rate {rate:g}" in said
    assert f"chosen: {rate:g}" in page
    assert "Loss by epoch" in page
