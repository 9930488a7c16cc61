"""Class names as people write them, and which of them mean the same."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from senticli.errors import SenticliError

SENTIMENTS = ("negative", "neutral", "positive")

#: The usual codings of sentiment, which are read as its classes.
ALIASES = {
    "negative": ("负面", "消极", "负向", "負面", "消極"),
    "neutral": ("中性", "中立"),
    "positive": ("正面", "积极", "正向", "積極"),
}

#: Names that stay the user's own in training, but match a model's class. In the order of tables.
SYNONYMS = {
    "negative": ("负", "neg"),
    "neutral": ("中", "无情绪", "neu"),
    "positive": ("正", "pos"),
    "happiness": ("高兴", "开心", "快乐", "喜悦", "happy", "joy"),
    "anger": ("愤怒", "生气", "angry"),
    "sadness": ("悲伤", "难过", "伤心", "sad"),
    "fear": ("恐惧", "害怕"),
    "surprise": ("惊奇", "惊讶"),
}
_ALIASED = {alias: name for name, aliases in ALIASES.items() for alias in aliases}
_MEANINGS = _ALIASED | {word: name for name, words in SYNONYMS.items() for word in words}

#: Only a -1 shows that this scale is meant: in a bare 0/1, the 0 may be negative or neutral.
_SIGNED = dict(zip(("-1", "0", "1"), SENTIMENTS, strict=True))

#: What pandas, databases and spreadsheets write for an empty cell.
_BLANKS = {"nan", "<na>", "null", "#n/a"}

_INVISIBLE = re.compile("[\u200b-\u200d\u2060\ufeff]")
_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,18})(?:\.0*)?")


def tidy(written: str) -> str:
    """A label without stray spaces, with one spelling for each number, and "" for a blank."""
    name = " ".join(_INVISIBLE.sub("", written).split())
    number = _WHOLE_NUMBER.fullmatch(unicodedata.normalize("NFKC", name).replace("\u2212", "-"))
    if number:
        return str(int(number[1]))
    return "" if name.casefold() in _BLANKS else name


def fold(written: str) -> str:
    """Equal for two spellings of one label."""
    return unicodedata.normalize("NFKC", tidy(written)).casefold()


def meaning(written: str) -> str:
    """Equal for two names of one class, such as 正面 and Positive."""
    return _MEANINGS.get(fold(written), fold(written))


def find_class(written: str, known: Iterable[str]) -> str | None:
    """The class among `known` that a name stands for."""
    known = list(known)
    matches = (name for same in (fold, meaning) for name in known if same(name) == same(written))
    return next(matches, None)


def name_classes(
    columns: Sequence[Sequence[str]], given: Mapping[str, str], known: Sequence[str] = ()
) -> dict[str, str]:
    """Each label written in some columns -> its class, or "" to leave its rows out.

    `given` is --classes, and `known` are the classes of a model that is to be scored.
    """
    stated = {fold(code): tidy(name) for code, name in given.items()}
    rest = [[label for label in column if fold(label) not in stated] for column in columns]
    own = {fold(label) for column in rest for label in column}
    aliases = {} if own <= set(map(fold, known)) else _ALIASED | _signed_scale(rest)
    # Aliases apply to all labels or to none, so that 支持/中立/反对 stays as it is.
    if not own <= {*aliases, *SENTIMENTS} or _ALIASED.keys() & stated.values():
        aliases = {}

    spellings = {name: name for name in SYNONYMS} | {fold(name): name for name in stated.values()}
    mapping = {}
    for label in (label for column in columns for label in column):
        name = stated.get(fold(label), aliases.get(fold(label), label))
        mapping[label] = find_class(name, known) or spellings.setdefault(fold(name), name)
    _refuse_unnamed_codes(mapping, known)
    return mapping


def in_order(names: Iterable[str], known: Sequence[str] = ()) -> list[str]:
    """A model's classes, then the usual ones, then numbers, then the rest by name."""
    rest = set(names) - {*known, ""}
    usual = [name for name in SYNONYMS if name in rest]
    numbers = sorted(filter(is_code, rest), key=int)
    return [*known, *usual, *numbers, *sorted(rest - {*usual, *numbers})]


def is_code(name: str) -> bool:
    return _WHOLE_NUMBER.fullmatch(name) is not None


def _signed_scale(columns: Sequence[Sequence[str]]) -> dict[str, str]:
    labels = {label for column in columns for label in column}
    if "-1" not in labels or any(
        label not in _SIGNED and meaning(label) not in SENTIMENTS for label in labels
    ):
        return {}
    if any("0" in column and "-1" not in column for column in columns):
        raise SenticliError(
            "Some labels are coded -1/0/1 and others only 0/1, where 0 may mean negative.\n"
            "If they are one scale, add --classes -1=negative,0=neutral,1=positive."
        )
    return _SIGNED


def _refuse_unnamed_codes(mapping: Mapping[str, str], known: Sequence[str]) -> None:
    """A number left beside named classes would become a class of its own by oversight."""
    codes = [label for label, name in mapping.items() if is_code(label) and label == name]
    named = any(
        name in SENTIMENTS or (is_code(label) and name and not is_code(name))
        for label, name in mapping.items()
    )
    if named and (codes := [code for code in codes if code not in known]):
        raise SenticliError(
            f"Some labels are named classes, but the meaning of {', '.join(codes)} is not given.\n"
            f"Add {codes[0]}=CLASS to --classes, or {codes[0]}= to leave those rows out."
        )
