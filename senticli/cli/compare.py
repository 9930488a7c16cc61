from pathlib import Path
from typing import Annotated, Any

import typer

from senticli.cli import options as shared
from senticli.errors import UsageError


@shared.reads_posts
def command(
    data: Annotated[
        list[Path] | None, typer.Argument(help="Labeled posts; synthetic ones if unset.")
    ] = None,
    recipes: Annotated[
        str | None, typer.Option(metavar="A,B", help="The recipes; the paper's six if unset.")
    ] = None,
    attrs: Annotated[
        str | None, typer.Option(metavar="A,B|all|none", help="For the recipes that read any.")
    ] = None,
    sizes: Annotated[
        str | None, typer.Option(metavar="N,N,N", help="Training posts in each subset.")
    ] = None,
    folds: Annotated[int, typer.Option(metavar="N", help="How many of five folds to run.")] = 5,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="DIR", help="For results; comparison-ID if unset."),
    ] = None,
    json: shared.Json = False,
    force: shared.Force = False,
    seed: shared.Seed = 0,
    workers: shared.Workers = None,
    settings: shared.Set = None,
    target: shared.Target = None,
    classes: shared.Classes = None,
    **reading: Any,
) -> None:
    """Compare the paper's six models, trained from scratch.

    Example: senticli compare labeled.jsonl --recipes textcnn,textrnn,ucrnn
    """
    from senticli.cli.study_output import StudyProgress, show_caveats, show_files
    from senticli.exports.sources import find_inputs
    from senticli.studies.comparison import compare

    if not all(size.isdecimal() and int(size) for size in shared.listed(sizes)):
        raise UsageError(f"--sizes takes numbers of posts, as in 500,1000,2000, not '{sizes}'.")
    with StudyProgress() as progress:
        results: Any = compare(
            find_inputs(data) if data else None,
            recipes=shared.listed(recipes),
            attrs=attrs,
            sizes=[int(size) for size in shared.listed(sizes)],
            folds=folds,
            settings=shared.pairs("--set", settings),
            target=target or (),
            classes=shared.pairs("--classes", shared.listed(classes)),
            seed=seed,
            workers=workers,
            output=output or "comparison-{study}",
            force=force,
            listener=progress,
            **reading,
        ).attrs
    show_files(results, "senticli compare my-labels.csv")
    show_caveats(results, json)
    if not json:
        _show(results)


def _show(results: dict[str, Any]) -> None:
    from senticli.cli.console import out, plain, table
    from senticli.studies import tables

    for rows in tables.by("subset", results["variants"]).values():
        out.print("", table(*tables.score_table(rows), title=tables.subset_title(rows[0])))
        out.print("", table(*tables.cost_table(rows)))
    out.print("", plain(tables.LEGEND, "dim"), sep="\n")
