"""The report's section on themes: what the sampled posts are about, when, and in what mood."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial

import numpy as np

from senticli.pages import LOOKS, figures
from senticli.pages.elements import Chart, Element, Grid, Quotes, Section, Text
from senticli.reporting.findings import Analysis, Findings
from senticli.reporting.labeled.factors import Factor
from senticli.reporting.labeled.posts import LabeledPost, LabeledPosts
from senticli.reporting.labeled.privacy import quoted
from senticli.reporting.labeled.steps import STEPS, bulk, slot_of, step_start
from senticli.reporting.sections.share_tables import interval_chart, marked_raw, share_table
from senticli.reporting.statistics.breakdown import GroupCounter
from senticli.reporting.statistics.clustering import MOST_THEMES, cluster
from senticli.reporting.statistics.sample_texts import QUOTABLE, SampleText
from senticli.reporting.wording import Wording
from senticli.text import NICKNAME

_NAMING_WORDS, _MOST_POSTS = 3, 2
_LONGEST_QUOTE = 60
_MOST_PERIODS = 48
_FEWEST_POSTS = 10  # in a period whose shares are drawn


@dataclass
class Theme:
    """A theme's words, its sampled posts, and the most typical of those."""

    words: list[str]
    posts: list[LabeledPost]
    typical: list[LabeledPost]


def find_themes(texts: list[SampleText], seed: int) -> list[Theme]:
    """Return the themes of a sample's texts, from the largest down."""
    themes = []
    for found in cluster([text.words for text in texts], seed):
        members = [texts[row] for row in found.rows]
        posts = [post for text in members for post in text.posts]
        themes.append(Theme(found.words, posts, _typical(members)))
    return sorted(themes, key=lambda theme: -len(theme.posts))


def _typical(members: list[SampleText]) -> list[LabeledPost]:
    """Return the first posts of a readable length that mostly use other words than each other."""
    chosen: list[SampleText] = []
    for text in [text for text in members if len(text.text) in QUOTABLE] or members:
        if all(2 * len(text.words & other.words) <= len(text.words) for other in chosen):
            chosen.append(text)
        if len(chosen) == _MOST_POSTS:
            break
    return [text.posts[0] for text in chosen]


class Themes(Analysis):
    """The themes of the sample."""

    attributes = (NICKNAME,)
    finishes_aside = True

    def finish(self, findings: Findings) -> None:
        """Find the themes."""
        self._themes = find_themes(findings.texts, findings.seed)

    def section(self, findings: Findings, say: Wording) -> Section | None:
        """Return each theme's shares, its course over time, and its words and typical posts."""
        if not self._themes:
            return None
        counter, names = GroupCounter(), self._names()
        for number, theme in enumerate(self._themes):
            counter.add(Factor.constant(number, len(theme.posts)), LabeledPosts.of(theme.posts))
        breakdown = counter.breakdown(findings.targets, range(len(names)))
        header, lead, sampled = say("theme"), findings.lead, len(findings.sample)
        title = say("table", target=say.heading(lead), grouping=header)
        rest = 1 - breakdown.sizes.sum() / sampled
        labels = [[name] for name in names]
        elements: list[Element] = [
            Text(say("themes_note", source=findings.sample_name(say), rest=rest), "note"),
            interval_chart(
                marked_raw(title, findings, say),
                dict(enumerate(names)),
                breakdown,
                lead,
                {},
                findings,
                say,
            ),
            *self._course(findings, say),
            Grid(list(self._portraits(sampled, say)), "medium"),
            *(
                share_table([header], labels, breakdown, target, findings, say)
                for target in findings.lead_first
            ),
        ]
        return Section(say("themes"), elements)

    def headlines(self, findings: Findings, say: Wording) -> list[str]:
        """Return a sentence on the two largest themes."""
        named = [
            say(
                "found_theme",
                words=say.listed(theme.words[:_NAMING_WORDS]),
                share=len(theme.posts) / len(findings.sample),
            )
            for theme in self._themes[:2]
        ]
        return [say("found_themes", themes=say.both(named))] if named else []

    def left_out(self, findings: Findings, say: Wording) -> list[str]:
        """Return the section's name if the posts are too few or too alike for themes."""
        return [] if self._themes else [say("themes")]

    def method(self, findings: Findings, say: Wording) -> list[str]:
        """Return the sentence on how themes are found."""
        return [say("method_themes", most=MOST_THEMES)] if self._themes else []

    def _names(self) -> list[str]:
        return [
            f"{number}. {' '.join(theme.words[:_NAMING_WORDS])}"
            for number, theme in enumerate(self._themes, 1)
        ]

    def _portraits(self, sampled: int, say: Wording) -> Iterator[Quotes]:
        for number, theme in enumerate(self._themes, 1):
            quotes = [(quoted(post, _LONGEST_QUOTE), "") for post in theme.typical]
            title = say("theme_title", number=number, share=len(theme.posts) / sampled)
            yield Quotes(title, quotes, tags=theme.words)

    def _course(self, findings: Findings, say: Wording) -> Iterator[Chart]:
        """Yield a map of each theme's share of each period's posts, unless most are blank."""
        everywhere = _slots(findings.sample)
        step, starts = _periods(everywhere)
        labels = [format(start, STEPS[step].format) for start in starts]

        home = cache(partial(step_start, step=step))

        def counted(found: list[int]) -> np.ndarray:
            sizes = Counter(map(home, found))
            return np.array([sizes[start] for start in starts])

        sizes = counted(everywhere)
        if (sizes >= _FEWEST_POSTS).sum() < max(2, len(sizes) / 5):
            return
        counts = np.array([counted(_slots(theme.posts)) for theme in self._themes])
        shares = counts / np.where(sizes >= _FEWEST_POSTS, sizes, np.nan)
        marks = np.full(shares.shape, "")
        figure = figures.heat_map(
            self._names(), labels, shares, marks, LOOKS["navy"], x_title=say.heading(step)
        )
        note = say("themes_course_note", step=say.term(step), least=_FEWEST_POSTS)
        yield Chart(figure, say("themes_course"), note)


def _slots(posts: list[LabeledPost]) -> list[int]:
    return list(filter(None, (slot_of(post.attributes.get("time")) for post in posts)))


def _periods(found: list[int]) -> tuple[str, list[datetime]]:
    """Return the shortest step that fits a map, and its starts over all but the stray slots."""
    if not found:
        return "year", []
    ends, most = bulk(Counter(found)), min(_MOST_PERIODS, len(found) / _FEWEST_POSTS / 2)
    for name, step in STEPS.items():
        first, last = (step_start(slot, name) for slot in ends)
        if first and last and last - first < most * step.longest:
            starts = [first]
            while starts[-1] < last:
                starts.append(step.after(starts[-1]))
            return name, starts
    return "year", []
