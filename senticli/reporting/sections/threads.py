"""The report's section on threads: the comments under each post, by size and by share."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from typing import IO

import numpy as np

from senticli.pages.elements import Element, Section, Table, Text
from senticli.posts import Posts
from senticli.reporting.findings import Analysis, Corrections, Findings
from senticli.reporting.labeled.factors import Factor
from senticli.reporting.labeled.groupings import by_thread
from senticli.reporting.labeled.packing import PackedPosts
from senticli.reporting.labeled.posts import LabeledPost, LabeledPosts, have_ids
from senticli.reporting.labeled.privacy import quoted, shortened, unsigned
from senticli.reporting.sections.share_tables import (
    corrected_table,
    interval_chart,
    marked_raw,
    share_table,
    size_columns,
    small_key,
)
from senticli.reporting.statistics.breakdown import Breakdown, GroupCounter
from senticli.reporting.statistics.ledger import temporary_file
from senticli.reporting.wording import Wording
from senticli.text import NICKNAME

_MOST_THREADS = 100_000  # that are counted at a time
_MOST_LISTED = 1000
_MOST_LARGEST, _MOST_RANKED = 6, 3
_LONGEST_QUOTE = 40
_POSTS, _COMMENTS = "kind_posts", "kind_comments"  # the keys of their names


def _kind(thread: str | None) -> str:
    return _COMMENTS if thread else _POSTS


def _by_kind(posts: Posts) -> Factor:
    return by_thread(posts).mapped(_kind)


class Threads(Analysis):
    """Posts against comments, and the threads ranked by size and by share."""

    attributes = (NICKNAME, "likes")
    derivations = (by_thread, have_ids)

    def __init__(self) -> None:
        self._threads, self._kinds, self._posts = GroupCounter(), GroupCounter(), _PostFile()
        self._comments = 0

    def add(self, batch: LabeledPosts) -> None:
        """Count the comments by thread, and set the posts' texts aside."""
        threads = batch.derived(by_thread)
        is_post = threads.spread(thread is None for thread in threads.levels)
        self._posts.add(batch.packed[is_post & batch.derived(have_ids)])
        self._comments += int((~is_post).sum())
        self._kinds.add(threads.mapped(_kind), batch)
        self._threads.add(threads, batch)
        if len(self._threads) > _MOST_THREADS:
            self._threads.forget_rare()

    def section(self, findings: Findings, say: Wording) -> Section | None:
        """Return the shares of posts and of comments, and the tables of threads."""
        if not self._threads:
            return None
        sizes = self._threads.sizes()
        largest = sorted(sizes, key=lambda thread: (-sizes[thread], thread))[:_MOST_LISTED]
        breakdown = self._threads.breakdown(
            findings.targets, largest, authors=findings.coded_authors
        )
        labels = self._labels(largest, findings.sample, say)
        shortfall = self._threads.shortfall
        count = "threads_at_least" if shortfall else "threads_count"
        elements: list[Element] = [
            Text(say(count, comments=self._comments, threads=len(sizes), short=shortfall))
        ]
        if self._comments < findings.counts.counted:
            elements += self._kinds_compared(findings, say)
        for title, rows in _rankings(breakdown, findings, say).items():
            shown = breakdown.selected([largest[row] for row in rows])
            elements.append(_table(title, [labels[row] for row in rows], shown, findings, say))
        small = breakdown.small[:_MOST_LARGEST].any()
        notes = [say("threads_note"), small_key(findings, say) if small else ""]
        elements.append(Text(say.sentences(notes), "note"))
        corrections = findings.corrections(breakdown, by_thread)
        elements += _numbers("thread", labels, breakdown, corrections, len(sizes), findings, say)
        return Section(say("threads"), elements)

    def _kinds_compared(self, findings: Findings, say: Wording) -> list[Element]:
        kinds = self._kinds.breakdown(
            findings.targets, [_POSTS, _COMMENTS], authors=findings.coded_authors
        )
        names, lead = list(map(say, kinds.groups)), findings.lead
        title = say("kinds", target=say.heading(lead))
        corrections = findings.corrections(kinds, _by_kind)
        return [
            interval_chart(title, dict(enumerate(names)), kinds, lead, corrections, findings, say),
            *_numbers("kind", names, kinds, corrections, len(names), findings, say),
        ]

    def _labels(self, threads: list[str], sample: list[LabeledPost], say: Wording) -> list[str]:
        """Name threads by rank and text, since an id would lead to the post's author."""
        texts = self._posts.texts(set(threads))
        by_likes = sorted(sample, key=lambda post: post.attributes.get("likes") or 0)
        comments = {post.thread: post for post in by_likes}
        labels = []
        for rank, thread in enumerate(threads, 1):
            text = shortened(texts.get(thread, ""), _LONGEST_QUOTE)
            if not text and thread in comments:
                text = say("thread_comment", text=quoted(comments[thread], _LONGEST_QUOTE))
            labels.append(f"{rank}. {text}".strip())
        return labels


