"""Class names as people write them, and which of them mean the same."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from senticli.cells import WHOLE_NUMBER, label_text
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


def fold_class(written: str) -> str:
    """Return a key that is equal for two spellings of one label."""
    return unicodedata.normalize("NFKC", label_text(written)).casefold()


def meaning(written: str) -> str:
    """Return a key that is equal for two names of one class, such as 正面 and Positive."""
    return _MEANINGS.get(fold_class(written), fold_class(written))


def find_class(written: str, known: Iterable[str]) -> str | None:
    """Return the class among `known` that a name stands for."""
    known = list(known)
    matches = (
        name for same in (fold_class, meaning) for name in known if same(name) == same(written)
    )
    return next(matches, None)


def name_classes(
    columns: Sequence[Sequence[str]], given: Mapping[str, str], known: Sequence[str] = ()
) -> dict[str, str]:
    """Return the class of each label that some columns hold, or "" to leave its rows out.

    `given` is --classes, and `known` are the classes of a model that is to be scored.
    """
    stated = {fold_class(code): label_text(name) for code, name in given.items()}
    rest = [[label for label in column if fold_class(label) not in stated] for column in columns]
    own = {fold_class(label) for column in rest for label in column}
    aliases = {} if own <= set(map(fold_class, known)) else _ALIASED | _signed_scale(rest)
    # Aliases apply to all labels or to none, so that 支持/中立/反对 stays as it is.
    if not own <= {*aliases, *SENTIMENTS} or _ALIASED.keys() & stated.values():
        aliases = {}

    spellings = {name: name for name in SYNONYMS} | {
        fold_class(name): name for name in stated.values()
    }
    mapping = {}
    for label in (label for column in columns for label in column):
        name = stated.get(fold_class(label), aliases.get(fold_class(label), label))
        mapping[label] = find_class(name, known) or spellings.setdefault(fold_class(name), name)
    _refuse_unnamed_codes(mapping, known)
    return mapping


def in_order(names: Iterable[str], known: Sequence[str] = ()) -> list[str]:
    """Sort classes: a model's first, then the usual ones, then numbers, then the rest by name."""
    rest = set(names) - {*known, ""}
    usual = [name for name in SYNONYMS if name in rest]
    numbers = sorted(filter(is_code, rest), key=int)
    return [*known, *usual, *numbers, *sorted(rest - {*usual, *numbers})]


def is_code(name: str) -> bool:
    """Return whether a class name is a whole number."""
    return WHOLE_NUMBER.fullmatch(name) is not None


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
    """Refuse a number beside named classes, which would become a class by oversight."""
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
