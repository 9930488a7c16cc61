"""A comparison as an offline page."""

from typing import Any

from senticli.pages import figures
from senticli.pages.blocks import Block, Chart, Grid, Section, Table, Text
from senticli.pages.page import render
from senticli.studies import tables
from senticli.studies.results import Results, caveats

_CURVES = {"train_loss": "Training loss", "validation_loss": "Validation loss"}
_TIMES = {"seconds_per_epoch": "Seconds an epoch", "seconds_to_converge": "Seconds to converge"}


def comparison_page(results: Results) -> str:
    about: list[Block] = [Text(line, "caveat") for line in caveats(results)]
    about += [Text(note) for note in results["notes"]]
    about.append(Text(f"{tables.LEGEND} Loss curves are those of the first fold.", "note"))
    sections = [Section("Data", about)]
    for name, rows in tables.by("subset", results["variants"]).items():
        curves = {row["recipe"]: results["curves"][row["name"]] for row in rows}
        charts = [_losses(curves, key, title) for key, title in _CURVES.items()]
        charts += [_times(rows, key, title) for key, title in _TIMES.items()]
        blocks: list[Block] = [
            Table(*tables.score_table(rows), title=tables.subset_title(rows[0])),
            Table(*tables.cost_table(rows)),
            Grid(charts),
        ]
        sections.append(Section(name.capitalize(), blocks))
    return render(
        "Comparison on synthetic posts" if results["synthetic"] else "Comparison",
        sections,
        subtitle=(
            f"Target {results['target']}, balanced subsets of {results['n']:,} posts, "
            f"{results['folds']} folds by author, seed {results['seed']}"
        ),
    )


def _losses(curves: dict[str, dict[str, list[float]]], key: str, title: str) -> Chart:
    epochs = max(len(curve[key]) for curve in curves.values())
    series = {name: [*curve[key], *[None] * epochs][:epochs] for name, curve in curves.items()}
    return Chart(figures.lines(range(1, epochs + 1), series, x_title="Epoch"), title)


def _times(rows: list[dict[str, Any]], key: str, title: str) -> Chart:
    figure = figures.columns([row["recipe"] for row in rows], [row[key] for row in rows])
    return Chart(figure, title)
