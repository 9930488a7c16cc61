from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import senticli
from senticli.model.quantization import dequantize, quantize_linear
from senticli.posts import Posts

TINY_BERT = Path(__file__).parents[1] / "stored" / "format-2" / "model"


@given(st.integers(0, 1000), st.integers(1, 9), st.integers(1, 9))
def test_a_matrix_survives_rounding_and_no_pair_of_weights_can_overflow(seed, outputs, inputs):
    random = np.random.default_rng(seed)
    weight = random.normal(size=(outputs, inputs)).astype(np.float32)
    stored = quantize_linear("w", weight, random.uniform(0.5, 2, inputs))
    pairs = np.add.reduceat(stored["w"].astype(int), np.arange(0, inputs, 2), axis=1)
    assert np.abs(pairs).max() * 255 <= np.iinfo(np.int16).max
    np.testing.assert_allclose(dequantize(stored)["w"], weight, atol=0.2)


def test_a_quantized_model_answers_a_post_alike_in_any_batch(labeled):
    model, texts = senticli.load(TINY_BERT), [row["text"] for row in labeled[:100]]
    together = model.classify(Posts(texts)).probabilities["label"]
    alone = [model.classify(Posts([text])).probabilities["label"][0] for text in texts]
    np.testing.assert_allclose(together, alone, atol=1e-3)
