"""Finding the header among the first rows of a table, and naming the columns."""

import re
from collections.abc import Sequence
from typing import Any

from senticli import column_names
from senticli.cell_kinds import BLANK, CODE, LONG_NUMBER, SENTENCE, WORD, is_prose, kind_of
from senticli.errors import NoPostsError, SenticliError, listing
from senticli.formats.records import Hints

#: How many rows, blank ones aside, may stand above the header; and how many of them as its title.
_ABOVE, _TITLES = 15, 4

_NUMBER = re.compile(r"\s*[-+]?\d[\d.:/ E+-]*\s*")

type Rows = Sequence[Sequence[Any]]


def filled(row: Sequence[Any]) -> list[str]:
    """Return the text of each cell that has any."""
    return [text for cell in row if (text := str(cell).strip())]


def is_number(cell: Any) -> bool:
    """Return whether a cell is a number, a date or a time."""
    return _NUMBER.fullmatch(str(cell)) is not None


def is_wordy(row: Sequence[Any]) -> bool:
    """Return whether no cell of a row is a number."""
    return not any(map(is_number, row))


def known_names(row: Sequence[Any], chosen: str | None) -> int:
    """Count a row's names of columns. The one that the user chose counts double."""
    cells = {cell for cell in filled(row) if len(cell) < 100}
    named = (
        chosen
        and not chosen.isdecimal()
        and column_names.fold_name(chosen) in map(column_names.fold_name, cells)
    )
    return sum(map(column_names.is_known, cells)) + (2 if named else 0)


def find_header(rows: Rows, chosen: str | None) -> int | None:
    """Return the row with the most known names, if the rows above it can be titles."""
    first = [at for at, row in enumerate(rows) if filled(row)][: _ABOVE + 1]
    best, most = None, 0
    for number, at in enumerate(first):
        cells, known = filled(rows[at]), known_names(rows[at], chosen)
        narrower = all(len(filled(rows[above])) < len(cells) for above in first[:number])
        set_apart = number <= 3 and column_names.is_sure_text(cells[0]) and not filled(rows[at - 1])
        # A post can be the word 评论, and a count the word 赞: so lower down, ask for more.
        likely = is_wordy(cells) and (known > 1 or narrower or set_apart)
        if known > most and (number == 0 or likely) and (best is None or number <= 3 or narrower):
            best, most = at, known
            if known > 1 and any(map(column_names.is_text, cells)):
                break
    return best


def table_rows(rows: Rows, width: int) -> list[Any]:
    """Return the rows that show a table's columns: no blank ones, and no titles or remarks."""
    rows = [row for row in rows if filled(row)]
    several = [row for row in rows if len(filled(row)) > 1]
    return several if width > 1 and 2 * len(several) > len(rows) else rows


def has_header(rows: Rows) -> bool:
    """Return whether words stand above numbers, dates or links, as in a header of unknown names."""
    first, *others = rows
    if not others or not is_wordy(first) or not _is_bare(first):
        return False
    columns = zip(*others[:20], strict=False)
    return any({WORD, SENTENCE, BLANK}.isdisjoint(map(kind_of, column)) for column in columns)


def _is_bare(row: Sequence[Any]) -> bool:
    """Return whether a row has only words, which may be names of columns."""
    return {WORD, CODE, BLANK}.issuperset(map(kind_of, row))


def titles_above(rows: Rows, header: int) -> list[str] | None:
    """Return the title lines above a header, or None if those rows may be posts."""
    above = [row for row in rows[:header] if filled(row) and not str(row[0]).startswith("sep=")]
    records = [_kinds(row) for row in rows[header + 1 : header + 20]]
    titles = [" ".join(filled(row)) for row in above]
    if len(above) > _TITLES or any(re.search("[，。！？]", title) for title in titles):
        return None
    return None if any(len(filled(row)) > 1 and _kinds(row) in records for row in above) else titles


def _kinds(row: Sequence[Any]) -> list[str]:
    return [WORD if kind == SENTENCE else kind for kind in map(kind_of, row) if kind != BLANK]


def name_columns(header: Sequence[Any]) -> list[str]:
    """Return a name for each cell of a header, and no two alike."""
    columns: dict[str, None] = {}
    for position, cell in enumerate(header):
        name = str(cell) if str(cell).strip() else column_names.unnamed(position)
        while name in columns:
            name = f"{name}_{position}"
        columns[name] = None
    return list(columns)


def headless_names(name: str, rows: Rows, width: int, hints: Hints) -> list[str]:
    """Name the columns of a table without a header. Of several, one of prose is the text."""
    chosen = "0" if hints.of_users else hints.text_column
    if width == 1:
        return ["text"]
    if not chosen and not any(filled(row[1:]) for row in rows):
        chosen = "0"
    prose = [at for at in range(width) if is_prose([row[at] for row in rows if at < len(row)])]
    if not chosen and hints.may_guess and len(prose) == 1 and not _is_bare(rows[0]):
        chosen = str(prose[0])
    if not (chosen and chosen.isdecimal()):
        words = [["" if is_number(cell) else str(cell) for cell in row] for row in rows]
        lengths = [sum(len(row[at]) for row in words if at < len(row)) for at in range(width)]
        raise NoPostsError(
            f"{name} has no header that names a text column. Give its name, or its position "
            f"from 0, as in --text-column {lengths.index(max(lengths))}.\n"
            f"The first row: {listing(map(str, rows[0]))}."
        )
    if int(chosen) >= width:
        raise SenticliError(f"{name} has {width} columns, so --text-column is 0 to {width - 1}.")
    columns = [column_names.unnamed(position) for position in range(width)]
    if 2 * sum(kind_of(row[0]) == LONG_NUMBER for row in rows) > len(rows):
        columns[0] = "id"
    columns[int(chosen)] = "text"
    return columns


def header_notes(columns: list[str], titles: list[str] | None, has_header: bool) -> list[str]:
    """Return what the user should know of how the top of a table was read."""
    notes = [f"Left out the title above the table: {listing(titles)}"] if titles else []
    if not has_header and len(columns) > 1:
        notes.append(f"There is no header. The text is in column {columns.index('text')}, from 0.")
    return notes
