import random

import pytest


@pytest.fixture(scope="session")
def topics():
    """Synthetic sentences, each of one topic's words: a0 to a19, or b0 to b19."""
    draw = random.Random(0)
    return [[f"{topic}{draw.randrange(20)}" for _ in range(8)] for topic in "ab" * 400]
