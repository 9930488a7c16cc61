"""`senticli.ablate` and `senticli.compare`. Mistakes are found here, before any slow import."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from senticli import options as shared
from senticli.errors import SenticliError, UsageError
from senticli.options import Names, Option, PathName, split_names
from senticli.packages import require
from senticli.posts import ATTRIBUTES, named_attributes
from senticli.progress import Listener
from senticli.reading import read_options
from senticli.studies.corpus import read_corpus
from senticli.studies.variants import FOLDS, ablation_variants, comparison_variants
from senticli.training import TrainingConfig

if TYPE_CHECKING:
    import pandas as pd

StudyData = Annotated[Any, shared.input_files("Labeled posts; synthetic ones if unset.")]
StudyFolder = Annotated[
    PathName | None, shared.output_file("For results; STUDY-ID if unset.", "DIR")
]


@shared.checks_options
def ablate(
    data: StudyData = None,
    *,
    attrs: Annotated[Names, Option("The attributes to study.", "A,B|all", typed_as=str)],
    recipes: Annotated[
        Names, Option("Other recipes to try on all the attributes.", "A,B", typed_as=str)
    ] = (),
    recipe: shared.RecipeName = None,
    extractors: shared.ExtractorNames = (),
    classifier: shared.ClassifierName = None,
    settings: shared.SettingChanges = None,
    start: shared.StartModel = None,
    target: shared.Target = (),
    classes: shared.Classes = None,
    seed: shared.Seed = 0,
    repeats: Annotated[int, Option("Seeds for each fold.", "N", least=1)] = 1,
    workers: shared.WorkerCount = None,
    output: StudyFolder = None,
    force: shared.Force = False,
    listener: Listener | None = None,
    **reading: Any,
) -> "pd.DataFrame":  # noqa: UP037 (quoted, so that `inspect.signature` needs no pandas)
    """Cross-validate text only against sets of attributes. Returns a row for each variant.

    The arguments are the options of `senticli ablate`; `start` is its --from, and `settings` its
    --set. Without `data`, the corpus is synthetic. Without `output`, nothing is written, and the
    study can't resume. The frame's `.attrs` holds all that --json prints.
    """
    options, listener = read_options(ablate, reading), listener or Listener()
    named = named_attributes(attrs)
    if named == ():
        raise UsageError("Name the attributes to study, as in --attrs age,location.")
    config = TrainingConfig(
        recipe=recipe,
        extractors=tuple(extractors),
        classifier=classifier,
        settings=dict(settings or {}),
        start=start,
    )
    ablation_variants(replace(config, attrs=named or ATTRIBUTES), recipes)
    require("torch", "An ablation")

    corpus = read_corpus(data, options, target, classes, named, listener)
    if not corpus.attrs:
        raise SenticliError("The data has none of the twelve attributes. Try --users or --map.")
    variants = ablation_variants(replace(config, attrs=corpus.attrs), recipes)

    from senticli.studies.ablation import run_ablation
    from senticli.studies.runner import Study

    study = Study(corpus, seed=seed, workers=workers, output=output, force=force)
    return run_ablation(study, variants, repeats)


def _read_sizes(typed: str) -> list[int]:
    if not all(size.isdecimal() and int(size) for size in split_names(typed)):
        raise ValueError(f"numbers of posts, as in 500,1000,2000, not '{typed}'")
    return list(map(int, split_names(typed)))


@shared.checks_options
def compare(
    data: StudyData = None,
    *,
    recipes: Annotated[
        Names, Option("The recipes; the paper's six if unset.", "A,B", typed_as=str)
    ] = (),
    attrs: Annotated[
        Names | None, Option("For the recipes that read any.", "A,B|all|none", typed_as=str)
    ] = None,
    sizes: Annotated[
        Sequence[int],
        Option("Training posts in each subset.", "N,N,N", typed_as=str, parse=_read_sizes),
    ] = (),
    folds: Annotated[int, Option("How many of five folds to run.", "N")] = FOLDS,
    settings: shared.SettingChanges = None,
    target: shared.Target = (),
    classes: shared.Classes = None,
    seed: shared.Seed = 0,
    workers: shared.WorkerCount = None,
    output: StudyFolder = None,
    force: shared.Force = False,
    listener: Listener | None = None,
    **reading: Any,
) -> "pd.DataFrame":  # noqa: UP037 (quoted, so that `inspect.signature` needs no pandas)
    """Train recipes from scratch on balanced subsets. Returns a row for each recipe and subset.

    The arguments are the options of `senticli compare`, and work as those of `ablate` do.
    """
    options, listener = read_options(compare, reading), listener or Listener()
    if not 2 <= folds <= FOLDS:
        raise UsageError(f"--folds takes 2 to {FOLDS}: one run can't show the noise of training.")
    named = named_attributes(attrs)
    config = TrainingConfig(settings=dict(settings or {}), start="none")
    comparison_variants(replace(config, attrs=ATTRIBUTES if named is None else named), recipes)
    require("torch", "A comparison")

    corpus = read_corpus(data, options, target, classes, named, listener)
    if not corpus.attrs:
        corpus.log.note("No attributes are read, so ucrnn is the same model as textrnn.")
    variants = comparison_variants(replace(config, attrs=corpus.attrs), recipes)

    from senticli.studies.comparison import run_comparison
    from senticli.studies.runner import Study

    study = Study(corpus, seed=seed, workers=workers, output=output, force=force)
    return run_comparison(study, variants, sizes, folds)
