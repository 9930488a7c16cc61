"""A breakdown's shares as charts and tables of the page, and as rows for programs."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from senticli.pages import figures, looks
from senticli.pages.elements import Chart, Table, Text
from senticli.reporting.findings import Corrections, Findings
from senticli.reporting.statistics.breakdown import SMALL, Breakdown
from senticli.reporting.statistics.estimates import Shares
from senticli.reporting.wording import Wording

type Labels = Sequence[Sequence[str]]  # for each group, a cell under each heading


def marked_raw(text: str, findings: Findings, say: Wording) -> str:
    """Mark a title or a figure as raw, on a page that has corrected figures too."""
    return say("marked_raw", text=text) if findings.agreements else text


def attribute_caveats(
    attributes: Sequence[str | None], findings: Findings, say: Wording
) -> Iterator[Text]:
    """Yield a warning for each of these attributes that the model itself read."""
    for name in findings.used_attributes:
        if name in attributes:
            yield Text(say("used_attribute", attribute=say.term(name)), "caveat")


def small_key(findings: Findings, say: Wording) -> str:
    """Return the sentence that explains the mark of a small group."""
    return say("small_authors" if findings.has_authors else "small_posts", small=SMALL)


def chart_title(
    grouping: str, target: str, corrections: Corrections, findings: Findings, say: Wording
) -> str:
    """Return an `interval_chart`'s title. If any row is corrected, the rows carry the marks."""
    title = say("table", target=say.heading(target), grouping=grouping)
    return title if corrections.get(target) else marked_raw(title, findings, say)


def interval_chart(
    title: str,
    names: dict[int, str],
    breakdown: Breakdown,
    target: str,
    corrections: Corrections,
    findings: Findings,
    say: Wording,
) -> Chart:
    """Return a chart of the named rows' shares, corrected where they can be, with intervals."""
    classes, corrected = findings.targets[target], corrections.get(target, {})
    sizes, small = size_columns(breakdown, findings, say), breakdown.small
    raw = breakdown.estimate(target, findings.unit)
    labels, spans = [], []
    for row, name in names.items():
        size = "/".join(f"{column[row]:,}" for column in sizes.values())
        label = f"{name} ({size}){' †' if small[row] else ''}"
        if corrected:
            label += f" · {say('corrected' if row in corrected else 'raw')}"
        labels.append(label)
        shares = corrected[row].shares if row in corrected else raw[row].shares
        spans.append(list(zip(*shares, strict=True)))
    figure = figures.share_intervals(
        labels,
        dict(zip(map(say.term, classes), zip(*spans, strict=True), strict=True)),
        faint=small[list(names)].tolist(),
        styles=looks(classes),
        x_title=say("with_intervals", text=say(f"{findings.unit}_share")),
    )
    notes = [say("sizes_authors" if findings.has_authors else "sizes_posts")]
    if small[list(names)].any():
        notes.append(small_key(findings, say))
    return Chart(figure, title, say.sentences(notes))


def size_columns(breakdown: Breakdown, findings: Findings, say: Wording) -> dict[str, list[int]]:
    """Return each group's posts and, where they are known, its authors, by their headings."""
    columns = {say("posts"): breakdown.sizes.tolist()}
    if findings.has_authors:
        columns[say("authors")] = breakdown.authors.tolist()
    return columns


def share_table(
    header: Sequence[str],
    labels: Labels,
    breakdown: Breakdown,
    target: str,
    findings: Findings,
    say: Wording,
    remarks: Sequence[str] = (),
) -> Table:
    """Return the raw numbers behind a chart, with a row for each group that `labels` names."""
    classes = [say.term(name) for name in findings.targets[target]]
    sizes, shares = size_columns(breakdown, findings, say), breakdown.shares(target, findings.unit)
    ratios = np.column_stack([shares.share, shares.margins]).astype(object)
    ratios[breakdown.sizes == 0] = None
    notes = np.where(breakdown.small, say("small"), remarks or "").tolist()
    parts = (labels, zip(*sizes.values(), strict=True), ratios, breakdown.counts[target].tolist())
    title = say("table", target=say.heading(target), grouping=" × ".join(header))
    first_count = len(header) + len(sizes) + len(classes) + 1
    return Table(
        [
            *(*header, *sizes, *classes, say("margin")),
            *(*(say("class_posts", name=name) for name in classes), say("remark")),
        ],
        [
            [*label, *size, *ratio, *counts, note]
            for label, size, ratio, counts, note in zip(*parts, notes, strict=True)
        ],
        marked_raw(title, findings, say),
        [
            *[""] * len(header),
            *[","] * len(sizes),
            *[".1%"] * (len(classes) + 1),
            *[","] * len(classes),
        ],
        left=len(header),
        optional=range(first_count, first_count + len(classes)),
        muted=set(np.flatnonzero(breakdown.small).tolist()),
        folded=True,
    )


def corrected_table(
    header: Sequence[str],
    labels: Labels,
    breakdown: Breakdown,
    target: str,
    corrections: Corrections,
    findings: Findings,
    say: Wording,
) -> Table:
    """Return the corrected shares, with a row for each class of each group that has them."""
    sizes = size_columns(breakdown, findings, say)
    raw = breakdown.shares(target, findings.unit).share
    rows = [
        [*labels[row], say.term(name), *(size[row] for size in sizes.values()), one.coded, *values]
        for row, one in corrections[target].items()
        for name, *values in zip(findings.targets[target], *one.shares, raw[row], strict=True)
    ]
    rest = map(say, ("coded", "corrected", "low", "high", "raw"))
    title = say("table", target=say.heading(target), grouping=" × ".join(header))
    return Table(
        [*header, say("class"), *sizes, *rest],
        rows,
        say("marked_corrected", text=title),
        [*[""] * (len(header) + 1), *[","] * (len(sizes) + 1), *[".1%"] * 4],
        left=len(header) + 1,
        folded=True,
    )


def group_rows(
    by: str,
    names: Sequence[str],
    breakdown: Breakdown,
    corrections: Corrections,
    findings: Findings,
) -> Iterator[dict[str, Any]]:
    """Yield the rows of `Report.groups` for the groups of a breakdown, which have these names."""
    sizes, authors = breakdown.sizes.tolist(), breakdown.authors.tolist()
    for target, classes in findings.targets.items():
        raw = np.stack(breakdown.shares(target, findings.unit), axis=-1).tolist()
        for row, group in enumerate(names):
            known = authors[row] if findings.has_authors else None
            about = {"by": by, "group": group, "posts": sizes[row], "authors": known}
            correction = corrections.get(target, {}).get(row)
            for column, name in enumerate(classes):
                line = about | {"target": target, "class": name} | _named(raw[row][column])
                if findings.agreements:
                    line["corrected"] = correction and _named(
                        [float(values[column]) for values in correction.shares]
                    )
                yield line


def _named(values: Sequence[float]) -> dict[str, float]:
    return dict(zip(Shares._fields, values, strict=True))
