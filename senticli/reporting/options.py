"""The options that `report` and `sample` share."""

from typing import Annotated, Any

from senticli import options as shared
from senticli.options import Names, Option
from senticli.reporting.labeled.selection import Moment

_PANEL = "Which posts count"

LabeledInput = Annotated[Any, shared.input_files("Files that `label` wrote.")]
Language = Annotated[str, Option("English or Chinese.", "en|zh")]
Since = Annotated[Moment, Option("The first day or time.", "DATE", typed_as=str, panel=_PANEL)]
Until = Annotated[Moment, Option("The last day or time.", "DATE", typed_as=str, panel=_PANEL)]
Match = Annotated[
    Names | None, Option("Only posts with one of these words.", "A,B", typed_as=str, panel=_PANEL)
]
Exclude = Annotated[
    Names | None, Option("No post with one of these words.", "A,B", typed_as=str, panel=_PANEL)
]
Dedupe = Annotated[
    str,
    Option(
        "What duplicates share. auto: id, author and text, or else author, time and text.",
        "auto|none|A,B",
        panel=_PANEL,
    ),
]
Prefix = Annotated[str | None, Option("Of the predictions, if the file has several sets.", "P")]
UsedModel = Annotated[
    Any, Option("The model that labeled, if it has moved.", "NAME|DIR", typed_as=str)
]
