from pathlib import Path
from typing import Annotated, Any

import typer

from senticli.cli import options as shared


@shared.reads_posts
def command(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="IN...", help="Files, folders, or - for standard input.")
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="OUT", help="A .jsonl, .csv, .xlsx or .parquet file, or -."
        ),
    ] = None,
    model: shared.Model = "weibo",
    attrs: shared.Attrs = None,
    workers: shared.Workers = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add the probability of every class.")
    ] = False,
    prefix: Annotated[str, typer.Option(metavar="P", help="Starts each new field.")] = "pred_",
    force: shared.Force = False,
    update: Annotated[
        bool, typer.Option("--update", help="Label only what the input has gained.")
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Stop at the first line that is no record.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Label on this Dask cluster.")
    ] = None,
    device: shared.Device = "cpu",
    **reading: Any,
) -> None:
    """Add sentiment and emotion to every post of an export.

    posts.csv gives posts.labeled.csv. After an interruption, the same command resumes.

    Example: senticli label posts.jsonl
    """
    from senticli.exports.sources import find_inputs
    from senticli.labeling.jobs import format_of
    from senticli.model.folder import locate

    # Mistakes are told before anything slow is imported.
    find_inputs(inputs)
    locate(model)
    if output:
        format_of(output)

    from senticli.cli.labeling_progress import LabelingProgress
    from senticli.labeling.api import label

    with LabelingProgress() as progress:
        label(
            inputs,
            output,
            model=model,
            attrs=attrs,
            workers=workers,
            probabilities=probabilities,
            prefix=prefix,
            force=force,
            update=update,
            strict=strict,
            scheduler=scheduler,
            device=device,
            listener=progress,
            **reading,
        )
