"""`senticli compare`."""

from typing import Any

from senticli.cli.console import out, plain, table
from senticli.cli.options import Json, options_of
from senticli.cli.progress import TerminalListener
from senticli.cli.studies import show_study
from senticli.options import PathName
from senticli.studies import compare, tables


@options_of(compare)
def command(
    as_json: Json = False, output: PathName = "comparison-{study}", **arguments: Any
) -> None:
    """Example: senticli compare labeled.jsonl --recipes textcnn,textrnn,ucrnn"""
    with TerminalListener() as listener:
        results: Any = compare(**arguments, output=output, listener=listener).attrs
    show_study(results, as_json, "senticli compare my-labels.csv")
    if as_json:
        return
    for rows in tables.rows_by("subset", results["variants"]).values():
        out.print("", table(*tables.score_table(rows), title=tables.subset_title(rows[0])))
        out.print("", table(*tables.cost_table(rows)))
    out.print("", plain(tables.LEGEND, "dim"), sep="\n")
