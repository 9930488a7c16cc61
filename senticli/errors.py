"""The errors that users can act on. The CLI prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class SenticliError(Exception):
    """The job can't be done. The message names the cause and the way out."""

    exit_status = 1


class UsageError(SenticliError):
    """The request itself is wrong: an unknown name, a malformed option."""

    exit_status = 2


class NoPostsError(SenticliError):
    """The file holds something other than posts, so a run over a folder leaves it out."""


def unknown(kind: str, name: str, known: Iterable[str]) -> UsageError:
    """Return the error for a mistyped name, with the nearest match and the choices."""
    choices = list(known)
    folded = {choice.casefold(): choice for choice in choices}
    near = get_close_matches(name.casefold(), folded, n=1)
    guess = f" Did you mean '{folded[near[0]]}'?" if near else ""
    shown = listing(choices, longest=None) or "none"
    return UsageError(f"There is no {kind} '{name}'.{guess}\nChoices: {shown}.")


def listing(names: Iterable[str], longest: int | None = 30, most: int = 40) -> str:
    """Return the first `most` names, each cut to `longest` characters, for a message."""
    shown = [name[:longest] for name in names]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")
