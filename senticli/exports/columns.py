"""Which column holds which field: by the parts of its name, confirmed by a sample of its values."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any

from senticli import cell_kinds, column_names
from senticli.attributes import (
    COUNTS,
    needs_crawl_time,
    parse_cells,
    province,
    region_after_time,
    without_caption,
)
from senticli.cell_kinds import kind_of
from senticli.cells import cell_value
from senticli.column_names import fold_name
from senticli.errors import NoPostsError, SenticliError, UsageError, listing, unknown
from senticli.posts import ATTRIBUTES

type ColumnSample = dict[str, list[Any]]

#: The fields that are recognized. Any other name stands for a column.
KNOWN_FIELDS = ("text", "id", "thread", "author", "nickname", "birthday", *ATTRIBUTES)

#: The fields that users see under the name of another.
SHOWN_AS = {"birthday": "age", "nickname": "author"}

#: What else a field can be made from.
_PARTS = {"age": ("birthday",), "birthday": ("age",), "author": ("nickname",), "time": ("clock",)}

_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d)?")
_ADDRESS = re.compile(r"[\d*]+(\.[\d*]+){3}|https?:")
_CHECKED = 20  # values of a column


class NoSuchTextError(NoPostsError, UsageError):
    """The file lacks the column of --text-column."""


@dataclass
class Layout:
    """Which column holds each field."""

    columns: dict[str, str] = field(default_factory=dict)  # also nickname, title and clock
    spares: dict[str, list[str]] = field(default_factory=dict)  # for records that lack the first
    whole_texts: list[str] = field(default_factory=list)  # of a text that was cut short
    retweeted_texts: list[str] = field(default_factory=list)
    escaped_lines: bool = False  # whether a line end is spelled \n, as twarc-csv does
    guessed_text: bool = False  # whether only its values show which column is the text

    @property
    def root(self) -> str:
        """The keys that wrap each post, such as "data.", or ""."""
        text = self.columns.get("text", "")
        return text[: text.rfind(".") + 1]


def find_column(name: str, columns: Sequence[str]) -> str | None:
    """Return the column that a user means, by its name in any spelling or by its position."""
    if name in columns:
        return name
    if name.isdecimal():
        return columns[int(name)] if int(name) < len(columns) else None
    return next((column for column in columns if fold_name(column) == fold_name(name)), None)


def recognize_posts(
    name: str,
    sample: ColumnSample,
    chosen: dict[str, str],
    merged: bool = False,
    may_guess: bool = False,
) -> Layout:
    """Return where the fields of posts are. A `merged` file has several crawlers' columns.

    With `may_guess`, a lone column of prose is the text, whatever its name.
    """
    layout = Layout()
    if "text" in chosen:
        layout.columns["text"] = _chosen_text(chosen["text"], sample)
    elif text := _named_text(name, sample, merged):
        layout.columns["text"] = text
    else:
        layout.columns["text"], layout.guessed_text = _lone_prose(name, sample, may_guess), True
    columns, text = layout.columns, layout.columns["text"]
    named = _NamedColumns(sample, layout.root, text, merged)
    columns |= named.fields()
    _tell_ids_apart(layout, named)
    _tell_regions_apart(layout, named)
    _complete_time(layout, named)
    _complete_by_values(layout, sample)
    if "text" not in chosen:
        _complete_text(layout, named)
    if merged:  # each crawler's records keep their own names
        for part in columns.keys() & set(KNOWN_FIELDS) - {"text", "location"}:
            others = [one for one in named.candidates(part) if one not in columns.values()]
            layout.spares[part] = others
    _apply_map(layout, chosen, sample)
    return layout


def recognize_users(sample: ColumnSample, chosen: dict[str, str]) -> Layout:
    """Return where the fields of a users table are."""
    root = "user." if all(name.startswith("user.") for name in sample) else ""
    layout = Layout(_NamedColumns(sample, root).fields())
    if "id" in layout.columns:
        layout.columns.setdefault("author", layout.columns.pop("id"))
    _apply_map(layout, chosen, sample)
    return layout


class _NamedColumns:
    """The columns of a sample, by what their names mean."""

    def __init__(
        self, sample: ColumnSample, root: str = "", text: str = "", merged: bool = False
    ) -> None:
        self.sample, self._root, self._merged = sample, root, merged
        self._meanings = [
            (column, meaning)
            for column in sample
            for meaning in column_names.meanings(column.removeprefix(root))
        ]
        own = {meaning.owner for column, meaning in self._meanings if column == text}
        self._meanings = [entry for entry in self._meanings if entry[0] != text]
        owners = {
            meaning.owner
            for column, meaning in self._meanings
            if "text" not in meaning.field and self._is_filled(column)  # `comments` may be a count
        }
        #: Whether the records are comments, so that the columns about a post are their thread's.
        self.of_comments = bool(own & {"comment", "reply"}) or (
            "post" not in own and "comment" in owners
        )

    def has(self, *names: str) -> bool:
        """Return whether there are columns of all these names."""
        folded = {fold_name(column.removeprefix(self._root)) for column in self.sample}
        return folded.issuperset(map(fold_name, names))

    def owned_by(self, owner: str, *fields: str) -> list[str]:
        """Return the columns of these fields whose names say that they are about `owner`."""
        return [
            column
            for name in fields
            for column, meaning in self._meanings
            if meaning[:2] == (name, owner) and self._is_filled(column)
        ]

    def candidates(self, name: str) -> list[str]:
        """Return the columns that may hold a field of the records themselves, the best first."""
        owners = ["comment", "", "reply", "post"] if self.of_comments else ["", "post", "comment"]
        foreign = owners[-1]
        if self._merged or "text" in name:
            owners, foreign = [*owners, "reply"], "nobody"
        found = [
            (column, meaning)
            for column, meaning in self._meanings
            if meaning.field == name
            and meaning.owner in owners
            and meaning.owner != foreign
            and _can_be(name, column, self.sample[column])
            and not (name in COUNTS and meaning.owner == "" and self._follows_the_post(column))
        ]

        def rank(entry: tuple[str, column_names.Meaning]) -> tuple[Any, ...]:
            column, meaning = entry
            by_owner = self.of_comments or name == "id"
            return (
                not self._is_filled(column),
                not _is_confirmed(name, self.sample[column]),
                not column.startswith(self._root),
                owners.index(meaning.owner) if by_owner else meaning.owner == "reply",
                meaning.rank,
            )

        if len(found) > 1:  # ranking parses values, which is slow
            found.sort(key=rank)
        return [column for column, _ in found]

    def fields(self) -> dict[str, str]:
        """Return the best column of each field but the text."""
        found = {name: self.candidates(name) for name in KNOWN_FIELDS if name != "text"}
        return {name: columns[0] for name, columns in found.items() if columns}

    def _follows_the_post(self, column: str) -> bool:
        """Return whether a count is the post's, in a table that repeats it beside each comment."""
        about_post = self.owned_by("post", "text", "nickname", "time")
        if not (self.of_comments and about_post) or self._merged:
            return False
        rows = list(zip(self.sample[about_post[0]], self.sample[column], strict=False))
        pairs = [(one[1], other[1]) for one, other in pairwise(rows) if one[0] == other[0]]
        is_constant = len(pairs) > 1 and all(one == other for one, other in pairs)
        return is_constant and any(cell_value(one) not in ("", "0") for one, _ in pairs)

    def _is_filled(self, column: str) -> bool:
        return any(map(cell_value, self.sample[column]))


