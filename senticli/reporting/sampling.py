"""`senticli.sample`: posts drawn at random, for people to code."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from senticli import options as shared
from senticli.errors import UsageError, unknown
from senticli.files import check_output, write_atomically
from senticli.options import Names, Option, PathName
from senticli.progress import Listener
from senticli.reading import read_options
from senticli.reporting.counting import Counts, PostCounter, select
from senticli.reporting.labeled_files import LabeledFiles
from senticli.reporting.options import (
    Dedupe,
    LabeledInput,
    Language,
    Prefix,
    Since,
    Until,
    UsedModel,
)
from senticli.reporting.sheet import MOST_DRAWN, Draw, draw_random, period_of, sheet_bytes
from senticli.reporting.wording import Wording


@dataclass
class Sample:
    """A sheet that was written, and what it was drawn from."""

    path: Path
    drawn: int
    counts: Counts
    notes: list[str]


@shared.checks_options
def sample(
    labeled: LabeledInput,
    output: Annotated[PathName, shared.output_file("The sheet.")],
    *,
    n: Annotated[int, Option("How many posts.", "N", "-n")] = 300,
    target: Annotated[Names, shared.repeated("Code only this target.", "NAME")] = (),
    lang: Language = "en",
    since: Since = None,
    until: Until = None,
    dedupe: Dedupe = "auto",
    prefix: Prefix = None,
    model: UsedModel = None,
    seed: shared.Seed = 0,
    force: shared.Force = False,
    listener: Listener | None = None,
    **reading: Any,
) -> Sample:
    """Write a sheet of `n` posts for people to code. The options are those of `senticli sample`."""
    say = Wording(lang)
    if not 1 <= n <= MOST_DRAWN:
        raise UsageError(f"-n takes a number from 1 to {MOST_DRAWN:,}.")
    source = LabeledFiles(labeled, read_options(sample, reading), prefix, model)
    counter = PostCounter(source, select(since, until, dedupe, source.zone), listener or Listener())
    path = check_output(output, (".xlsx",), source.inputs, force)
    targets = [target] if isinstance(target, str) else list(target) or source.targets
    for name in targets:
        if name not in source.targets:
            raise unknown("target", name, source.targets)

    posts = draw_random(counter, n, seed)
    draw = Draw(
        {name: counter.targets[name] for name in targets},
        seed,
        counter.digest,
        counter.labels_digest,
        period_of(counter.selection),
    )
    write_atomically(path, sheet_bytes(posts, draw, say))
    return Sample(path, len(posts), counter.counts, counter.notes)
