from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from senticli.cli import counting
from senticli.cli import options as shared

if TYPE_CHECKING:
    from senticli.reporting.api import Report, Share


@shared.reads_posts
def command(
    labeled: counting.Labeled,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="The page.")
    ] = Path("report.html"),
    checked: Annotated[
        Path | None,
        typer.Option(metavar="SHEET", help="A coded random sample, to correct the shares."),
    ] = None,
    tables: Annotated[
        Path | None, typer.Option(metavar="FILE.xlsx", help="Also write every table here.")
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="A[,B]", help="Also group by a column or a pair. Repeatable."),
    ] = None,
    step: Annotated[
        str | None,
        typer.Option(
            "--step", metavar="STEP", help="hour, day, week, month or year; fitted if unset."
        ),
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The page's heading.")] = None,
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
    """Turn labeled posts into one offline page of findings.

    Example: senticli report posts.labeled.jsonl -o report.html --by day,location
    """
    from senticli.cli.console import say
    from senticli.reporting.api import report

    with counting.reading_progress() as progress:
        result = report(
            labeled,
            output,
            checked=checked,
            tables=tables,
            by=by or (),
            step=step,
            title=title,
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
    _show_shares(result)
    if not checked:
        say("These leave out model error. To correct them, see `senticli sample`.")
    say(f"Wrote {output}{f' and {tables}' if tables else ''}.", "green")


def _show_shares(result: "Report") -> None:
    from senticli.cli.console import out, table

    def cells(share: "Share") -> list[str]:
        return [f"{share.share:.1%}", f"{share.low:.1%} - {share.high:.1%}"]

    for target, shares in result.shares.items():
        header = [target, "Share", "95% interval"]
        rows = [[name, *cells(share)] for name, share in shares.items()]
        if target in result.corrected:
            header += ["Corrected", "95% interval"]
            rows = [row + cells(result.corrected[target][row[0]]) for row in rows]
        out.print("", table(header, rows))
        if target in result.kappa:
            out.print(f"Kappa between coder and model: {result.kappa[target]:.2f}")
    out.print()
