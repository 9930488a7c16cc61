from pathlib import Path
from typing import Annotated, Any

import typer

from senticli.cli import options as shared

_TRAINING = "Training"


@shared.reads_posts
def command(
    data: Annotated[list[Path], typer.Argument(help="Files of labeled posts.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The model folder.")
    ],
    attrs: Annotated[
        str | None,
        typer.Option(metavar="A,B|all|none", help="Attributes to read; if unset, where they help."),
    ] = None,
    force: shared.Force = False,
    seed: shared.Seed = 0,
    device: shared.Device = "cpu",
    start: shared.Start = None,
    recipe: shared.Recipe = None,
    extractor: shared.Extractors = None,
    classifier: shared.Classifier = None,
    settings: shared.Set = None,
    segmenter: Annotated[
        str | None, typer.Option(metavar="S", help="rjieba or jieba.", rich_help_panel=_TRAINING)
    ] = None,
    vectors: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Word vectors to start from.", rich_help_panel=_TRAINING),
    ] = None,
    validation: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Instead of a split of DATA.", rich_help_panel=_TRAINING),
    ] = None,
    lr: Annotated[
        str | None,
        typer.Option(metavar="RATE|auto", help="The learning rate.", rich_help_panel=_TRAINING),
    ] = None,
    epochs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="The most epochs.", rich_help_panel=_TRAINING),
    ] = None,
    target: shared.Target = None,
    classes: shared.Classes = None,
    **reading: Any,
) -> None:
    """Train a model on your own labels.

    Example: senticli train coded.xlsx -o my-model
    """
    from senticli.cli.console import say
    from senticli.cli.training_progress import TrainingProgress
    from senticli.exports.sources import find_inputs
    from senticli.training.api import train

    with TrainingProgress() as progress:
        model = train(
            find_inputs(data),
            output,
            attrs=attrs,
            target=target or (),
            classes=shared.pairs("--classes", shared.listed(classes)),
            validation=validation and find_inputs(validation),
            recipe=recipe,
            extractors=extractor or (),
            classifier=classifier,
            segmenter=segmenter,
            settings=shared.pairs("--set", settings),
            start=start,
            vectors=vectors,
            lr=lr,
            epochs=epochs,
            seed=seed,
            device=device,
            force=force,
            listener=progress,
            **reading,
        )
    from senticli.cli.models import describe
    from senticli.model.folder import shipped

    describe(str(output), model.manifest, to_stderr=True)
    name = f"./{output}" if str(output) in shipped() else output
    say(f"Saved. Next: senticli label FILE --model {name}", "green")
