"""The report's section on much-copied texts, as campaigns and bots leave them."""

import re
from dataclasses import dataclass

import numpy as np

from senticli.pages.elements import Section, Table, Text
from senticli.posts import Posts
from senticli.reporting.findings import Analysis, Findings
from senticli.reporting.labeled.hashes import copy_hashes
from senticli.reporting.labeled.posts import LabeledPost, LabeledPosts
from senticli.reporting.labeled.privacy import quotable, quoted
from senticli.reporting.labeled.steps import slots, step_start
from senticli.reporting.sections.share_tables import marked_raw
from senticli.reporting.statistics.ledger import Ledger
from senticli.reporting.wording import Wording
from senticli.text import NICKNAME

_ROW = np.dtype([("text", "u4"), ("author", "u4"), ("slot", "i4")])
_FEWEST_COPIES = 5
_SHORTEST = 6  # different letters; many people write 支持 or 哈哈哈 by themselves
_MOST_LISTED = 8
_NOTABLE = 0.05  # of all posts
_LONGEST_QUOTE = 60
_NO_LETTER = re.compile(r"\[[^\]]{1,12}\]|[\W_]")


@dataclass
class CopiedText:
    """A text that many posts have."""

    example: LabeledPost
    posts: int
    authors: int
    days: list[str]  # the first and the last, or none


class Copies(Analysis):
    """The texts with the most copies. Those that the sample holds are counted among all posts."""

    attributes = (NICKNAME,)
    derivations = (copy_hashes, slots)

    def __init__(self) -> None:
        self._ledger = Ledger(_ROW, "text")

    def add(self, batch: LabeledPosts) -> None:
        """Note each post's text, author and time."""
        rows = np.empty(len(batch), _ROW)
        rows["text"], rows["slot"] = batch.derived(copy_hashes), batch.derived(slots)
        rows["author"] = batch.author_keys.astype(np.uint32)
        self._ledger.add(rows)

    def finish(self, findings: Findings) -> None:
        """Find the much-copied texts, from the most copied down."""
        hashes = copy_hashes(Posts([post.text for post in findings.sample]))
        examples = dict(zip(hashes.tolist(), findings.sample, strict=True))
        self._texts = []
        for part in self._ledger.parts():
            rows = part[np.isin(part["text"], hashes)]
            rows = rows[np.argsort(rows["text"])]
            columns = np.unique(rows["text"], return_index=True, return_counts=True)
            for key, start, size in zip(*(column.tolist() for column in columns), strict=True):
                if size >= _FEWEST_COPIES and _is_telling(examples[key]):
                    own = rows[start : start + size]
                    authors = len(np.unique(own["author"]))
                    self._texts.append(CopiedText(examples[key], size, authors, _days(own["slot"])))
        self._texts.sort(key=lambda text: (-text.posts, text.example.text))

    def section(self, findings: Findings, say: Wording) -> Section | None:
        """Return the table of the most-copied texts."""
        if not self._texts:
            return None
        listed = self._texts[:_MOST_LISTED]
        periods = [
            say("period", first=text.days[0], last=text.days[1])
            if len(text.days) > 1
            else "".join(text.days)
            for text in listed
        ]
        label = marked_raw(say.heading(findings.lead), findings, say)
        columns = {  # heading -> format, cells
            say("text"): ("", [quoted(text.example, _LONGEST_QUOTE) for text in listed]),
            label: ("", [say.term(text.example.labels[findings.lead]) for text in listed]),
            say("copies_period"): ("", periods),
            say("posts"): (",", [text.posts for text in listed]),
            say("authors"): (",", [text.authors for text in listed]),
            say("copies_share"): (".1%", [t.posts / findings.counts.counted for t in listed]),
        }
        if not findings.hours:
            del columns[say("copies_period")]
        if not findings.has_authors:
            del columns[say("authors")]
        formats, cells = zip(*columns.values(), strict=True)
        rows = list(zip(*cells, strict=True))
        table = Table(list(columns), rows, "", formats, formats.index(","), total=len(self._texts))
        note = say("copies_note", least=_FEWEST_COPIES, share=self._share(findings))
        return Section(say("copies"), [Text(note), table])

    def headlines(self, findings: Findings, say: Wording) -> list[str]:
        """Return a warning if copies make up a notable part of the posts."""
        if self._share(findings) < _NOTABLE:
            return []
        first, share = self._texts[0], self._share(findings)
        text = quoted(first.example, _LONGEST_QUOTE // 2)
        return [say("found_copies", share=share, text=text, posts=first.posts)]

    def _share(self, findings: Findings) -> float:
        return sum(text.posts for text in self._texts) / findings.counts.counted


def _is_telling(post: LabeledPost) -> bool:
    return len(set(_NO_LETTER.sub("", quotable(post)))) >= _SHORTEST


def _days(times: np.ndarray) -> list[str]:
    dated = times[times > 0]
    ends = (dated.min(), dated.max()) if len(dated) else ()
    return sorted({f"{step_start(int(slot), 'day'):%Y-%m-%d}" for slot in ends})
