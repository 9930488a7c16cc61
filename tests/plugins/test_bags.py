"""The bags of the linear recipe."""

import pytest

from senticli.model import Preparation
from senticli.posts import Posts
from senticli.registry import registry, resolve
from senticli.testing import check_part
from senticli.text import UNKNOWN


@pytest.mark.parametrize("name", ["word-bag", "ngram-bag", "attribute-bag"])
def test_a_bag_keeps_the_contract(name):
    result = check_part(registry().part("extractor", name), {})
    assert result.passed
    assert not result.failed


def test_a_bag_holds_each_ngram_once_and_counts_the_unknown_ones():
    spec, prepare = registry().extractor("ngram-bag"), Preparation()
    encoder = resolve(spec.encoder)({**spec.settings, "longest": 1}, {})
    encoder.fit(prepare(Posts(["甲乙", "甲丙"])))
    ids = encoder.encode(prepare(Posts(["甲甲乙甲丁", "", "甲"])))["ids"]
    assert ids.lengths.tolist() == [3, 0, 1]
    assert sorted(ids.values[:3]) == [UNKNOWN, UNKNOWN, ids.values[3]]
