"""Posts -> how much positive and negative vocabulary they hold, plain and negated."""

import re
from typing import Any

import numpy as np

from senticli.plugin import Arrays, Encoder, Prepared, SenticliError, Settings, clean

FEATURES = ("positive", "negative", "negated positive", "negated negative")

_WORD = r"[^\s,，;]+?(?: [^\s\d,，;]+?)*"  # so that a third column is never read as the score
_ENTRY = re.compile(rf'"?({_WORD})"?[\s,，;]+"?([-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)"?[\s,;]*')
_NEGATION = re.compile(r"(?:不|没有?|未|毫无)(?:是|太|很|怎么|那么|觉得)?$|(?:\bnot|\bnever|n't) $")


def parse_lexicon(text: str) -> dict[str, float]:
    """A word and its score on each line. The first line may be a header."""
    numbered = enumerate(map(str.strip, text.splitlines()), 1)
    lines = [(number, line) for number, line in numbered if line.strip(",;")]
    entries = []
    for number, line in lines:
        if entry := _ENTRY.fullmatch(line):
            entries.append(entry)
        elif number != lines[0][0]:
            raise SenticliError(
                f"Line {number} of the lexicon is '{line[:40]}'. "
                "Write a word and its score, as in: 开心 1"
            )
    words = clean([entry[1] for entry in entries])  # spelled as the posts will be
    scores = {word: float(entry[2]) for word, entry in zip(words, entries, strict=True) if word}
    if not scores:
        raise SenticliError("The lexicon has no entry. Write a word and its score, as in: 开心 1")
    return scores


def _inside_word(text: str, place: int) -> bool:
    pair = text[max(place - 1, 0) : place + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalpha()


class LexiconEncoder(Encoder):
    """`scores`: [posts, FEATURES]. The lexicon is a setting, and so travels with the model."""

    def __init__(self, settings: Settings, state: dict[str, Any]) -> None:
        super().__init__(settings, state)
        self.lexicon = parse_lexicon(settings["file"])
        self.sizes = sorted(set(map(len, self.lexicon)), reverse=True)

    def encode(self, posts: Prepared) -> Arrays:
        scores = np.array([self._scores(text) for text in posts.texts], np.float32)
        return {"scores": np.log1p(scores).reshape(-1, len(FEATURES))}

    def _scores(self, text: str) -> list[float]:
        """The longest entry wins at each place, wherever a segmenter would have cut."""
        totals = [0.0] * len(FEATURES)
        start = taken = 0
        while start < len(text):
            word = self._entry_at(text, start)
            if word:
                score = self.lexicon[word]
                negated = bool(_NEGATION.search(text, max(taken, start - 8), start))
                totals[2 * negated + (score < 0)] += abs(score)
                taken = start + len(word)
            start += len(word) or 1
        return totals

    def _entry_at(self, text: str, start: int) -> str:
        for size in self.sizes:
            word = text[start : start + size]
            if word in self.lexicon and not (
                _inside_word(text, start) or _inside_word(text, start + len(word))
            ):
                return word
        return ""
