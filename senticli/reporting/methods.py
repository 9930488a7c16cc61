"""The end of the report: what became of each record, and a paragraph to cite."""

from collections.abc import Iterator

from senticli import __version__
from senticli.pages.blocks import Section, Table, Text
from senticli.reporting.findings import Findings
from senticli.reporting.tally import SMALL
from senticli.reporting.timeline import LEAST_SHIFT
from senticli.reporting.wording import Wording


def records(findings: Findings, say: Wording) -> Section:
    counts = findings.counts
    reasons = [
        [say("skipped_because", reason=say.term(reason)), count]
        for reason, count in counts.skipped.most_common()
    ]
    rows = [
        [say("read"), counts.read],
        [say("duplicates"), counts.duplicates],
        [say("skipped"), counts.skipped.total()],
        *reasons,
        *([[say("outside_period"), counts.outside]] if findings.selection.has_window else []),
        *([[say("no_time_for_period"), counts.undated]] if counts.undated else []),
        [say("counted"), counts.counted],
        *([[say("rejected"), counts.rejected]] if counts.rejected else []),
    ]
    header = [say("record_fate"), say("count")]
    table = Table(header, rows, formats=["", ","], muted=range(3, 3 + len(reasons)))
    return Section(say("records"), [table, Text(_duplicates(findings, say), "note")])


def methods(findings: Findings, say: Wording) -> str:
    return say.sentences([*_labeling(findings, say), *_analysis(findings, say)])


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
    if findings.timeline:
        first, last = findings.timeline.days
        yield say("method_period", first=first, last=last, zone=findings.zone)


def _analysis(findings: Findings, say: Wording) -> Iterator[str]:
    yield say("method_raw")
    for target, check in findings.checks.items():
        figures = {"coded": check.coded, "accuracy": check.accuracy, "kappa": check.kappa}
        yield say("method_checked", target=say.term(target), **figures)
    if findings.checks:
        yield say("method_corrected")
    if findings.timeline and any(map(findings.timeline.shifts, findings.targets)):
        yield say("method_shifts", least=100 * LEAST_SHIFT, small=SMALL)
    yield say("method_words", posts=findings.sampled, seed=findings.seed)
    yield say("method_scope")
