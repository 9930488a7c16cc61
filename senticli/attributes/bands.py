"""Numbers in named bands, for tokens and for reports."""

from bisect import bisect_right
from itertools import pairwise


class Bands:
    """Whole numbers from zero up, cut where each of `starts` begins a new band."""

    def __init__(self, *starts: int) -> None:
        self.starts = starts
        #: Every band's name, from low to high.
        self.names = [
            *(_span(low, high - 1) for low, high in pairwise((0, *starts))),
            f"{starts[-1]}+",
        ]

    def __call__(self, number: int) -> str:
        return self.names[bisect_right(self.starts, number)]


def _span(low: int, high: int) -> str:
    return str(low) if low == high else f"{low}-{high}"


age_band = Bands(18, 25, 30, 35, 40, 50, 60)
follower_band = Bands(*(10**power for power in range(2, 7)))

#: Two bands to a power of ten: few enough to learn from hundreds of posts.
count_band = Bands(*(step * 10**power for power in range(8) for step in (1, 3)))
