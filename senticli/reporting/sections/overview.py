"""The report's section on all posts: their shares, raw and corrected."""

from collections.abc import Iterator

import numpy as np

from senticli.pages import LOOKS, figures, looks
from senticli.pages.elements import Card, Chart, Element, Grid, Section, Table, Text
from senticli.reporting.findings import Analysis, Findings
from senticli.reporting.sections.share_tables import marked_raw
from senticli.reporting.statistics.breakdown import SMALL
from senticli.reporting.statistics.corrections import ENOUGH_CODED
from senticli.reporting.statistics.estimates import UNITS, Shares
from senticli.reporting.wording import Wording

_FIRM_CODED = 100
_RAW_AND_CORRECTED = (LOOKS["gray"], LOOKS["navy"])
_MOST_NAMED = 3  # classes in a headline
_NOTABLE = 0.05  # a change in a share, when each author counts once


class Overview(Analysis):
    """The shares of all posts, raw and corrected."""

    def section(self, findings: Findings, say: Wording) -> Section:
        """Return cards and a table for each target."""
        elements: list[Element] = [
            Text(say("check" if findings.agreements else "no_check"), "caveat")
        ]
        if findings.has_authors and findings.anonymous:
            elements.append(Text(say("some_anonymous", posts=findings.anonymous), "note"))
        for target in findings.lead_first:
            body = _corrected if target in findings.agreements else _raw
            elements.append(Section(say.heading(target), list(body(findings, target, say))))
        return Section(say("overview"), elements)

    def headlines(self, findings: Findings, say: Wording) -> list[str]:
        """Return the lead target's shares, and what changes if each author counts once."""
        target, authors = findings.lead, findings.overall.authors[0]
        is_corrected = target in findings.agreements
        shares = findings.corrected(target) if is_corrected else findings.raw(target)
        order = np.argsort(-shares.share, kind="stable")[:_MOST_NAMED]
        parts = [
            say("found_share", name=say.term(findings.targets[target][at]), **_at(shares, at))
            for at in order
            if shares.share[at]
        ]
        whole = f"found_{findings.unit}s" if findings.has_authors else "found_anonymous"
        about = {
            "whole": say(whole, posts=findings.counts.counted, authors=authors),
            "target": say.term(target),
            "shares": say.listed(parts),
        }
        if is_corrected:
            sentences = [say("found_corrected", coded=findings.agreements[target].coded, **about)]
        else:
            sentences = [say("found_raw", **about)]
        if findings.has_authors and authors < SMALL:
            sentences.append(say("found_few_authors"))
        return [say.sentences(sentences), *_other_unit(findings, say)]

    def method(self, findings: Findings, say: Wording) -> list[str]:
        """Return the sentences on intervals and on the correction."""
        if findings.has_authors:
            sentences = [say(f"method_by_{findings.unit}", authors=findings.overall.authors[0])]
        else:
            sentences = [say("method_raw")]
        for target, check in findings.agreements.items():
            scores = {"coded": check.coded, "accuracy": check.accuracy, "kappa": check.kappa}
            sentences.append(say("method_checked", target=say.term(target), **scores))
        if findings.agreements:
            sentences.append(say("method_corrected", least=ENOUGH_CODED))
        if posts := max((check.cross_fitted for check in findings.agreements.values()), default=0):
            sentences.append(say("method_cross_fitted", posts=posts))
        return sentences


def _at(shares: Shares, column: int) -> dict[str, float]:
    return {name: values[column] for name, values in shares._asdict().items()}


def _other_unit(findings: Findings, say: Wording) -> Iterator[str]:
    """Yield a sentence if the shares of posts and those of authors tell different stories."""
    target = findings.lead
    shares = {unit: findings.overall.estimate(target, unit).share[0] for unit in UNITS}
    by_post, by_author = shares["post"], shares["author"]
    gaps = np.abs(by_post - by_author)
    if gaps.max() >= _NOTABLE or by_author[by_post.argmax()] < by_author.max() - _NOTABLE / 5:
        at = int(gaps.argmax())
        name = say.term(findings.targets[target][at])
        claim = say("found_unit", name=name, by_post=by_post[at], by_author=by_author[at])
        yield say("sentence", text=marked_raw(claim, findings, say))


def _raw(findings: Findings, target: str, say: Wording) -> Iterator[Element]:
    classes, raw = findings.targets[target], findings.raw(target)
    if findings.agreements:
        yield Text(say("not_coded"), "caveat")
    yield _cards(classes, raw, [say("card_raw", range=text) for text in _ranges(raw, say)], say)
    title = marked_raw(say("overall_table", target=say.heading(target)), findings, say)
    yield _table(title, {say("share"): raw}, findings, target, say)


def _corrected(findings: Findings, target: str, say: Wording) -> Iterator[Element]:
    classes, check = findings.targets[target], findings.agreements[target]
    names, heading = [say.term(name) for name in classes], say.heading(target)
    both = {say("raw"): findings.raw(target), say("corrected"): findings.corrected(target)}
    raw, corrected = both.values()
    if check.coded < _FIRM_CODED:
        yield Text(say("few_coded", least=_FIRM_CODED), "caveat")
    details = [
        say("card_corrected", range=text, share=share)
        for text, share in zip(_ranges(corrected, say), raw.share, strict=True)
    ]
    yield _cards(classes, corrected, details, say)
    yield Text(say("agreement", coded=check.coded, accuracy=check.accuracy, kappa=check.kappa))

    series = {name: list(zip(*shares, strict=True)) for name, shares in both.items()}
    axis = {"x_title": say(f"{findings.unit}_share"), "x_format": ".0%"}
    figure = figures.intervals(names, series, styles=_RAW_AND_CORRECTED, **axis)
    confusion = Table(
        [say("confusion_corner"), *names],
        [[name, *row] for name, row in zip(names, check.confusion, strict=True)],
        say("confusion", target=heading),
    )
    yield Grid([Chart(figure, say("side_by_side", target=heading)), confusion])
    yield _table(say("overall_table", target=heading), both, findings, target, say)


def _table(
    title: str, estimates: dict[str, Shares], findings: Findings, target: str, say: Wording
) -> Table:
    """Return a row for each class: its posts, their authors, and each estimate."""
    sizes = {say("posts"): findings.totals[target]}
    if findings.has_authors:
        sizes[say("authors")] = findings.overall.sums[target].writers[0].astype(int)
    header = [title for name in estimates for title in (name, say("low"), say("high"))]
    values = [column for shares in estimates.values() for column in shares]
    return Table(
        [say("class"), *sizes, *header],
        list(zip(map(say.term, findings.targets[target]), *sizes.values(), *values, strict=True)),
        title,
        ["", *[","] * len(sizes), *[".1%"] * len(header)],
        folded=True,
    )


def _cards(classes: list[str], shares: Shares, details: list[str], say: Wording) -> Grid:
    cards = [
        Card(f"{share:.1%}", say.term(name), detail, look.fill)
        for name, share, detail, look in zip(
            classes, shares.share, details, looks(classes), strict=True
        )
    ]
    return Grid(cards, "narrow")


def _ranges(shares: Shares, say: Wording) -> list[str]:
    return [say("range", low=low, high=high) for low, high in np.stack(shares[1:], axis=1)]
