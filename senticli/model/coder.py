"""What a plugin implements for a model that reads a codebook and charges by the text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Coding:
    """A coder's answer for one text. Without `classes`, the post is skipped."""

    classes: dict[str, str] = field(default_factory=dict)  # for every target
    confidences: dict[str, float] = field(default_factory=dict)  # for those that have one
    refused: bool = False  # whether a content filter is why there are no classes


class Coder:
    """A model such as an LLM. It is built as `(name, codebook, settings)`, which must be cheap.

    senticli masks the texts, drops repeats, keeps the answers and asks before a large job.
    """

    fingerprint: str  # must change whenever the answers may: the kept ones are found by it
    input_tokens: int = 0  # used so far
    output_tokens: int = 0

    def connect(self) -> str:
        """Get ready to code, without sending any text. Return where the texts will go."""
        raise NotImplementedError

    def estimate_tokens(self, texts: int, characters: int) -> int:
        """Return about how many tokens this many texts, of this length in all, will use."""
        raise NotImplementedError

    def code(self, texts: Sequence[str]) -> Iterator[dict[int, Coding]]:
        """Yield answers by position in `texts` as they arrive, until each text has one."""
        raise NotImplementedError

    def close(self) -> None:
        """Release what `connect` opened."""