def _rankings(breakdown: Breakdown, findings: Findings, say: Wording) -> dict[str, list[int]]:
    """Return the rows of the largest threads, and of those at either end of the first class."""
    rankings = {say("threads_largest"): list(range(min(len(breakdown), _MOST_LARGEST)))}
    solid = np.flatnonzero(~breakdown.small)
    if len(breakdown) > _MOST_LARGEST and len(solid) > 1:
        name = say.term(findings.targets[findings.lead][0])
        shares = breakdown.shares(findings.lead, findings.unit).share[solid, 0]
        ranked = solid[np.argsort(-shares, kind="stable")].tolist()
        if len(ranked) > 2 * _MOST_RANKED:
            ranked = ranked[:_MOST_RANKED] + ranked[-_MOST_RANKED:]
        rankings[say("threads_ranked", name=name)] = ranked
    return rankings


def _table(
    title: str, labels: list[str], breakdown: Breakdown, findings: Findings, say: Wording
) -> Table:
    classes = [say.term(name) for name in findings.targets[findings.lead]]
    sizes = size_columns(breakdown, findings, say)
    shares = breakdown.shares(findings.lead, findings.unit)
    marked = [f"{n} †" if small else n for n, small in zip(labels, breakdown.small, strict=True)]
    return Table(
        [say("thread"), say(_COMMENTS), *list(sizes)[1:], *classes, say("margin")],
        list(zip(marked, *sizes.values(), *shares.share.T, shares.margins, strict=True)),
        marked_raw(title, findings, say),
        ["", *[","] * len(sizes), *[".1%"] * (len(classes) + 1)],
    )


def _numbers(
    heading: str,
    names: list[str],
    breakdown: Breakdown,
    corrections: Corrections,
    total: int,
    findings: Findings,
    say: Wording,
) -> Iterator[Table]:
    """Yield each target's folded tables: the corrected shares, if there are any, and the raw."""
    header, labels = [say(heading)], [[name] for name in names]
    for target in findings.lead_first:
        if corrections.get(target):
            yield corrected_table(header, labels, breakdown, target, corrections, findings, say)
        yield replace(share_table(header, labels, breakdown, target, findings, say), total=total)


class _PostFile:
    """Keeps posts in a temporary file: which have comments is known only at the end."""

    def __init__(self) -> None:
        self._sizes: list[int] = []  # of each batch, in bytes

    @cached_property
    def _file(self) -> IO[bytes]:
        return temporary_file(self)

    def add(self, posts: PackedPosts) -> None:
        if len(posts.rows):
            self._sizes.append(self._file.write(posts.to_bytes()))

    def texts(self, ids: Collection[str]) -> dict[str | None, str]:
        """Return the masked texts of the posts that have these ids."""
        self._file.seek(0)
        found: dict[str | None, str] = {}
        for size in self._sizes:
            posts = PackedPosts.from_bytes(self._file.read(size)).with_ids(ids).unpacked()
            signed = map(unsigned, posts.texts, posts.attribute(NICKNAME), posts.authors)
            found |= dict(zip(posts.ids, signed, strict=True))
        return found
