"""An ablation as an offline page."""

from senticli.pages import figures
from senticli.pages.blocks import Block, Chart, Section, Table, Text
from senticli.pages.page import render
from senticli.studies import tables
from senticli.studies.results import Results, caveats


def ablation_page(results: Results) -> str:
    rows = results["variants"]
    tested = [row for row in rows if row["name"] != row["baseline"]]
    findings: list[Block] = [Text(line, "caveat") for line in caveats(results)]
    for baseline, own in tables.by("baseline", rows).items():
        shown = [row for row in own if row in tested]
        spans = [tuple(100 * row[k] for k in ("delta", "delta_low", "delta_high")) for row in shown]
        figure = figures.intervals(
            [row["name"] for row in shown], {"Difference": spans}, x_title="Points of macro-F1"
        )
        figure["layout"]["xaxis"]["rangemode"] = "tozero"
        findings += [Chart(figure, f"Against {baseline}"), Table(*tables.ablation_table(own))]
        findings += [Text(row["conclusion"]) for row in shown]
    findings.append(Text(tables.LEGEND, "note"))

    keys = ("name", "coverage", "tie_by_value", "tie_by_absence")
    attributes = Table(
        ["Attribute", "Coverage", "Tie to the label", "Tie of its absence"],
        [[entry[key] for key in keys] for entry in results["attributes"]],
        formats=["", ".0%", ".2f", ".2f"],
    )
    ties = Text("Ties are Cramér's V, from 0 to 1, and 0 where chance explains them.", "note")
    advice = [Text(f"The best variant is {results['best']}."), Text(results["command"], "cite")]
    return render(
        "Ablation on synthetic posts" if results["synthetic"] else "Ablation",
        [
            Section("Findings", findings),
            Section("What to train", advice),
            Section("Attributes by themselves", [attributes, ties]),
            Section("Data", [Text(note) for note in results["notes"]]),
        ],
        subtitle=(
            f"Target {results['target']}, {results['n']:,} posts, {results['folds']} folds by "
            f"author, seed {results['seed']}"
        ),
    )
