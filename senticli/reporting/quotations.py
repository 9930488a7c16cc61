"""The report's words and posts."""

import math
from collections.abc import Iterator

from senticli.pages.blocks import Block, Grid, Quotes, Section, Table, Tags, Text
from senticli.pages.palette import looks
from senticli.reporting.batch import Post
from senticli.reporting.findings import Findings
from senticli.reporting.privacy import quotable
from senticli.reporting.voices import Voice
from senticli.reporting.wording import Wording

_LONGEST_QUOTE = 240


def quotations(findings: Findings, say: Wording) -> Section:
    blocks: list[Block] = [Text(say("voices_note", posts=findings.sampled), "note")]
    for target, voices in findings.voices.items():
        heading = say.heading(target)
        typical = [
            Quotes(
                say.term(name), [_typical(post, target, say) for post in voice.typical], look.fill
            )
            for (name, voice), look in zip(voices.items(), looks(list(voices)), strict=True)
            if voice.typical
        ]
        blocks.append(Section(say("words", target=heading), list(_words(voices, heading, say))))
        blocks.append(Section(say("typical", target=heading), [Grid(typical, "medium")]))
    shared = [_shared(post, say) for post in findings.most_shared]
    body = Quotes("", shared) if shared else Text(say("no_shared"), "note")
    return Section(say("voices"), [*blocks, Section(say("shared"), [body])])


def _words(voices: dict[str, Voice], heading: str, say: Wording) -> Iterator[Block]:
    tags = [
        Tags(say.term(name), [word.word for word in voice.words], look.fill)
        for (name, voice), look in zip(voices.items(), looks(list(voices)), strict=True)
        if voice.words
    ]
    if not tags:
        yield Text(say("no_words"), "note")
        return
    yield Grid(tags, "medium")
    yield Table(
        [say(key) for key in ("class", "word", "inside", "outside", "score")],
        [
            [say.term(name), word.word, word.inside, word.outside, word.score]
            for name, voice in voices.items()
            for word in voice.words
        ],
        say("word_table", target=heading),
        ["", "", ".1%", ".1%", ".1f"],
        left=2,
        folded=True,
    )


def _typical(post: Post, target: str, say: Wording) -> tuple[str, str]:
    confidence = post.confidence[target]
    return _quoted(post), "" if math.isnan(confidence) else say("confidence", confidence=confidence)


def _shared(post: Post, say: Wording) -> tuple[str, str]:
    reposts = say("reposts", reposts=post.attributes["reposts"])
    return _quoted(post), " · ".join([reposts, *map(say.term, post.labels.values())])


def _quoted(post: Post) -> str:
    text = quotable(post)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
