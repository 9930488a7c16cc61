from pathlib import Path
from typing import Annotated, Any

import typer

from senticli.cli import options as shared


@shared.reads_posts
def command(
    data: Annotated[list[Path], typer.Argument(help="Files of posts; they need no labels.")],
    output: Annotated[
        Path,
        typer.Option("-o", "--output", metavar="FILE", help="Text, or binary if it ends in .bin."),
    ],
    method: Annotated[
        str, typer.Option(metavar="word2vec|glove", help="Skip-gram, or the paper's GloVe.")
    ] = "word2vec",
    attrs: Annotated[
        str, typer.Option(metavar="A,B|all|none", help="Add vectors of these attributes' tokens.")
    ] = "none",
    width: Annotated[int, typer.Option(metavar="N", min=1, max=4096, help="Per vector.")] = 64,
    window: Annotated[int, typer.Option(metavar="N", min=1, help="Words on either side.")] = 5,
    epochs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="5 if unset; 15 for GloVe.")
    ] = None,
    min_count: Annotated[
        int, typer.Option(metavar="N", min=1, help="Leave out words that are rarer.")
    ] = 2,
    segmenter: Annotated[str, typer.Option(metavar="S", help="As for `train`.")] = "rjieba",
    settings: shared.Set = None,
    workers: Annotated[
        int, typer.Option(metavar="N", min=1, help="word2vec's threads. Only 1 repeats exactly.")
    ] = 1,
    seed: shared.Seed = 0,
    force: shared.Force = False,
    **reading: Any,
) -> None:
    """Train word vectors on your posts, for `train --vectors`.

    Example: senticli embed posts.jsonl -o vectors.txt
    """
    from senticli.cli.console import say
    from senticli.cli.training_progress import TrainingProgress
    from senticli.exports.sources import find_inputs
    from senticli.training.embedding import embed

    with TrainingProgress() as progress:
        vectors = embed(
            find_inputs(data),
            output,
            method=method.lower(),
            attrs=attrs,
            width=width,
            window=window,
            epochs=epochs,
            min_count=min_count,
            segmenter=segmenter,
            settings=shared.pairs("--set", settings),
            seed=seed,
            workers=workers,
            force=force,
            listener=progress,
            **reading,
        )
    say(f"Saved {len(vectors.words):,} vectors of width {width}.", "green")
    say(f"Next: senticli train LABELED --vectors {output} -o my-model")
