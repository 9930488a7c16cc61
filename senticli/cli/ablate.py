"""`senticli ablate`."""

from typing import Any

from senticli.cli.console import out, plain, table
from senticli.cli.options import Json, options_of
from senticli.cli.progress import TerminalListener
from senticli.cli.studies import show_study
from senticli.options import PathName
from senticli.studies import ablate, tables


@options_of(ablate)
def command(as_json: Json = False, output: PathName = "ablation-{study}", **arguments: Any) -> None:
    """Example: senticli ablate labeled.jsonl --attrs age,location"""
    with TerminalListener() as listener:
        results: Any = ablate(**arguments, output=output, listener=listener).attrs
    show_study(results, as_json, f"senticli ablate my-labels.csv --attrs {arguments['attrs']}")
    if as_json:
        return
    for baseline, rows in tables.rows_by("baseline", results["variants"]).items():
        out.print("", table(*tables.ablation_table(rows), title=f"Against {baseline}"), "")
        for line in filter(None, (row["conclusion"] for row in rows)):
            out.print(plain(line))
    out.print("", plain(tables.LEGEND, "dim"), "", sep="\n")
    out.print(plain(f"The best variant is {results['best']}. To train it:"))
    out.print(plain(results["command"], "bold"), soft_wrap=True)
