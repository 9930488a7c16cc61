"""Which column holds which field: by the table of names, checked against a sample of values."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from senticli import column_names
from senticli.attributes import COUNTS, parse_cells, province
from senticli.cells import cell_value
from senticli.column_names import NAMES, fold_name
from senticli.errors import NoPostsError, SenticliError, UsageError, listing, unknown

ColumnSample = dict[str, list[Any]]

_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d)?")
_IP_ADDRESS = re.compile(r"[\d*]+(\.[\d*]+){3}")


class NoSuchTextError(NoPostsError, UsageError):
    """The file lacks the column of --text-column."""


@dataclass
class Layout:
    """Which column holds each field."""

    columns: dict[str, str] = field(default_factory=dict)  # also nickname, title and clock
    spares: dict[str, list[str]] = field(default_factory=dict)  # for records that lack the first


def find_column(name: str, columns: Sequence[str]) -> str | None:
    """Return the column that a user means, by its name in any spelling or by its position."""
    if name in columns:
        return name
    if name.isdecimal():
        return columns[int(name)] if int(name) < len(columns) else None
    return next((column for column in columns if fold_name(column) == fold_name(name)), None)


def recognize_posts(
    name: str, sample: ColumnSample, chosen: dict[str, str], merged: bool = False
) -> Layout:
    """Return where the fields of posts are. A `merged` file has several crawlers' columns."""
    text = _chosen_text(chosen["text"], sample) if "text" in chosen else _text(name, sample, merged)
    root = text[: text.rfind(".") + 1]  # the post may be wrapped, as in data.text
    known = _Known(sample, root)
    known.drop(fold_name(text.removeprefix(root)))
    if fold_name(text) in column_names.COMMENT_TEXTS or known.has("comment_id"):
        known.drop(*column_names.PARENT_IDS)
    layout = Layout({"text": text} | known.fields())
    columns = layout.columns

    # Joined files, or two versions of an API, may have the text under two keys.
    if "text" not in chosen and (others := known.present(NAMES["text"])):
        layout.spares["text"] = others
    if fold_name(text) == "desc" and "text" not in chosen and known.has("title"):
        columns["title"] = known.columns["title"]
    # weibo-crawler's `location` is the check-in; the home region is the user's.
    if known.has("location") and (known.has("user.location") or known.has("bid", "pics")):
        columns["place"] = known.drop("location")[0]
        known.refresh(columns, "location")
    # On a comment from the API, `source` is 来自河南 and no device.
    if "device" in columns and _mostly(_is_ip_region, sample[columns["device"]]):
        columns.setdefault("location", columns.pop("device"))
    if "time" in columns:
        _complete_time(layout, known, sample)
    if merged:  # each crawler's records keep their own names
        for part in columns.keys() & NAMES.keys() - {"text", "location"}:
            layout.spares[part] = [one for one in known.candidates(part) if one != columns[part]]
    _apply_map(layout, chosen, sample)
    return layout


def recognize_users(sample: ColumnSample, chosen: dict[str, str]) -> Layout:
    """Return where the fields of a users table are."""
    known = _Known(sample, "user." if all(name.startswith("user.") for name in sample) else "")
    layout = Layout(known.fields())
    if "id" in layout.columns:
        layout.columns.setdefault("author", layout.columns.pop("id"))
    _apply_map(layout, chosen, sample)
    return layout


def _chosen_text(name: str, sample: ColumnSample) -> str:
    if (column := find_column(name, list(sample))) is None:
        raise NoSuchTextError(*unknown("column", name, sample).args)
    return column


class _Known:
    """The columns under their folded names."""

    def __init__(self, sample: ColumnSample, root: str = "") -> None:
        self.sample = sample
        self.columns: dict[str, str] = {}
        for column in sorted(sample, key=lambda column: not column.startswith(root)):
            self.columns.setdefault(fold_name(column.removeprefix(root)), column)

    def has(self, *wanted: str) -> bool:
        return all(fold_name(name) in self.columns for name in wanted)

    def drop(self, *folded: str) -> list[str]:
        return [self.columns.pop(name) for name in folded if name in self.columns]

    def present(self, folded: Iterable[str]) -> list[str]:
        """Return the columns of these names in that order, but the empty ones last."""
        found = [self.columns[name] for name in dict.fromkeys(folded) if name in self.columns]
        return sorted(found, key=lambda column: not any(map(cell_value, self.sample[column])))

    def candidates(self, name: str) -> list[str]:
        return [
            column
            for column in self.present(NAMES[name])
            if _can_be(name, column, self.sample[column])
        ]

    def fields(self) -> dict[str, str]:
        found = {name: self.candidates(name) for name in NAMES if name != "text"}
        return {name: columns[0] for name, columns in found.items() if columns}

    def refresh(self, columns: dict[str, str], name: str) -> None:
        columns.pop(name, None)
        if found := self.candidates(name):
            columns[name] = found[0]


