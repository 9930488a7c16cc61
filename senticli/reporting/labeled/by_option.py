"""The groupings that --by names."""

from collections.abc import Sequence

from senticli.errors import UsageError
from senticli.options import split_names
from senticli.posts import ATTRIBUTES
from senticli.reporting.labeled.files import LabeledFiles
from senticli.reporting.labeled.groupings import GROUPINGS, Grouping, by_column
from senticli.reporting.labeled.privacy import is_personal


def asked_groupings(by: Sequence[str], labeled: LabeledFiles) -> list[list[Grouping]]:
    """Return the groupings, or pairs of them, that --by asks for."""
    wanted = []
    for option in by:
        names = [option] if option in labeled.first.columns else dict.fromkeys(split_names(option))
        if len(names) not in (1, 2):
            raise UsageError(f"--by takes a column or a pair, not '{option}'. It can be repeated.")
        if len(names) == 1 and _is_thread(next(iter(names)), labeled):
            continue  # every report has a table of threads
        wanted.append(tuple(_named(name, labeled) for name in names))
    return [list(parts) for parts in dict.fromkeys(wanted)]


def _is_thread(name: str, labeled: LabeledFiles) -> bool:
    column = labeled.first.parser.layout.columns.get("thread")
    return column is not None and name.lower() in ("thread", column.lower())


def _named(name: str, labeled: LabeledFiles) -> Grouping:
    export = labeled.first
    fields = {column: field for field, column in export.parser.layout.columns.items()}
    ours = GROUPINGS.get(name.lower())
    # A file may have its own `day` or `hashtag`.
    if ours and (ours.name in ATTRIBUTES or name not in export.columns or name in fields):
        return ours
    column = labeled.column(name, GROUPINGS)
    if fields.get(column) in GROUPINGS:
        return GROUPINGS[fields[column]]
    if fields.get(column) in ("text", "id", "thread", "author", "nickname") or is_personal(column):
        raise UsageError(
            f"--by {name} would put names or ids on the page. Group by another column."
        )
    return by_column(column)
