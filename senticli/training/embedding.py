"""`senticli.embed`: exports -> a file of vectors, without holding the posts in memory."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from os import PathLike
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any

import msgspec

from senticli.errors import SenticliError, UsageError, unknown
from senticli.exports.options import ReadOptions
from senticli.exports.outputs import claim
from senticli.hookspecs import Settings
from senticli.posts import ATTRIBUTES, Posts, named_attributes
from senticli.registry import registry
from senticli.training.listener import Listener
from senticli.training.settings import changed

if TYPE_CHECKING:
    from senticli.exports.tables import Table
    from senticli.model.prepared import Preparation
    from senticli.training.vectors import Vectors

_EPOCHS = {"word2vec": 5, "glove": 15}


def embed(
    data: Any,
    output: str | PathLike[str] | None = None,
    *,
    method: str = "word2vec",
    attrs: str | Sequence[str] = "none",
    width: int = 64,
    window: int = 5,
    epochs: int | None = None,
    min_count: int = 2,
    segmenter: str = "rjieba",
    settings: Settings | None = None,
    seed: int = 0,
    workers: int = 1,
    force: bool = False,
    listener: Listener | None = None,
    **reading: Any,
) -> "Vectors":
    """Train vectors on files, a DataFrame or texts, and save them if `output` is given.

    The arguments are the options of `senticli embed`; `settings` is its --set. With `attrs`, the
    vectors of those attributes' tokens follow the words'.
    """
    listener, options, named = (
        listener or Listener(),
        ReadOptions(**reading),
        named_attributes(attrs),
    )
    if method not in _EPOCHS:
        raise unknown("method", method, _EPOCHS)
    rounds = _EPOCHS[method] if epochs is None else epochs
    if min(width, window, rounds, min_count, workers) < 1:
        raise UsageError("width, window, epochs, min_count and workers must be at least 1.")
    defaults = {segmenter: registry().segmenter(segmenter).settings}
    segmenter_settings = changed(defaults, settings or {}, strict=True)[segmenter]
    path = None if output is None else claim(output, (), [data, options.users], force)

    import numpy as np

    from senticli.exports.tables import iter_tables
    from senticli.model.prepared import Preparation
    from senticli.training.vector_files import Vectors, write_vectors
    from senticli.training.vectors import attribute_vectors, glove, word2vec

    wanted = ATTRIBUTES if named is None else named
    prepare = Preparation(wanted, segmenter=segmenter, segmenter_settings=segmenter_settings)
    done = count(1)
    common: dict[str, Any] = {"width": width, "min_count": min_count, "seed": seed}
    on_text = {**common, "window": window, "epochs": rounds}
    on_text["on_epoch"] = lambda: listener.step((epoch := next(done)), epoch, rounds)
    with TemporaryFile() as words_file, TemporaryFile() as tokens_file:
        words, tokens = _Spool(words_file), _Spool(tokens_file)
        filled = _segment(iter_tables(data, options, wanted), prepare, words, tokens, listener)
        if absent := [name for name in named or () if name not in filled]:
            raise SenticliError(f"No post has a value for '{absent[0]}'. Leave it out of --attrs.")
        if method == "glove":
            vectors = glove(words, **on_text)
        else:
            vectors = word2vec(words, **on_text, workers=workers)
        if not vectors.words:
            raise SenticliError(
                f"No word occurs {min_count} times. Give more posts, or a lower --min-count."
            )
        if filled:
            more = attribute_vectors(tokens, **common, workers=workers)
            listener.note(f"Added {len(more.words):,} tokens of {', '.join(filled)}.")
            vectors = Vectors(vectors.words + more.words, np.vstack([vectors.matrix, more.matrix]))
    if path:
        write_vectors(vectors, path)
    return vectors


class _Spool:
    """Sentences on disk: each epoch reads them again, and segmenting them once is enough."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def add(self, sentences: Iterable[Sequence[str]]) -> None:
        self._file.writelines(msgspec.json.encode(sentence) + b"\n" for sentence in sentences)

    def __iter__(self) -> Iterator[list[str]]:
        self._file.seek(0)
        return map(msgspec.json.decode, self._file)


def _segment(
    tables: Iterable["Table"],
    prepare: "Preparation",
    words: _Spool,
    tokens: _Spool,
    listener: Listener,
) -> list[str]:
    """Fill the spools. Returns the attributes that any post has."""
    from senticli.exports.tables import Table
    from senticli.text.cleaning import clean_block

    whole, posts, filled = Table(Posts([])), 0, set()
    for table in tables:
        if table and not posts:
            prepare.chinese = clean_block(table.posts.texts).is_chinese()
        prepared = prepare(table.posts)
        words.add(prepared.words)
        tokens.add(zip(*prepared.tokens.values(), strict=True))
        posts += len(table)
        filled |= {
            n for n, values in prepared.attributes.items() if values.count(None) < len(table)
        }
        whole.counts += table.counts
        whole.remarks += table.remarks
        whole.rejects = whole.rejects or table.rejects
    for note in [*whole.notes, f"Read {posts:,} posts."]:
        listener.note(note)
    return [name for name in prepare.attributes if name in filled]
