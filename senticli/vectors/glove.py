"""GloVe (Pennington, Socher and Manning, 2014) on word ids, in numpy.

It minimizes the sum of f(X_ij) (w_i . c_j + b_i + b_j - log X_ij)^2 over the pairs of words that
occur together, where X counts co-occurrences and f(x) = min(1, x / x_max)^(3/4).
"""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import batched, chain
from typing import TYPE_CHECKING

import numpy as np

from senticli.vectors.files import Sentences, Vectors

if TYPE_CHECKING:
    from scipy.sparse import coo_array, csr_array

X_MAX = 10  # the paper's 100 suits billions of words; its authors use 10 on millions
RATE = 0.1
_SENTENCES_AT_ONCE = 50_000
_PAIRS_AT_ONCE = 16_384
_PAIRS_IN_CACHE = 512


def train_glove(
    sentences: Sentences,
    *,
    width: int = 64,
    window: int = 5,
    epochs: int = 15,
    min_count: int = 2,
    seed: int = 0,
    on_epoch: Callable[[], None] = lambda: None,
) -> Vectors:
    """Train GloVe vectors, the paper's matrix P. Memory grows with the distinct pairs of words."""
    counts = Counter(word for sentence in sentences for word in sentence)
    words = [word for word, count in counts.most_common() if count >= min_count]
    if not words:
        return Vectors([], np.zeros((0, width), np.float32))
    ids = {word: index for index, word in enumerate(words)}
    rows = ([ids[word] for word in sentence if word in ids] for sentence in sentences)
    matrix = factorize(cooccurrences(rows, len(words), window), width, epochs, seed, on_epoch)
    return Vectors(words, matrix)


def cooccurrences(sentences: Iterable[list[int]], words: int, window: int) -> csr_array:
    """Return the symmetric X, in which two words of a sentence that stand d apart count 1/d."""
    from scipy.sparse import csr_array

    counts = csr_array((words, words), dtype=np.float32)
    for chunk in batched(sentences, _SENTENCES_AT_ONCE):
        ids = np.fromiter(chain.from_iterable(chunk), np.int32)
        owner = np.repeat(np.arange(len(chunk)), [len(sentence) for sentence in chunk])
        for distance in range(1, min(window + 1, max(map(len, chunk)))):
            left = np.flatnonzero(owner[:-distance] == owner[distance:])
            shares = np.full(len(left), 1 / distance, np.float32)
            counts += csr_array((shares, (ids[left], ids[left + distance])), shape=counts.shape)
    return counts + counts.T


def factorize(
    counts: csr_array, width: int, epochs: int, seed: int, on_epoch: Callable[[], None]
) -> np.ndarray:
    """Fit the model to co-occurrence counts, and return the vectors w + c, [words, width]."""
    random = np.random.default_rng(seed)
    words, contexts = (_Table(counts.shape[0], width, random) for _ in range(2))
    pairs = counts.tocoo()
    parts = np.array_split(random.permutation(pairs.nnz), pairs.nnz // _PAIRS_AT_ONCE + 1)
    batches = [_Batch(pairs, part) for part in parts if len(part)]
    for _ in range(epochs):
        for index in random.permutation(len(batches)):
            batches[index].descend(words, contexts)
        on_epoch()
    return words.vectors + contexts.vectors


class _Table:
    """A vector and a bias per word, trained by AdaGrad with one step size for each."""

    def __init__(self, words: int, width: int, random: np.random.Generator) -> None:
        self.vectors = (random.random((words, width), np.float32) - 0.5) / width
        self.biases = np.zeros(words, np.float32)
        self._squares = np.full((2, words), 0.1, np.float32)

    def step(
        self, rows: np.ndarray, vectors: np.ndarray, of_vectors: np.ndarray, of_biases: np.ndarray
    ) -> None:
        """Descend along the gradients of some rows. `vectors`, a copy of those rows, is used up."""
        mean_square = np.einsum("ij,ij->i", of_vectors, of_vectors) / of_vectors.shape[1]
        squares = self._squares.take(rows, axis=1) + np.stack([mean_square, of_biases**2])
        self._squares[:, rows] = squares
        vector_rates, bias_rates = RATE / np.sqrt(squares)
        of_vectors *= vector_rates[:, None]
        vectors -= of_vectors
        self.vectors[rows] = vectors
        self.biases[rows] -= bias_rates * of_biases


class _Batch:
    """Some pairs, as a sparse matrix of their own words, so a product sums each word's gradient."""

    def __init__(self, pairs: coo_array, part: np.ndarray) -> None:
        from scipy.sparse import coo_array

        self.rows, i = np.unique(pairs.row[part], return_inverse=True)
        self.columns, j = np.unique(pairs.col[part], return_inverse=True)
        counts = pairs.data[part]
        self.errors = coo_array((counts, (i.astype(np.int32), j.astype(np.int32))))
        self.weights = np.minimum(1, counts / X_MAX) ** 0.75
        self.logs = np.log(counts)

    def descend(self, words: _Table, contexts: _Table) -> None:
        errors = self.errors
        i, j = errors.coords
        w, c = words.vectors.take(self.rows, axis=0), contexts.vectors.take(self.columns, axis=0)
        biases = words.biases[self.rows][i] + contexts.biases[self.columns][j]
        errors.data = self.weights * (_dot_products(w, i, c, j) + biases - self.logs)
        of_w, of_c = errors @ c, errors.T @ w
        words.step(self.rows, w, of_w, errors.sum(axis=1))
        contexts.step(self.columns, c, of_c, errors.sum(axis=0))


def _dot_products(w: np.ndarray, i: np.ndarray, c: np.ndarray, j: np.ndarray) -> np.ndarray:
    """Return w_i . c_j for each pair, a few pairs at a time, so that their rows stay in cache."""
    parts = (slice(at, at + _PAIRS_IN_CACHE) for at in range(0, len(i), _PAIRS_IN_CACHE))
    return np.concatenate(
        [np.einsum("ij,ij->i", w.take(i[part], axis=0), c.take(j[part], axis=0)) for part in parts]
    )
