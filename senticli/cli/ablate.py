from pathlib import Path
from typing import Annotated, Any

import typer

from senticli.cli import options as shared


@shared.reads_posts
def command(
    attrs: Annotated[str, typer.Option(metavar="A,B|all", help="The attributes to study.")],
    data: Annotated[
        list[Path] | None, typer.Argument(help="Labeled posts; synthetic ones if unset.")
    ] = None,
    recipes: Annotated[
        str | None, typer.Option(metavar="A,B", help="Other recipes to try on all the attributes.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="DIR", help="For results; ablation-ID if unset."),
    ] = None,
    repeats: Annotated[int, typer.Option(metavar="N", min=1, help="Seeds for each fold.")] = 1,
    json: shared.Json = False,
    force: shared.Force = False,
    seed: shared.Seed = 0,
    workers: shared.Workers = None,
    start: shared.Start = None,
    recipe: shared.Recipe = None,
    extractor: shared.Extractors = None,
    classifier: shared.Classifier = None,
    settings: shared.Set = None,
    target: shared.Target = None,
    classes: shared.Classes = None,
    **reading: Any,
) -> None:
    """Find out which attributes help.

    Example: senticli ablate labeled.jsonl --attrs age,location
    """
    from senticli.cli.study_output import StudyProgress, show_caveats, show_files
    from senticli.exports.sources import find_inputs
    from senticli.studies.ablation import ablate

    with StudyProgress() as progress:
        results: Any = ablate(
            find_inputs(data) if data else None,
            attrs=attrs,
            recipes=shared.listed(recipes),
            recipe=recipe,
            extractors=extractor or (),
            classifier=classifier,
            settings=shared.pairs("--set", settings),
            start=start,
            target=target or (),
            classes=shared.pairs("--classes", shared.listed(classes)),
            seed=seed,
            repeats=repeats,
            workers=workers,
            output=output or "ablation-{study}",
            force=force,
            listener=progress,
            **reading,
        ).attrs
    show_files(results, f"senticli ablate my-labels.csv --attrs {attrs}")
    show_caveats(results, json)
    if not json:
        _show(results)


def _show(results: dict[str, Any]) -> None:
    from senticli.cli.console import out, plain, table
    from senticli.studies import tables

    for baseline, rows in tables.by("baseline", results["variants"]).items():
        out.print("", table(*tables.ablation_table(rows), title=f"Against {baseline}"), "")
        for line in filter(None, (row["conclusion"] for row in rows)):
            out.print(plain(line))
    out.print("", plain(tables.LEGEND, "dim"), "", sep="\n")
    out.print(plain(f"The best variant is {results['best']}. To train it:"))
    out.print(plain(results["command"], "bold"), soft_wrap=True)
