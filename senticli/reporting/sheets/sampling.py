"""`senticli.sample`: posts drawn at random, for people to code."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from senticli import options as shared
from senticli.codebook import Codebook, builtin_codebook, read_codebook
from senticli.errors import SenticliError, UsageError, unknown
from senticli.exports import input_paths
from senticli.files import check_output, write_atomically
from senticli.keys import keys_of
from senticli.options import Names, Option, PathName
from senticli.posts import ATTRIBUTES
from senticli.progress import Listener
from senticli.reading import read_options
from senticli.reporting.labeled.counting import Counts, PostCounter
from senticli.reporting.labeled.files import LabeledFiles
from senticli.reporting.labeled.posts import LabeledPost, Reservoir
from senticli.reporting.labeled.selection import select
from senticli.reporting.options import (
    Dedupe,
    Exclude,
    Language,
    Match,
    Prefix,
    Since,
    Until,
    UsedModel,
)
from senticli.reporting.sheets.sheet import OWN_COLUMNS, Draw, sheet_bytes
from senticli.reporting.wording import Wording
from senticli.workers import rare_collections

MOST_DRAWN = 100_000


@dataclass
class Sample:
    """A sheet that was written, and what it was drawn from."""

    path: Path
    drawn: int
    counts: Counts
    notes: list[str]
    labeled: bool = True  # whether the posts have a model's labels for the sheet's targets


@shared.checks_options
def sample(
    labeled: Annotated[
        Any, shared.input_files("Exports, or files that `label` wrote.", "EXPORT...")
    ],
    output: Annotated[PathName, shared.output_file("The sheet.")],
    *,
    n: Annotated[int, Option("How many posts.", "N", "-n")] = 300,
    codebook: shared.CodebookFile = None,
    target: Annotated[Names, shared.repeated("Code only this target.", "NAME")] = (),
    lang: Language = "en",
    since: Since = None,
    until: Until = None,
    match: Match = None,
    exclude: Exclude = None,
    dedupe: Dedupe = "auto",
    prefix: Prefix = None,
    model: UsedModel = None,
    seed: shared.Seed = 0,
    workers: shared.ReadingWorkers = None,
    force: shared.Force = False,
    listener: Listener | None = None,
    **reading: Any,
) -> Sample:
    """Write a sheet of `n` posts for people to code. The options are those of `senticli sample`.

    The targets are the codebook's, or else those of the labels, or else sentiment and emotion.
    """
    say = Wording(lang)
    if not 1 <= n <= MOST_DRAWN:
        raise UsageError(f"-n takes a number from 1 to {MOST_DRAWN:,}.")
    given = None if codebook is None else _checked(read_codebook(codebook))
    options = read_options(sample, reading)
    source = LabeledFiles(labeled, options, prefix, model, "ignored" if given else "optional")
    selection = select(since, until, dedupe, source.zone, match, exclude)
    counter = PostCounter(source, selection, workers, listener or Listener())
    path = check_output(output, (".xlsx",), [*source.inputs, *input_paths(codebook)], force)
    of_models = (model.codebook for model in source.models if model.codebook)
    book = given or next(of_models, builtin_codebook(lang))
    offered = source.targets or list(book.targets)
    targets = [target] if isinstance(target, str) else list(target) or offered
    for name in targets:
        if name not in offered:
            raise unknown("target", name, offered)

    posts = _draw(counter, n, seed)
    classes = counter.targets or book.targets
    draw = Draw.of(counter, {name: classes[name] for name in targets}, seed)
    write_atomically(path, sheet_bytes(posts, draw, book, say))
    return Sample(path, len(posts), counter.counts, counter.notes, bool(source.targets))


def _checked(codebook: Codebook) -> Codebook:
    for target in codebook.targets:
        if target.casefold() in OWN_COLUMNS:
            raise SenticliError(f"A sheet has its own column '{target}'. Rename that target.")
    return codebook


def _draw(counter: PostCounter, count: int, seed: int) -> list[LabeledPost]:
    """Draw posts in random order, so that the first rows alone are a random sample too."""
    models = counter.labeled.models
    # Another model gets another draw: it may have been trained on the one before.
    fingerprints = keys_of(model.fingerprint for model in models).tolist()
    random, drawn = np.random.default_rng([seed, *fingerprints]), Reservoir(count)
    attributes = [*ATTRIBUTES, *(name for model in models for name in model.attributes)]
    with (
        rare_collections(),
        closing(counter.distinct_posts(attributes, (), for_sheet=True)) as blocks,
    ):
        for distinct in blocks:
            scores = np.full(len(distinct.batch), np.inf)
            scores[distinct.selected] = random.random(distinct.selected.sum())
            drawn.offer(distinct.batch, scores)
    return drawn.posts()
