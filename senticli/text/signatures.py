"""Takes an author's own name out of a post, where the author has signed it."""

from collections.abc import Iterable

#: Asked of the reader like an attribute, only so that it can be taken out.
NICKNAME = "nickname"


def without_names(text: str, names: Iterable[str | None]) -> str:
    """Return a text without these names. A number or a single character may be an ordinary word."""
    for name in names:
        if name and len(name) > 1 and not name.isdecimal():
            text = text.replace(name, "…")
    return text
