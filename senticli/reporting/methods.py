"""The end of the report: what became of each record, and a paragraph to cite."""

from collections.abc import Iterator, Sequence

from senticli import __version__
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
        rows.append([say("counted"), counts.counted])
        if counts.rejected:
            rows.append([say("rejected"), counts.rejected])
        table = Table([say("record_fate"), say("count")], rows, formats=["", ","], muted=reasons)
        return Section(say("records"), [table, Text(_duplicates(findings, say), "note")])


def methods_paragraph(findings: Findings, analyses: Sequence[Analysis], say: Wording) -> str:
    """Return how the posts were labeled, counted and analyzed, ready to cite."""
    analyzed = [sentence for analysis in analyses for sentence in analysis.method(findings, say)]
    return say.sentences([*_labeling(findings, say), *analyzed, say("method_scope")])


def _duplicates(findings: Findings, say: Wording) -> str:
    fields, unidentified = findings.selection.dedupe, findings.counts.unidentified
    if fields is None:
        kept = say("unidentified", posts=unidentified) if unidentified else ""
        return say.sentences([say("dedupe_auto"), kept])
    listed = say.listed(map(say.term, fields))
    return say("dedupe_fields", fields=listed) if fields else say("dedupe_none")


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
    else:
        yield say("method_no_model", targets=targets, version=__version__)
    yield say(
        "method_counts",
        read=counts.read,
        duplicates=counts.duplicates,
        skipped=counts.skipped.total(),
        left=counts.counted + counts.outside + counts.undated,
    )
    if selection.has_window:
        ends = {"since": selection.since, "until": selection.until}
        window = (say(key, time=f"{end:%Y-%m-%d %H:%M}") for key, end in ends.items() if end)
        yield say("method_window", counted=counts.counted, window=say.listed(window))
    yield _duplicates(findings, say)
    if findings.days:
        first, last = findings.days
        yield say("method_period", first=first, last=last, zone=findings.zone)
