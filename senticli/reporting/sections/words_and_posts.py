"""The report's section on words and posts: what sets each class apart, and what was shared most."""

from collections.abc import Iterator
from dataclasses import astuple

import numpy as np

from senticli.pages import looks
from senticli.pages.elements import Element, Grid, Quotes, Section, Table, Text
from senticli.reporting.findings import Analysis, Findings
from senticli.reporting.labeled.posts import LabeledPost, LabeledPosts, Reservoir, repost_counts
from senticli.reporting.labeled.privacy import quoted
from senticli.reporting.statistics.keywords import contrast
from senticli.reporting.wording import Wording
from senticli.text import NICKNAME

_MOST_SHARED = 5


class WordsAndPosts(Analysis):
    """Each class's keywords and typical posts, from the sample, and the most-shared posts."""

    attributes = ("reposts", NICKNAME)
    derivations = (repost_counts,)

    def __init__(self) -> None:
        self._most_shared = Reservoir(_MOST_SHARED)

    def add(self, batch: LabeledPosts) -> None:
        """Keep the most-shared posts so far."""
        reposts = batch.derived(repost_counts)
        self._most_shared.offer(batch, np.where(reposts, -reposts, np.inf))

    def section(self, findings: Findings, say: Wording) -> Section:
        """Return the keywords and typical posts of each target, and the most-shared posts."""
        elements: list[Element] = [
            Text(say("voices_note", source=findings.sample_name(say)), "note")
        ]
        for target in findings.lead_first:
            title = say("words", target=say.heading(target))
            body = list(_class_examples(target, findings, say))
            elements.append(Section(title, body, folded=target != findings.lead))
        if shared := [_shared(post, say) for post in self._most_shared.posts()]:
            elements.append(Section(say("shared"), [Quotes("", shared)]))
        return Section(say("voices"), elements)

    def left_out(self, findings: Findings, say: Wording) -> list[str]:
        """Return the name of the most-shared posts, if no post has a repost."""
        return [] if self._most_shared.posts() else [say("shared")]

    def method(self, findings: Findings, say: Wording) -> list[str]:
        """Return the sentence on how keywords are found."""
        return [say("method_words", source=findings.sample_name(say), seed=findings.seed)]


def _class_examples(target: str, findings: Findings, say: Wording) -> Iterator[Element]:
    found = contrast(findings.texts, lambda post: post.labels[target], target)
    classes, columns, rows = findings.targets[target], [], []
    for name, look in zip(classes, looks(classes), strict=True):
        if examples := found.get(name):
            typical = [(quoted(post), "") for post in examples.typical]
            words = [word.word for word in examples.words]
            columns.append(Quotes(say.term(name), typical, look.fill, words))
            rows += [[say.term(name), *astuple(word)] for word in examples.words]
    yield Grid(columns, "medium")
    if rows:
        yield Table(
            [say(key) for key in ("class", "word", "inside", "outside", "score")],
            rows,
            say("word_table", target=say.heading(target)),
            ["", "", ".1%", ".1%", ".1f"],
            left=2,
            folded=True,
        )


def _shared(post: LabeledPost, say: Wording) -> tuple[str, str]:
    reposts = say("reposts", reposts=post.attributes["reposts"])
    return quoted(post), " · ".join([reposts, *map(say.term, post.labels.values())])