def _mostly(test: Callable[[Any], Any], cells: Sequence[Any]) -> bool:
    """Return whether most of the first values pass a test."""
    values = list(islice(filter(cell_value, cells), _CHECKED))
    lead = 0  # of the values that pass over those that fail
    for checked, value in enumerate(values, 1):
        lead += 1 if test(value) else -1
        if abs(lead) > len(values) - checked:
            break
    return lead > 0


def _parses_as(name: str) -> Callable[[Any], bool]:
    return lambda cell: parse_cells(name, [cell])[0] is not None


def _names_a_province(cell: Any) -> bool:
    region = without_caption(cell_value(cell))
    return not region.isdecimal() and province(region) is not None


def _is_partial_time(cell: Any) -> bool:
    return kind_of(cell) == cell_kinds.WORD and needs_crawl_time(cell)


def _is_no_count(cell: Any) -> bool:
    kinds = (cell_kinds.FLAG, cell_kinds.WORD, cell_kinds.SENTENCE, cell_kinds.LINK)
    return isinstance(cell, list) or (kind_of(cell) in kinds and not _parses_as("likes")(cell))


def _is_confirmed(name: str, cells: list[Any]) -> bool:
    """Return whether most values parse. Such a column wins over one with a better name."""
    if name == "location":
        return _mostly(_names_a_province, cells)
    return name not in ("time", "gender", "age", *COUNTS) or _mostly(_parses_as(name), cells)


