"""`senticli.compare`: the paper's six models under equal conditions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any

from senticli.errors import UsageError
from senticli.exports.options import ReadOptions
from senticli.posts import ATTRIBUTES, named_attributes
from senticli.studies.listener import Notes, StudyListener
from senticli.studies.variants import FOLDS, comparison_variants
from senticli.training.plan import Plan

if TYPE_CHECKING:
    import pandas as pd


def compare(
    data: Any = None,
    *,
    recipes: Sequence[str] = (),
    attrs: str | Sequence[str] | None = None,
    sizes: Sequence[int] = (),
    folds: int = FOLDS,
    settings: Mapping[str, Any] | None = None,
    target: str | Sequence[str] = (),
    classes: Mapping[str, str] | None = None,
    seed: int = 0,
    workers: int | None = None,
    output: str | PathLike[str] | None = None,
    force: bool = False,
    listener: StudyListener | None = None,
    **reading: Any,
) -> "pd.DataFrame":
    """Train recipes from scratch on balanced subsets. Returns a row for each recipe and subset.

    The arguments are the options of `senticli compare`; `settings` is its --set. Without `data`,
    the corpus is synthetic. Without `output`, nothing is written, and the study can't resume.
    The frame's `.attrs` holds all that --json prints.
    """
    options, listener = ReadOptions(**reading), listener or StudyListener()
    if not 2 <= folds <= FOLDS:
        raise UsageError(f"--folds takes 2 to {FOLDS}: one run can't show the noise of training.")
    named = named_attributes(attrs)
    plan = Plan(settings=dict(settings or {}), start="none")
    comparison_variants(replace(plan, attrs=ATTRIBUTES if named is None else named), recipes)

    from senticli.studies import results
    from senticli.studies.comparison_page import comparison_page
    from senticli.studies.contest import hold_contest
    from senticli.studies.corpus import read_corpus
    from senticli.studies.fingerprint import study_key
    from senticli.studies.subsets import subsets
    from senticli.training import splits

    notes = Notes(listener)
    corpus = read_corpus(data, options, target, classes, named, notes)
    if not corpus.attrs:
        notes.note("No attributes are read, so ucrnn is the same model as textrnn.")
    variants = comparison_variants(replace(plan, attrs=corpus.attrs), recipes)
    sets = subsets(corpus, splits.folds(corpus.dataset, FOLDS, seed)[:folds], sizes, seed, notes)
    key = study_key(corpus.dataset, [one.plan for one in variants], "compare", seed, sizes, folds)
    folder = results.open_folder(output, key, force, set(corpus.dataset.files))

    found = results.heading(corpus.synthetic, key, folder)
    found |= hold_contest(corpus, variants, sets, seed, key, folder, workers, listener)
    found |= {"folds": folds, "seed": seed, "notes": notes.kept}
    if folder:
        results.save(found, comparison_page(found), folder, force)
    return results.as_frame(found)
