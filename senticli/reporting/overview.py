"""The report's first section: the shares of all posts, raw and corrected."""

from collections.abc import Iterator

import numpy as np

from senticli.pages import LOOKS, figures, looks
from senticli.pages.elements import Card, Chart, Element, Grid, Section, Table, Text
from senticli.reporting.findings import Analysis, Findings
from senticli.reporting.statistics import Shares
from senticli.reporting.wording import Wording

_ENOUGH_CODED = 100
_RAW_AND_CORRECTED = (LOOKS["gray"], LOOKS["navy"])


class Overview(Analysis):
    """The shares of all posts, raw and corrected."""

    def section(self, findings: Findings, say: Wording) -> Section:
        """Return the cards, a chart and a table for each target."""
        elements: list[Element] = [
            Text(say("check" if findings.agreements else "no_check"), "caveat")
        ]
        for target in findings.targets:
            body = _corrected if target in findings.agreements else _raw
            elements.append(Section(say.heading(target), list(body(findings, target, say))))
        return Section(say("overview"), elements)

    def method(self, findings: Findings, say: Wording) -> list[str]:
        """Return the sentences on intervals and on the correction."""
        sentences = [say("method_raw")]
        for target, check in findings.agreements.items():
            scores = {"coded": check.coded, "accuracy": check.accuracy, "kappa": check.kappa}
            sentences.append(say("method_checked", target=say.term(target), **scores))
        if findings.agreements:
            sentences.append(say("method_corrected"))
        return sentences


def _raw(findings: Findings, target: str, say: Wording) -> Iterator[Element]:
    classes, raw = findings.targets[target], findings.raw(target)
    names = [say.term(name) for name in classes]
    title = say("overall", target=say.heading(target))
    if findings.agreements:
        yield Text(say("not_coded"), "caveat")
    yield _cards(classes, raw, [say("card_raw", range=text) for text in _ranges(raw, say)], say)
    series = {name: [share] for name, share in zip(names, raw.share, strict=True)}
    yield Chart(figures.shares([""], series, styles=looks(classes)), title)
    yield Table(
        [say(key) for key in ("class", "posts", "share", "low", "high")],
        list(zip(names, findings.totals[target], *raw, strict=True)),
        say("overall_table", target=say.heading(target)),
        ["", ",", *[".1%"] * 3],
        folded=True,
    )


def _corrected(findings: Findings, target: str, say: Wording) -> Iterator[Element]:
    classes, check = findings.targets[target], findings.agreements[target]
    names = [say.term(name) for name in classes]
    both = {say("raw"): findings.raw(target), say("corrected"): findings.corrected(target)}
    raw, corrected = both.values()
    title = say("side_by_side", target=say.heading(target))
    if check.coded < _ENOUGH_CODED:
        yield Text(say("few_coded", least=_ENOUGH_CODED), "caveat")
    details = [
        say("card_corrected", range=text, share=share)
        for text, share in zip(_ranges(corrected, say), raw.share, strict=True)
    ]
    yield _cards(classes, corrected, details, say)

    series = {name: list(zip(*shares, strict=True)) for name, shares in both.items()}
    confusion = Table(
        [say("confusion_corner"), *names],
        [[name, *row] for name, row in zip(names, check.confusion, strict=True)],
        say("confusion", target=say.heading(target)),
    )
    yield Grid(
        [
            Chart(
                figures.intervals(names, series, x_format=".0%", styles=_RAW_AND_CORRECTED), title
            ),
            confusion,
        ]
    )
    yield Text(say("agreement", coded=check.coded, accuracy=check.accuracy, kappa=check.kappa))
    yield Table(
        [say("class"), say("posts"), *(h for n in both for h in (n, say("low"), say("high")))],
        list(zip(names, findings.totals[target], *raw, *corrected, strict=True)),
        say("overall_table", target=say.heading(target)),
        ["", ",", *[".1%"] * 6],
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