def _can_be(name: str, column: str, cells: list[Any]) -> bool:
    """Return whether a column's values fit a field, for the names that mean two things."""
    if name in COUNTS:
        return not _mostly(_is_no_count, cells)
    if name == "maybe text":
        has_lists = any(isinstance(cell, list) for cell in cells)
        return not has_lists and not _mostly(_parses_as("likes"), cells)
    if {"time", "location"} <= column_names.fields_of(column):
        return _mostly(_names_a_province, cells) == (name == "location")
    return name != "location" or not _mostly(lambda cell: _ADDRESS.match(cell_value(cell)), cells)


def _distinct(cells: Iterable[Any]) -> int:
    return len(set(map(cell_value, cells)) - {""})


def other_texts(sample: ColumnSample, root: str) -> list[str]:
    """Return the columns that hold the text of a record without the usual one."""
    for inside in dict.fromkeys((root, "", *column_names.WRAPPERS)):
        named = _NamedColumns(sample, inside)
        if found := named.candidates("text") or named.candidates("maybe text"):
            return found
    return ["desc"] if "desc" in sample else []


def _chosen_text(name: str, sample: ColumnSample) -> str:
    if (column := find_column(name, list(sample))) is None:
        raise NoSuchTextError(*unknown("column", name, sample).args)
    return column


def _named_text(name: str, sample: ColumnSample, merged: bool) -> str | None:
    """Return the column whose name says that it is the text."""
    for root in ("", *column_names.WRAPPERS):
        inside = {column: cells for column, cells in sample.items() if column.startswith(root)}
        named = _NamedColumns(inside, root)
        is_note = column_names.is_note([column.removeprefix(root) for column in inside])
        found = named.candidates("text") or ([root + "desc"] if is_note else [])
        if found := found or named.candidates("maybe text"):
            return found[0] if merged else _among_rivals(name, found, sample, root)
    return None


def _among_rivals(name: str, columns: list[str], sample: ColumnSample, root: str) -> str:
    """Choose among the columns that are all called a text."""
    # Beside comments, the text of the post that they answer is the same in many rows.
    most = max(_distinct(sample[column]) for column in columns)
    varied = [column for column in columns if not _is_repeated(sample[column], most)] or columns[:1]
    first, *others = varied
    if fold_name(first.removeprefix(root)) in ("textraw", "fulltext", "text"):
        return first  # the APIs' names, beside which all else is the same text in another form
    for other in others:
        is_reply = column_names.meanings(other.removeprefix(root))[0].owner == "reply"
        if not (sample[other] == sample[first] or is_reply or column_names.is_whole_text(other)):
            raise SenticliError(
                f"In {name}, the text could be {first} or {other}. "
                f"Choose with --text-column.\nIts columns: {listing(sample)}."
            )
    return first


def _is_repeated(cells: list[Any], texts: int) -> bool:
    """Return whether a column has one value for every two or more of so many texts."""
    return 2 * _distinct(cells) <= min(texts, sum(bool(cell_value(cell)) for cell in cells))


def _lone_prose(name: str, sample: ColumnSample, may_guess: bool) -> str:
    """Return the one column of prose, in a file where no name says which is the text."""
    named = _NamedColumns(sample).fields()
    of_authors = named.keys() & {"gender", "followers", "birthday", "posts"}
    is_users = of_authors and any(map(column_names.is_bio, sample))
    prose = [
        column
        for column, cells in sample.items()
        if column not in named.values() and cell_kinds.is_prose(cells)
    ]
    if may_guess and len(prose) == 1 and not is_users:
        return prose[0]
    advice = (
        "It looks like a users table: pass it with --users, or name the text with --text-column"
        if of_authors
        else "Name it with --text-column"
    )
    raise NoPostsError(f"{name} has no known text column. {advice}.\nColumns: {listing(sample)}.")


def _complete_text(layout: Layout, named: _NamedColumns) -> None:
    """Find where else a record may have its text, the rest of it, or a title."""
    text, root = layout.columns["text"], layout.root
    # Joined files, or two versions of an API, may have the text under two keys.
    layout.spares["text"] = named.candidates("text") + named.candidates("maybe text")
    layout.whole_texts = [
        column
        for column in named.sample
        if column != text and column_names.is_whole_text(column.removeprefix(root))
    ]
    if named.has("author_id") or named.has("id_str"):
        layout.retweeted_texts = [root + key for key in column_names.RETWEETED_TEXT_KEYS]
    title = next(
        (one for one in named.sample if fold_name(one.removeprefix(root)) == "title"), None
    )
    if title and text == root + "desc":
        layout.columns["title"] = title
    elif title and "thread" not in layout.columns and named.owned_by("post", "id"):
        layout.columns["bare title"] = title  # a video may have nothing else


