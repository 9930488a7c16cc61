"""`senticli.report`: labeled files to one page of findings."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from senticli import options as shared
from senticli.exports import input_paths
from senticli.files import check_output, write_together
from senticli.options import Names, Option, PathName
from senticli.pages import render
from senticli.pages.elements import Section, Text
from senticli.progress import Listener
from senticli.reading import read_options
from senticli.reporting.by_group import ByGroup, breakdowns
from senticli.reporting.checking import CodedSheet
from senticli.reporting.counting import Counts, PostCounter, select
from senticli.reporting.findings import Findings, gather
from senticli.reporting.keywords import WordsAndPosts
from senticli.reporting.labeled_files import LabeledFiles
from senticli.reporting.methods import RecordCounts, methods_paragraph
from senticli.reporting.options import (
    Dedupe,
    Exclude,
    LabeledInput,
    Language,
    Match,
    Prefix,
    Since,
    Until,
    UsedModel,
)
from senticli.reporting.over_time import OverTime
from senticli.reporting.overview import Overview
from senticli.reporting.statistics import Shares
from senticli.reporting.wording import Wording
from senticli.reporting.workbooks import tables_bytes


@dataclass
class Share:
    """A share of the posts, with its 95% interval."""

    share: float
    low: float
    high: float


@dataclass
class Report:
    """A report's main figures, and its page."""

    counts: Counts
    shares: dict[str, dict[str, Share]]  # target -> class -> its raw share
    corrected: dict[str, dict[str, Share]]  # the same for the targets that were coded
    kappa: dict[str, float]  # between the coder and the model
    methods: str
    notes: list[str]  # about what was odd in the input
    html: str = field(repr=False)


@shared.checks_options
def report(
    labeled: LabeledInput,
    output: Annotated[PathName | None, shared.output_file("The page.")] = None,
    *,
    checked: Annotated[
        Any, Option("A coded random sample, to correct the shares.", "SHEET", typed_as=Path)
    ] = None,
    tables: Annotated[
        PathName | None, Option("Also write every table here.", "FILE.xlsx", typed_as=Path)
    ] = None,
    lang: Language = "en",
    title: Annotated[str | None, Option("The page's heading.", "TEXT")] = None,
    by: Annotated[Names, shared.repeated("Also group by a column or a pair.", "A[,B]")] = (),
    step: Annotated[
        str | None, Option("hour, day, week, month or year; fitted if unset.", "STEP")
    ] = None,
    since: Since = None,
    until: Until = None,
    match: Match = None,
    exclude: Exclude = None,
    dedupe: Dedupe = "auto",
    prefix: Prefix = None,
    model: UsedModel = None,
    seed: shared.Seed = 0,
    force: shared.Force = False,
    listener: Listener | None = None,
    **reading: Any,
) -> Report:
    """Report on labeled files or a labeled DataFrame. Without `output`, no page is saved.

    The arguments are the options of `senticli report`.
    """
    say = Wording(lang)
    source = LabeledFiles(labeled, read_options(report, reading), prefix, model)
    selection = select(since, until, dedupe, source.zone, match, exclude)
    counter = PostCounter(source, selection, listener or Listener())
    inputs = [*source.inputs, *input_paths(checked)]
    page_path = check_output(output, (".html", ".htm"), inputs, force) if output else None
    tables_path = check_output(tables, (".xlsx",), inputs, force) if tables else None
    analyses = [  # in the order of the page
        Overview(),
        OverTime(step),
        ByGroup(breakdowns([by] if isinstance(by, str) else by, source)),
        WordsAndPosts(),
        RecordCounts(),
    ]
    sheet = None if checked is None else CodedSheet(checked, source.targets)

    findings = gather(counter, analyses, sheet, seed)
    paragraph = methods_paragraph(findings, analyses, say)
    sections = [analysis.section(findings, say) for analysis in analyses]
    sections.append(Section(say("methods"), [Text(paragraph, "cite")]))
    html = render(title or say("title"), sections, subtitle=_subtitle(findings, say), lang=lang)
    files = {page_path: html.encode()} if page_path else {}
    if tables_path:
        files[tables_path] = tables_bytes(sections, say)
    write_together(files)
    targets, agreements = findings.targets, findings.agreements
    return Report(
        counts=findings.counts,
        shares={name: _by_class(targets[name], findings.raw(name)) for name in targets},
        corrected={name: _by_class(targets[name], findings.corrected(name)) for name in agreements},
        kappa={name: agreement.kappa for name, agreement in agreements.items()},
        methods=paragraph,
        notes=counter.notes,
        html=html,
    )


def _subtitle(findings: Findings, say: Wording) -> str:
    parts = [say("post_count", posts=findings.counts.counted)]
    if findings.days:
        first, last = findings.days
        parts.append(first if first == last else say("period", first=first, last=last))
    return " · ".join(parts)


def _by_class(classes: list[str], shares: Shares) -> dict[str, Share]:
    return {name: Share(*map(float, row)) for name, *row in zip(classes, *shares, strict=True)}
