"""A study's results as tables of text, for the terminal and the page alike."""

from typing import Any

from senticli.studies.synthetic import PLANTED

type Results = dict[str, Any]  # what --json prints
type Row = dict[str, Any]  # of its variants
type TextTable = tuple[list[str], list[list[str]]]  # a header, and the lines under it

LEGEND = (
    "Scores are percentages, F1 is macro-F1, and differences are points of it. Intervals (95% or "
    "more) cover the noise of sampling and of training; verdicts have Holm's correction."
)


def caveats(results: Results) -> list[str]:
    """Return what a reader must see before the numbers."""
    synthetic = [f"These posts are synthetic. {PLANTED}"] if results["synthetic"] else []
    return [*synthetic, *results.get("warnings", [])]


def rows_by(field: str, rows: list[Row]) -> dict[str, list[Row]]:
    """Group rows by the value of a field."""
    return {row[field]: [one for one in rows if one[field] == row[field]] for row in rows}


def ablation_table(rows: list[Row]) -> TextTable:
    """Return the scores and verdicts of an ablation's variants."""
    header = ["Variant", "Coverage", "Accuracy", "F1", "Diff.", "Interval", "Verdict"]
    return header, [
        [
            row["name"],
            "" if row["coverage"] is None else f"{row['coverage']:.0%}",
            *_percentages(row, "accuracy", "macro_f1"),
            *_difference(row),
        ]
        for row in rows
    ]


def score_table(rows: list[Row]) -> TextTable:
    """Return the scores and verdicts of a comparison's recipes."""
    header = ["Recipe", "Accuracy", "Prec.", "Recall", "F1", "Diff.", "Interval", "Verdict"]
    scores = ("accuracy", "precision", "recall", "macro_f1")
    return header, [[row["recipe"], *_percentages(row, *scores), *_difference(row)] for row in rows]


def cost_table(rows: list[Row]) -> TextTable:
    """Return the sizes and training times of a comparison's recipes."""
    header = [
        "Recipe",
        "Parameters",
        "Seconds an epoch",
        "Epochs to converge",
        "Seconds to converge",
    ]
    return header, [
        [
            row["recipe"],
            f"{row['parameters']:,}",
            f"{row['seconds_per_epoch']:.2f}",
            f"{row['epochs_to_converge']:.1f}",
            f"{row['seconds_to_converge']:.1f}",
        ]
        for row in rows
    ]


def subset_title(row: Row) -> str:
    """Return the title of the subset that a row belongs to."""
    return f"{row['subset']}: {row['n_train']:,} posts to train on, {row['n_test']:,} to test"


def _percentages(row: Row, *names: str) -> list[str]:
    return [f"{100 * row[name]:.1f}" for name in names]


def _difference(row: Row) -> list[str]:
    if row["name"] == row["baseline"]:
        return ["", "", "baseline"]
    delta, low, high = (f"{100 * row[name]:+.1f}" for name in ("delta", "delta_low", "delta_high"))
    return [delta, f"{low} to {high}", row["verdict"]]