def _mostly(test: Callable[[Any], Any], cells: Iterable[Any]) -> bool:
    results = [bool(test(cell)) for cell in cells if cell_value(cell)]
    return 2 * sum(results) > len(results)


def _parses_as(name: str) -> Callable[[Any], bool]:
    return lambda cell: parse_cells(name, [cell])[0] is not None


def _is_ip_region(cell: Any) -> bool:
    return (
        cell_value(cell).startswith("来自") and province(cell_value(cell)[2:].strip()) is not None
    )


def _is_flag_or_list(cell: Any) -> bool:
    return isinstance(cell, list) or cell_value(cell).lower() in ("true", "false")


def _can_be(name: str, column: str, cells: list[Any]) -> bool:
    """Return whether a column's values fit a field, for the names that mean two things."""
    cells = cells[:100]
    if name in COUNTS:
        if column_names.is_text(column) and _mostly(lambda cell: not _parses_as(name)(cell), cells):
            return False
        return not _mostly(_is_flag_or_list, cells)
    if column == "发布于":
        return _mostly(lambda cell: province(cell_value(cell)), cells) == (name == "location")
    return name != "location" or not _mostly(
        lambda cell: _IP_ADDRESS.match(cell_value(cell)), cells
    )


def _text(name: str, sample: ColumnSample, merged: bool) -> str:
    for root in ("", *column_names.WRAPPERS):
        inside = {column: cells for column, cells in sample.items() if column.startswith(root)}
        if found := _texts(_Known(inside, root)):
            filled = [column for column in found if any(map(cell_value, sample[column]))]
            rivals = [column for column in filled if sample[column] != sample[found[0]]]
            is_form = fold_name(found[0].removeprefix(root)) in column_names.TEXT_FORMS
            if rivals and not is_form and not merged:
                raise SenticliError(
                    f"In {name}, the text could be {found[0]} or {rivals[0]}. "
                    f"Choose with --text-column.\nIts columns: {listing(sample)}."
                )
            return found[0]
    of_authors = _Known(sample).fields().keys() & {"gender", "followers", "birthday", "posts"}
    advice = (
        "It looks like a users table: pass it with --users, or name the text with --text-column"
        if of_authors
        else "Name it with --text-column"
    )
    raise NoPostsError(f"{name} has no known text column. {advice}.\nColumns: {listing(sample)}.")


def _texts(known: _Known) -> list[str]:
    def is_prose(column: str) -> bool:
        cells = known.sample[column][:100]
        has_lists = any(isinstance(cell, list) for cell in cells)
        return not has_lists and not _mostly(_parses_as("likes"), cells)

    return (
        known.present(NAMES["text"])
        or known.present(["desc"] if column_names.is_note(known.columns) else [])
        or list(filter(is_prose, known.present(column_names.MAYBE_TEXT)))
    )


def _complete_time(layout: Layout, known: _Known, sample: ColumnSample) -> None:
    """Choose the column of the day, and that of the time of day where a sheet has both."""

    def is_clock(column: str) -> bool:
        return _mostly(lambda cell: _CLOCK.fullmatch(cell_value(cell)), sample[column][:100])

    candidates = known.candidates("time")
    days = [column for column in candidates if not is_clock(column)] or candidates
    layout.columns["time"] = days[0]
    following = list(sample)[list(sample).index(days[0]) + 1 :][:1]
    unnamed = [column for column in following if column_names.is_unnamed(column)]
    for clock in filter(is_clock, candidates + unnamed):
        layout.columns.setdefault("clock", clock)
    if (rough := column_names.ROUGH_TIMES.get(days[0])) in days:
        layout.spares["time"] = [rough]


def _apply_map(layout: Layout, chosen: dict[str, str], sample: ColumnSample) -> None:
    """Follow `--map` where this file has the column. A column is then no other field."""
    columns = layout.columns
    found = {name: find_column(column, list(sample)) for name, column in chosen.items() if column}
    for name, column in list(columns.items()):
        if name != "text" and column in found.values():
            del columns[name]
    for name in chosen:
        place = found.get(name)
        if name == "author" and place is None and chosen[name]:
            continue  # the posts and the users table may each have their own name for the key
        for part in (name, *_PARTS.get(name, ())):
            columns.pop(part, None)
            layout.spares.pop(part, None)
        if place is not None:
            is_birthday = name == "age" and _mostly(_parses_as("birthday"), sample[place][:100])
            columns["birthday" if is_birthday else name] = place


#: What else a field can be made from.
_PARTS = {"age": ("birthday",), "birthday": ("age",), "author": ("nickname",), "time": ("clock",)}
