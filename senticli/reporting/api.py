"""`senticli.report`: labeled files to one page of findings."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from senticli import options as shared
from senticli.errors import unknown
from senticli.exports import input_paths
from senticli.files import check_output, replacing, write_together
from senticli.options import Names, Option, PathName
from senticli.pages import render
from senticli.pages.elements import Bullets, Element, Section, Text
from senticli.progress import Listener
from senticli.reading import read_options
from senticli.reporting.findings import Analysis, Findings, gather
from senticli.reporting.labeled.by_option import asked_groupings
from senticli.reporting.labeled.counting import Counts, PostCounter
from senticli.reporting.labeled.files import LabeledFiles
from senticli.reporting.labeled.selection import select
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
from senticli.reporting.sections.by_group import ByGroup
from senticli.reporting.sections.copies import Copies
from senticli.reporting.sections.data_file import DataFile
from senticli.reporting.sections.methods import RecordCounts, methods_paragraph
from senticli.reporting.sections.over_time import OverTime
from senticli.reporting.sections.overview import Overview
from senticli.reporting.sections.themes import Themes
from senticli.reporting.sections.threads import Threads
from senticli.reporting.sections.words_and_posts import WordsAndPosts
from senticli.reporting.sheets.checking import CodedSheet
from senticli.reporting.statistics.estimates import UNITS, Shares
from senticli.reporting.wording import Wording
from senticli.reporting.workbooks import tables_bytes
from senticli.workers import rare_collections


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
    #: A row for each class of each group and phase: by, group, posts, authors, target, class,
    #: and the raw share, low and high. With a coded sample, also corrected.
    groups: list[dict[str, Any]] = field(default_factory=list, repr=False)
    #: A row for each lasting change: time, target, class, before, after and words.
    turns: list[dict[str, Any]] = field(default_factory=list)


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
    data: Annotated[
        PathName | None, Option("Also write a row for each post here.", "FILE.csv", typed_as=Path)
    ] = None,
    lang: Language = "en",
    title: Annotated[str | None, Option("The page's heading.", "TEXT")] = None,
    by: Annotated[Names, shared.repeated("Also group by a column or a pair.", "A[,B]")] = (),
    step: Annotated[
        str | None, Option("hour, day, week, month or year; fitted if unset.", "STEP")
    ] = None,
    unit: Annotated[
        str, Option("What a share counts. With author, each counts once.", "post|author")
    ] = "post",
    since: Since = None,
    until: Until = None,
    match: Match = None,
    exclude: Exclude = None,
    dedupe: Dedupe = "auto",
    prefix: Prefix = None,
    model: UsedModel = None,
    seed: shared.Seed = 0,
    workers: shared.ReadingWorkers = None,
    force: shared.Force = False,
    listener: Listener | None = None,
    **reading: Any,
) -> Report:
    """Report on labeled files or a labeled DataFrame. Without `output`, no page is saved.

    The arguments are the options of `senticli report`.
    """
    say = Wording(lang)
    if unit not in UNITS:
        raise unknown("unit", unit, UNITS)
    source = LabeledFiles(labeled, read_options(report, reading), prefix, model)
    selection = select(since, until, dedupe, source.zone, match, exclude)
    counter = PostCounter(source, selection, workers, listener or Listener())
    inputs = [*source.inputs, *input_paths(checked)]
    page_path = check_output(output, (".html", ".htm"), inputs, force) if output else None
    tables_path = check_output(tables, (".xlsx",), inputs, force) if tables else None
    data_path = check_output(data, (".csv",), inputs, force) if data else None
    asked = asked_groupings([by] if isinstance(by, str) else by, source)
    over_time = OverTime(step)
    analyses = [  # in the order of the page
        Overview(),
        over_time,
        Themes(),
        ByGroup(asked),
        Threads(),
        Copies(),
        WordsAndPosts(),
        RecordCounts(),
    ]
    sheet = None if checked is None else CodedSheet(checked, source.targets)

    with rare_collections(), ExitStack() as outputs:
        if data_path:
            draft = outputs.enter_context(replacing(data_path))
            file = outputs.enter_context(
                draft.open("w", encoding="utf-8", errors="replace", newline="")
            )
            analyses.insert(0, DataFile(file, [one for parts in asked for one in parts]))
        findings = gather(counter, analyses, sheet, seed, unit)
        paragraph = methods_paragraph(findings, analyses, say)
        sections = _sections(findings, analyses, paragraph, say)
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
        groups=[row for analysis in analyses for row in analysis.groups(findings)],
        turns=over_time.turns(),
    )


def _sections(
    findings: Findings, analyses: Sequence[Analysis], methods: str, say: Wording
) -> list[Section]:
    """Return the page: the findings, the sections that have something to show, and Methods."""
    summary: list[Element] = [
        Bullets([line for analysis in analyses for line in analysis.headlines(findings, say)])
    ]
    if lacking := [name for analysis in analyses for name in analysis.left_out(findings, say)]:
        summary.append(Text(say("left_out", names=say.listed(lacking)), "note"))
    return [
        Section(say("findings"), summary),
        *filter(None, (analysis.section(findings, say) for analysis in analyses)),
        Section(say("methods"), [Text(methods, "cite")]),
    ]


def _subtitle(findings: Findings, say: Wording) -> str:
    parts = [say("post_count", posts=findings.counts.counted)]
    if findings.has_authors:
        parts.append(say("author_count", authors=findings.overall.authors[0]))
    if findings.days:
        first, last = findings.days
        parts.append(first if first == last else say("period", first=first, last=last))
    if findings.unit == "author":
        parts.append(say("by_author"))
    return " · ".join(parts)


def _by_class(classes: list[str], shares: Shares) -> dict[str, Share]:
    return {name: Share(*map(float, row)) for name, *row in zip(classes, *shares, strict=True)}
