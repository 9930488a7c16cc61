"""What the first records of an export show, for telling the user before any work is done."""

from dataclasses import replace
from typing import Any

from senticli import column_names
from senticli.attributes import DayOrder, TimeContext, needs_crawl_time, parse_cells, unparsed
from senticli.cells import cell_value
from senticli.exports.columns import SHOWN_AS
from senticli.exports.export import Export
from senticli.exports.notes import CRAWLED_ADVICE
from senticli.posts import ATTRIBUTES

_CHECKED = 200  # of a field's first values
_MANY = 0.2  # of those


def reading_notes(export: Export) -> list[str]:
    """Return what the user should know of how the file is read."""
    layout, lines = export.parser.layout, list(export.reader.notes)
    if layout.guessed_text:
        text = layout.columns["text"]
        lines.append(f"No name says which column is the text, so {text} is taken.")
    return lines + [
        f"The texts under {column} stay inside their records, and get no labels."
        for column, cells in export.sample.items()
        if column_names.is_known(column) and any(map(_lists_texts, cells))
    ]


def _lists_texts(cell: Any) -> bool:
    first = cell[0] if isinstance(cell, list) and cell else None
    return isinstance(first, dict) and any(map(column_names.is_text, map(str, first)))


def filled_attributes(export: Export) -> set[str]:
    """Return the attributes of which the first records, or the users table, have any value."""
    own = {name: export.sample.get(one, []) for name, one in export.parser.layout.columns.items()}
    return {
        SHOWN_AS.get(name, name)
        for name, cells in (*own.items(), *export.joined_sample.items())
        if name in (*ATTRIBUTES, "birthday")
        and any(value is not None for value in _parsed(name, cells, export.parser.times))
    }


def parsing_notes(export: Export) -> list[str]:
    """Return a line for each attribute of which many of the first values don't parse."""
    lines = []
    for name, column in export.parser.layout.columns.items():
        if name not in ATTRIBUTES:
            continue
        values = _parsed(name, export.sample[column], export.parser.times)
        failed = unparsed(name, export.sample[column][:_CHECKED], values)
        if len(failed) <= _MANY * len(values):
            continue
        # A later record may show the order of day and month. That takes a pass, so it comes last.
        if not (name == "time" and DayOrder(failed) and export.parser_for([name]).times.order):
            lines.append(_unparsed_note(name, column, failed))
    return lines


def _parsed(name: str, cells: list[Any], times: TimeContext) -> list[Any]:
    """Parse a column's first cells. All of them settle the order of day and month."""
    order = DayOrder(cells).order if name == "time" else None
    return parse_cells(name, cells[:_CHECKED], replace(times, order=order))


def _unparsed_note(name: str, column: str, failed: list[Any]) -> str:
    """Return the line about an attribute of which many values don't parse, with the way out."""
    advice = f"If another column has it, pass --map {name}=COLUMN."
    if name == "time" and any(map(needs_crawl_time, failed)):
        advice = CRAWLED_ADVICE
    elif name == "time" and DayOrder(failed):
        advice = "Nothing shows whether the day or the month comes first. Save them as 2024-01-31."
    example = cell_value(failed[0])[:30]
    return f"Many values of {column}, such as {example}, don't parse as {name}. {advice}"
