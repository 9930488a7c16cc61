"""`senticli.report` and `senticli.sample`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from senticli.errors import UsageError, unknown
from senticli.exports.options import ReadOptions
from senticli.exports.outputs import claim, write_whole
from senticli.pages.blocks import Section, Text
from senticli.pages.page import render
from senticli.reporting.census import Census, Counts
from senticli.reporting.checking import CodedSheet
from senticli.reporting.comparisons import comparisons
from senticli.reporting.drawing import MOST_DRAWN, draw_random
from senticli.reporting.findings import Findings, gather
from senticli.reporting.groupings import breakdowns
from senticli.reporting.labeled import Labeled
from senticli.reporting.methods import methods, records
from senticli.reporting.overview import overview
from senticli.reporting.quotations import quotations
from senticli.reporting.selection import Moment, select
from senticli.reporting.sheet import RANDOM, Draw, period_of, sheet_bytes
from senticli.reporting.statistics import Shares
from senticli.reporting.steps import STEPS
from senticli.reporting.trends import trends
from senticli.reporting.wording import Wording
from senticli.reporting.workbooks import tables_bytes

Place = str | PathLike[str]


@dataclass
class Share:
    """With its 95% interval."""

    share: float
    low: float
    high: float


@dataclass
class Report:
    counts: Counts
    shares: dict[str, dict[str, Share]]  # target -> class -> its raw share
    corrected: dict[str, dict[str, Share]]  # the same for the targets that were coded
    kappa: dict[str, float]  # between the coder and the model
    methods: str
    notes: list[str]  # about what was odd in the input
    html: str = field(repr=False)


@dataclass
class Sample:
    path: Path
    drawn: int
    counts: Counts
    notes: list[str]


def report(
    labeled: Any,
    output: Place | None = None,
    *,
    checked: Any = None,
    tables: Place | None = None,
    lang: str = "en",
    title: str | None = None,
    by: str | Sequence[str] = (),
    step: str | None = None,
    since: Moment = None,
    until: Moment = None,
    dedupe: str = "auto",
    prefix: str | None = None,
    model: Place | None = None,
    seed: int = 0,
    force: bool = False,
    on_progress: Callable[[int], None] | None = None,
    **reading: Any,
) -> Report:
    """Report on labeled files or a labeled DataFrame. Without `output`, no page is saved.

    The arguments are the options of `senticli report`. `on_progress` gets the records read so far.
    """
    say = Wording(lang)
    if step is not None and step not in STEPS:
        raise unknown("step", step, STEPS)
    source = Labeled(labeled, ReadOptions(**reading), prefix, model)
    census = Census(source, select(since, until, dedupe, source.zone), on_progress)
    inputs = [*source.inputs, checked]
    page_path = claim(output, (".html", ".htm"), inputs, force) if output else None
    tables_path = claim(tables, (".xlsx",), inputs, force) if tables else None
    wanted = breakdowns([by] if isinstance(by, str) else by, source)
    sheet = None if checked is None else CodedSheet(checked, source.targets)

    findings = gather(census, wanted, step, sheet, seed)
    paragraph = methods(findings, say)
    sections = [
        build(findings, say) for build in (overview, trends, comparisons, quotations, records)
    ]
    sections.append(Section(say("methods"), [Text(paragraph, "cite")]))
    html = render(title or say("title"), sections, subtitle=_subtitle(findings, say), lang=lang)
    if tables_path:
        write_whole(tables_path, tables_bytes(sections, say))
    if page_path:
        write_whole(page_path, html.encode())
    return Report(
        findings.counts,
        {
            name: _by_class(classes, findings.raw(name))
            for name, classes in findings.targets.items()
        },
        {
            name: _by_class(findings.targets[name], findings.corrected(name))
            for name in findings.checks
        },
        {name: check.kappa for name, check in findings.checks.items()},
        paragraph,
        census.notes,
        html,
    )


def sample(
    labeled: Any,
    output: Place,
    *,
    n: int = 300,
    target: str | Sequence[str] = (),
    lang: str = "en",
    since: Moment = None,
    until: Moment = None,
    dedupe: str = "auto",
    prefix: str | None = None,
    model: Place | None = None,
    seed: int = 0,
    force: bool = False,
    on_progress: Callable[[int], None] | None = None,
    **reading: Any,
) -> Sample:
    """Write a sheet of `n` posts for people to code. The options are those of `senticli sample`."""
    say = Wording(lang)
    if not 1 <= n <= MOST_DRAWN:
        raise UsageError(f"-n takes a number from 1 to {MOST_DRAWN:,}.")
    source = Labeled(labeled, ReadOptions(**reading), prefix, model)
    census = Census(source, select(since, until, dedupe, source.zone), on_progress)
    path = claim(output, (".xlsx",), source.inputs, force)
    targets = [target] if isinstance(target, str) else list(target) or source.targets
    for name in targets:
        if name not in source.targets:
            raise unknown("target", name, source.targets)

    posts = draw_random(census, n, seed)
    draw = Draw(
        RANDOM,
        {name: census.targets[name] for name in targets},
        seed,
        census.digest,
        census.labels_digest,
        period_of(census.selection),
    )
    write_whole(path, sheet_bytes(posts, draw, say))
    return Sample(path, len(posts), census.counts, census.notes)


def _subtitle(findings: Findings, say: Wording) -> str:
    parts = [say("post_count", posts=findings.counts.counted)]
    if findings.timeline:
        first, last = findings.timeline.days
        parts.append(first if first == last else say("period", first=first, last=last))
    return " · ".join(parts)


def _by_class(classes: list[str], shares: Shares) -> dict[str, Share]:
    return {name: Share(*map(float, row)) for name, *row in zip(classes, *shares, strict=True)}
