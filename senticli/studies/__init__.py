"""The experiments of the paper: `senticli.ablate` and `senticli.compare`."""

from senticli.studies.api import ablate, compare
from senticli.studies.tables import (
    LEGEND,
    ablation_table,
    caveats,
    cost_table,
    rows_by,
    score_table,
    subset_title,
)

__all__ = [
    "LEGEND",
    "ablate",
    "ablation_table",
    "caveats",
    "compare",
    "cost_table",
    "rows_by",
    "score_table",
    "subset_title",
]
