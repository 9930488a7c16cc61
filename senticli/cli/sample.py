from pathlib import Path
from typing import Annotated, Any

import typer

from senticli.cli import counting
from senticli.cli import options as shared


@shared.reads_posts
def command(
    labeled: counting.Labeled,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="The sheet.")
    ] = Path("sheet.xlsx"),
    n: Annotated[int, typer.Option("-n", metavar="N", help="How many posts.")] = 300,
    target: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Code only this target. Repeatable.")
    ] = None,
    lang: counting.Lang = "en",
    prefix: counting.Prefix = None,
    model: counting.Labeler = None,
    seed: shared.Seed = 0,
    force: shared.Force = False,
    since: counting.Since = None,
    until: counting.Until = None,
    dedupe: counting.Dedupe = "auto",
    **reading: Any,
) -> None:
    """Draw random posts for people to code.

    Example: senticli sample posts.labeled.jsonl -n 300 -o sheet.xlsx
    """
    from senticli.cli.console import say
    from senticli.reporting.api import sample

    with counting.reading_progress() as progress:
        result = sample(
            labeled,
            output,
            n=n,
            target=target or (),
            lang=lang,
            since=since,
            until=until,
            dedupe=dedupe,
            prefix=prefix,
            model=model,
            seed=seed,
            force=force,
            on_progress=progress,
            **reading,
        )
    counting.show_counts(result.counts, result.notes)
    fewer = " (all there are)" * (result.drawn < n)
    say(f"Wrote {result.drawn:,} random posts{fewer} to {output}.", "green")
    say(f"Code it from the top, skipping no row. Then: senticli report ... --checked {output}")
