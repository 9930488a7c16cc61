"""word2vec, by gensim."""

from collections.abc import Callable

from senticli.vectors.files import Sentences, Vectors


def train_word2vec(
    sentences: Sentences,
    *,
    width: int = 64,
    window: int = 5,
    epochs: int = 5,
    min_count: int = 2,
    seed: int = 0,
    workers: int = 1,
    subsample: bool = True,
    on_epoch: Callable[[], None] = lambda: None,
) -> Vectors:
    """Train skip-gram vectors with negative sampling. Only one worker repeats exactly."""
    from gensim.models import Word2Vec  # half a second that GloVe needn't pay
    from gensim.models.callbacks import CallbackAny2Vec

    class Progress(CallbackAny2Vec):
        def on_epoch_end(self, model: Word2Vec) -> None:
            on_epoch()

    model = Word2Vec(
        sg=1,
        vector_size=width,
        window=window,
        min_count=min_count,
        sample=1e-3 if subsample else 0,
        seed=seed % 2**32,
        workers=workers,
    )
    model.build_vocab(sentences)
    if len(model.wv):
        model.train(
            sentences, total_examples=model.corpus_count, epochs=epochs, callbacks=[Progress()]
        )
    return Vectors(list(model.wv.index_to_key), model.wv.vectors)
