"""`senticli.ablate`: which attributes help, and whether another network or fusion does better."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from senticli.errors import SenticliError, UsageError, unknown
from senticli.exports.options import ReadOptions
from senticli.posts import ATTRIBUTES, named_attributes
from senticli.studies.listener import Notes, StudyListener
from senticli.studies.variants import ablation_variants
from senticli.training.plan import Plan

if TYPE_CHECKING:
    import pandas as pd


def ablate(
    data: Any = None,
    *,
    attrs: str | Sequence[str],
    recipes: Sequence[str] = (),
    recipe: str | None = None,
    extractors: Sequence[str] = (),
    classifier: str | None = None,
    settings: Mapping[str, Any] | None = None,
    start: str | Path | None = None,
    target: str | Sequence[str] = (),
    classes: Mapping[str, str] | None = None,
    seed: int = 0,
    repeats: int = 1,
    workers: int | None = None,
    output: str | PathLike[str] | None = None,
    force: bool = False,
    listener: StudyListener | None = None,
    **reading: Any,
) -> "pd.DataFrame":
    """Cross-validate text only against sets of attributes. Returns a row for each variant.

    The arguments are the options of `senticli ablate`; `start` is its --from, and `settings` its
    --set. Without `data`, the corpus is synthetic. Without `output`, nothing is written, and the
    study can't resume. The frame's `.attrs` holds all that --json prints.
    """
    options, listener = ReadOptions(**reading), listener or StudyListener()
    named = named_attributes(attrs)
    if named == ():
        raise UsageError("Name the attributes to study, as in --attrs age,location.")
    if data is None and (strange := [name for name in named or () if name not in ATTRIBUTES]):
        raise unknown("attribute", strange[0], ATTRIBUTES)
    plan = Plan(recipe, tuple(extractors), classifier, dict(settings or {}), start=start)
    ablation_variants(replace(plan, attrs=named or ATTRIBUTES), recipes)

    from senticli.studies import advice, results
    from senticli.studies.ablation_page import ablation_page
    from senticli.studies.corpus import read_corpus
    from senticli.studies.crossvalidation import cross_validate
    from senticli.studies.fingerprint import study_key

    notes = Notes(listener)
    corpus = read_corpus(data, options, target, classes, named, notes)
    if not corpus.attrs:
        raise SenticliError("The data has none of the twelve attributes. Try --users or --map.")
    variants = ablation_variants(replace(plan, attrs=corpus.attrs), recipes)
    key = study_key(corpus.dataset, [one.plan for one in variants], "ablate", seed, repeats)
    files = list(dict.fromkeys(corpus.dataset.files))
    folder = results.open_folder(output, key, force, files)

    found = results.heading(corpus.synthetic, key, folder)
    found |= cross_validate(corpus, variants, seed, repeats, key, folder, workers, listener)
    best = advice.best_variant(found["variants"])["name"]
    files = [name if Path(name).is_file() else "DATA" for name in files]
    if corpus.synthetic and folder:
        files = [str(folder / results.SYNTHETIC_FILE)]
    command = advice.train_command(
        files,
        next(one.plan for one in variants if one.name == best),
        options,
        target or [name for name in corpus.dataset.targets if name != "label"],
        classes or {},
    )
    found |= {"best": best, "command": command, "notes": notes.kept}
    if folder:
        results.save(found, ablation_page(found), folder, force)
    return results.as_frame(found)