def _tell_ids_apart(layout: Layout, named: _NamedColumns) -> None:
    """Decide whether a post's id is the record's own, or that of the thread which it answers."""
    columns, sample = layout.columns, named.sample
    if named.has("rpid", "mid"):  # on Bilibili, mid is the member's id
        columns.setdefault("author", named.owned_by("post", "second id")[0])
    of_posts = named.owned_by("post", "id")
    second = [one for one in named.owned_by("post", "second id") if one not in columns.values()]
    own = [one for one in named.candidates("id") if one not in of_posts]
    # A database numbers its rows, and that is nobody's id.
    is_counter = bool(own) and sample[own[0]][:2] in ([1, 2], ["1", "2"], [1], ["1"])
    texts = _distinct(sample[columns["text"]])

    def is_thread(column: str) -> bool:
        cells = sample[column]
        is_rounded = any("E+" in cell_value(cell) for cell in cells[:_CHECKED])
        is_shared = _is_repeated(cells, texts) and not is_rounded
        is_other = (
            bool(own) and not is_counter and _distinct(cells + sample[own[0]]) > _distinct(cells)
        )
        is_shared &= not (own and fold_name(column) == "bid")  # the same post, in base 62
        return named.of_comments or is_shared or (is_other and column in of_posts)

    threads = list(filter(is_thread, of_posts + second))
    ids = [one for one in of_posts if one not in threads]
    ids = [*ids, *own] if is_counter else [*own, *ids]
    ids += [one for one in second if one not in threads]
    if threads:
        columns.setdefault("thread", threads[0])
    if ids:
        columns["id"] = ids[0]
    elif columns.get("id") in threads:
        del columns["id"]


def _tell_regions_apart(layout: Layout, named: _NamedColumns) -> None:
    """Decide what is the author's region, a check-in and a device, whose names overlap."""
    columns, sample = layout.columns, named.sample
    # weibo-crawler's `location` is the check-in; the home region is the user's.
    if named.has("location") and (named.has("user.location") or named.has("bid", "pics")):
        regions = named.candidates("location")
        columns.pop("location", None)
        for column in regions:
            is_own = fold_name(column.removeprefix(layout.root)) == "location"
            columns.setdefault("place" if is_own else "location", column)
    # On a comment from the API, `source` is 来自河南. No comment has a check-in.
    for name in ("device", "place"):
        cells = sample[columns[name]] if name in columns else []
        has_captions = _mostly(
            lambda cell: without_caption(cell_value(cell)) != cell_value(cell), cells
        )
        if (name == "device" or named.of_comments or has_captions) and _mostly(
            _names_a_province, cells
        ):
            columns.setdefault("location", columns.pop(name))


def _complete_time(layout: Layout, named: _NamedColumns) -> None:
    """Choose the column of the day, and that of the time of day where a sheet has both."""
    sample = named.sample

    def is_clock(column: str) -> bool:
        return _mostly(lambda cell: _CLOCK.fullmatch(cell_value(cell)), sample[column])

    def is_unnamed_day(column: str) -> bool:
        return column_names.is_unnamed(column) and _mostly(
            lambda cell: kind_of(cell) == cell_kinds.DATE or _is_partial_time(cell), sample[column]
        )

    candidates = named.candidates("time")
    if not candidates and len(candidates := list(filter(is_unnamed_day, sample))) != 1:
        return
    days = [column for column in candidates if not is_clock(column)] or candidates
    layout.columns["time"] = days[0]
    following = list(sample)[list(sample).index(days[0]) + 1 :][:1]
    unnamed = [column for column in following if column_names.is_unnamed(column)]
    for clock in filter(is_clock, candidates + unnamed):
        layout.columns.setdefault("clock", clock)
    if (rough := column_names.ROUGH_TIMES.get(days[0])) in days:
        layout.spares["time"] = [rough]


def _complete_by_values(layout: Layout, sample: ColumnSample) -> None:
    """Find the attributes that no name tells: in a column without one, or after the time."""
    columns = layout.columns
    for column in filter(column_names.is_unnamed, sample):
        if _mostly(_parses_as("gender"), sample[column]):
            columns.setdefault("gender", column)
    times = sample[columns["time"]] if "time" in columns else []
    if _mostly(lambda cell: province(region_after_time(cell)), times):
        columns.setdefault("location", columns["time"])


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
            is_birthday = name == "age" and _mostly(_parses_as("birthday"), sample[place])
            columns["birthday" if is_birthday else name] = place
