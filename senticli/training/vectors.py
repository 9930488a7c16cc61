"""Word vectors: word2vec and GloVe for text, and word2vec for attribute tokens."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from senticli.training.glove import cooccurrences, factorize
from senticli.training.vector_files import Vectors, read_vectors

__all__ = ["Vectors", "attribute_vectors", "glove", "read_vectors", "word2vec"]

#: Read once for the vocabulary and again to train, so a generator won't do.
Sentences = Iterable[Sequence[str]]


def word2vec(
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
    """Skip-gram with negative sampling. It repeats exactly only with one worker."""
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


def glove(
    sentences: Sentences,
    *,
    width: int = 64,
    window: int = 5,
    epochs: int = 15,
    min_count: int = 2,
    seed: int = 0,
    on_epoch: Callable[[], None] = lambda: None,
) -> Vectors:
    """GloVe, the paper's matrix P. Memory grows with the distinct pairs of words."""
    counts = Counter(word for sentence in sentences for word in sentence)
    words = [word for word, count in counts.most_common() if count >= min_count]
    if not words:
        return Vectors([], np.zeros((0, width), np.float32))
    ids = {word: index for index, word in enumerate(words)}
    rows = ([ids[word] for word in sentence if word in ids] for sentence in sentences)
    matrix = factorize(cooccurrences(rows, len(words), window), width, epochs, seed, on_epoch)
    return Vectors(words, matrix)


def attribute_vectors(
    rows: Sentences, *, width: int = 16, min_count: int = 2, seed: int = 0, workers: int = 1
) -> Vectors:
    """The paper's matrix Q: word2vec with a small window on each post's attribute tokens."""
    # Subsampling would throw away most of a vocabulary in which every token is frequent.
    return word2vec(
        rows,
        width=width,
        window=2,
        min_count=min_count,
        seed=seed,
        workers=workers,
        subsample=False,
    )
