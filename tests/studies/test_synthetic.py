import json
from pathlib import Path

import numpy as np
from scipy.stats import chi2_contingency
from scipy.stats.contingency import crosstab

from senticli.attributes.tokens import attribute_tokens
from senticli.datasets.dataset import read_dataset
from senticli.exports.options import ReadOptions
from senticli.posts import ATTRIBUTES
from senticli.studies.synthetic import synthetic_posts


def test_the_example_file_is_the_synthetic_corpus():
    """To write it again, copy synthetic.jsonl from the folder of a study without DATA."""
    example = Path(__file__).parents[2] / "examples" / "labeled.jsonl"
    lines = example.read_text(encoding="utf-8").splitlines()
    assert list(map(json.loads, lines)) == synthetic_posts()


def test_only_the_planted_attribute_is_tied_to_the_label():
    dataset = read_dataset(synthetic_posts(), ReadOptions())
    assert set(dataset.posts.attributes) == set(ATTRIBUTES)
    assert len(set(dataset.posts.texts)) == len(dataset)
    dataset = dataset.take(
        np.unique(dataset.posts.authors, return_index=True)[1]
    )  # independent posts
    for name, values in dataset.posts.attributes.items():
        table = crosstab(attribute_tokens(name, values), dataset.targets["label"].codes).count
        assert (chi2_contingency(table).pvalue < 0.005) == (name == "age"), name
