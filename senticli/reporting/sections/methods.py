"""The end of the report: what became of each record, and a paragraph to cite."""

from collections.abc import Iterator, Sequence
from itertools import starmap

from senticli import __version__
from senticli.codebook import Codebook
from senticli.pages.elements import Section, Table, Text
from senticli.reporting.findings import Analysis, Findings
from senticli.reporting.wording import Wording


class RecordCounts(Analysis):
    """What became of each record that was read."""

    def section(self, findings: Findings, say: Wording) -> Section:
        """Return the table of records, and the rule for duplicates."""
        counts = findings.counts
        rows = [
            [say("read"), counts.read],
            [say("duplicates"), counts.duplicates],
            [say("skipped"), counts.skipped.total()],
        ]
        reasons = range(len(rows), len(rows) + len(counts.skipped))
        for reason, count in counts.skipped.most_common():
            rows.append([say("skipped_because", reason=say.term(reason)), count])
        if findings.selection.has_window:
            rows.append([say("outside_period"), counts.outside])
        if counts.undated:
            rows.append([say("no_time_for_period"), counts.undated])
        if findings.selection.match or findings.selection.exclude:
            rows.append([say("unmatched"), counts.unmatched])
        rows.append([say("counted"), counts.counted])
        if counts.rejected:
            rows.append([say("rejected"), counts.rejected])
        table = Table([say("record_fate"), say("count")], rows, formats=["", ","], muted=reasons)
        rule = Text(_duplicates(findings, say), "note")
        return Section(say("records"), [table, rule], folded=True)

    def headlines(self, findings: Findings, say: Wording) -> list[str]:
        """Return what a reader must know of the labels: that some were edited, or refused."""
        return list(filter(None, [_edited(findings, say), _unanswered(findings, say)]))


def methods_paragraph(findings: Findings, analyses: Sequence[Analysis], say: Wording) -> str:
    """Return how the posts were labeled, counted and analyzed, ready to cite."""
    analyzed = [sentence for analysis in analyses for sentence in analysis.method(findings, say)]
    return say.sentences([*_labeling(findings, say), *analyzed, say("method_scope")])


def _duplicates(findings: Findings, say: Wording) -> str:
    fields, unidentified = findings.selection.dedupe, findings.counts.unidentified
    if fields is None:
        kept = say("unidentified", posts=unidentified) if unidentified else ""
        return say.sentences([say("dedupe_usual"), kept])
    listed = say.listed(map(say.term, fields))
    return say("dedupe_fields", fields=listed) if fields else say("dedupe_none")


def _edited(findings: Findings, say: Wording) -> str:
    return say("edited") if findings.counts.edited else ""


def _unanswered(findings: Findings, say: Wording) -> str:
    posts = findings.counts.unanswered
    if not posts:
        return ""
    told = say("unanswered", posts=posts, share=posts / (posts + findings.counts.counted))
    return say.sentences([told, say("unanswered_corrected") if findings.agreements else ""])


def _codebook(codebook: Codebook, say: Wording) -> str:
    """Return a sentence for each target that quotes all that an LLM was told of it."""

    def defined(name: str, definition: str) -> str:
        text = " ".join(definition.split())
        return say("codebook_entry", name=name, definition=text) if text else name

    return say.sentences(
        say(
            "method_codebook",
            target=defined(target, codebook.descriptions.get(target, "")),
            classes=say.listed(starmap(defined, classes.items())),
        )
        for target, classes in codebook.definitions.items()
    )


def _words(findings: Findings, say: Wording) -> Iterator[str]:
    selection = findings.selection
    for key, words in (("method_match", selection.match), ("method_exclude", selection.exclude)):
        if words:
            yield say(key, words=say.listed(say("quoted_word", word=word) for word in words))
    if selection.match or selection.exclude:
        yield say("method_matched", counted=findings.counts.counted)


def _labeling(findings: Findings, say: Wording) -> Iterator[str]:
    counts, selection = findings.counts, findings.selection
    targets = say.both(map(say.term, findings.targets))
    if findings.models:
        models = say.both(
            say("model", name=model.name, fingerprint=model.fingerprint)
            for model in findings.models
        )
        yield say("method_model", targets=targets, version=__version__, models=models)
        attributes = say.listed(map(say.term, findings.used_attributes))
        yield say("method_attributes" if attributes else "method_text_only", attributes=attributes)
        yield from (_codebook(model.codebook, say) for model in findings.models if model.codebook)
    else:
        yield say("method_no_model", targets=targets, version=__version__)
    yield _edited(findings, say)
    yield say(
        "method_counts",
        read=counts.read,
        duplicates=counts.duplicates,
        skipped=counts.skipped.total(),
        left=counts.counted + counts.outside + counts.undated + counts.unmatched,
    )
    if selection.has_window:
        ends = {"since": selection.since, "until": selection.until}
        window = (say(key, time=f"{end:%Y-%m-%d %H:%M}") for key, end in ends.items() if end)
        inside = counts.counted + counts.unmatched
        yield say("method_window", counted=inside, window=say.listed(window))
    yield from _words(findings, say)
    yield _unanswered(findings, say)
    yield _duplicates(findings, say)
    if findings.days:
        first, last = findings.days
        yield say("method_period", first=first, last=last, zone=findings.zone)
