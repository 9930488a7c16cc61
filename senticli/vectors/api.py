"""`senticli.embed`: exports -> a file of vectors, without holding the posts in memory."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from tempfile import TemporaryFile
from typing import IO, Annotated, Any

import msgspec
import numpy as np

from senticli import options as shared
from senticli.errors import SenticliError, UsageError, unknown
from senticli.exports import Notes, PostTable, input_paths, iter_tables
from senticli.files import check_output
from senticli.model import Preparation
from senticli.options import Names, Option, PathName
from senticli.packages import require
from senticli.posts import ATTRIBUTES, named_attributes
from senticli.progress import Listener
from senticli.reading import read_options
from senticli.registry import registry
from senticli.settings import PartSettings, apply_settings
from senticli.text import clean_block
from senticli.vectors.files import Vectors, write_vectors
from senticli.vectors.glove import train_glove
from senticli.vectors.methods import GLOVE_INSTEAD, attribute_vectors, default_method
from senticli.vectors.word2vec import train_word2vec

_EPOCHS = {"word2vec": 5, "glove": 15}
_WIDEST = 4096


@shared.checks_options
def embed(
    data: Annotated[Any, shared.input_files("Files of posts; they need no labels.")],
    output: Annotated[
        PathName | None, shared.output_file("Text, or binary if it ends in .bin.")
    ] = None,
    *,
    method: Annotated[
        str | None,
        Option("word2vec if unset; GloVe without gensim.", "word2vec|glove", parse=str.lower),
    ] = None,
    attrs: Annotated[
        Names, Option("Add vectors of these attributes' tokens.", "A,B|all|none", typed_as=str)
    ] = "none",
    width: Annotated[int, Option("Numbers in each vector.", "N", least=1)] = 64,
    window: Annotated[int, Option("Words on either side.", "N", least=1)] = 5,
    epochs: Annotated[int | None, Option("5 if unset; 15 for GloVe.", "N", least=1)] = None,
    min_count: Annotated[int, Option("Leave out words that are rarer.", "N", least=1)] = 2,
    segmenter: Annotated[str, Option("As for `train`.", "S")] = "rjieba",
    settings: shared.SettingChanges = None,
    seed: shared.Seed = 0,
    workers: Annotated[
        int, Option("word2vec's threads. Only 1 repeats exactly.", "N", least=1)
    ] = 1,
    force: shared.Force = False,
    listener: Listener | None = None,
    **reading: Any,
) -> Vectors:
    """Train vectors on files, a DataFrame or texts, and save them if `output` is given.

    The arguments are the options of `senticli embed`; `settings` is its --set. With `attrs`, the
    vectors of those attributes' tokens follow the words'.
    """
    listener, options = listener or Listener(), read_options(embed, reading)
    named = named_attributes(attrs)
    asked, method = method, method or default_method()
    if method not in _EPOCHS:
        raise unknown("method", method, _EPOCHS)
    rounds = _EPOCHS[method] if epochs is None else epochs
    if width > _WIDEST:
        raise UsageError(f"--width takes at most {_WIDEST}.")
    part = PartSettings.of(registry().segmenter(segmenter))
    apply_settings([part], settings or {})
    path = check_output(output, (), input_paths(data, options.users), force) if output else None
    if method == "word2vec":
        advice = "senticli must be in the same conda environment. --method glove needs neither."
        require("gensim", "word2vec", advice)
    if default_method() == "glove" and (asked is None or named != ()):
        listener.note(GLOVE_INSTEAD)

    wanted = ATTRIBUTES if named is None else named
    prepare = Preparation(wanted, segmenter=segmenter, segmenter_settings=part.values)
    done = count(1)
    common: dict[str, Any] = {"width": width, "min_count": min_count, "seed": seed}
    on_text = {**common, "window": window, "epochs": rounds}
    on_text["on_epoch"] = lambda: listener.progress("Training", next(done), rounds)
    with TemporaryFile() as words_file, TemporaryFile() as tokens_file:
        words, tokens = _SentenceFile(words_file), _SentenceFile(tokens_file)
        filled = _segment(iter_tables(data, options, wanted), prepare, words, tokens, listener)
        if absent := [name for name in named or () if name not in filled]:
            raise SenticliError(f"No post has a value for '{absent[0]}'. Leave it out of --attrs.")
        if method == "glove":
            vectors = train_glove(words, **on_text)
        else:
            vectors = train_word2vec(words, **on_text, workers=workers)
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


class _SentenceFile:
    """Sentences on disk: each epoch reads them again, and segmenting them once is enough."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def add(self, sentences: Iterable[Sequence[str]]) -> None:
        self._file.writelines(msgspec.json.encode(sentence) + b"\n" for sentence in sentences)

    def __iter__(self) -> Iterator[list[str]]:
        self._file.seek(0)
        return map(msgspec.json.decode, self._file)


def _segment(
    tables: Iterable[PostTable],
    prepare: Preparation,
    words: _SentenceFile,
    tokens: _SentenceFile,
    listener: Listener,
) -> list[str]:
    """Write the posts' words and tokens. Returns the attributes that any post has."""
    notes, posts, filled = Notes(), 0, set()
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
        notes.add(table.notes)
    for note in [*notes.lines(), f"Read {posts:,} posts."]:
        listener.note(note)
    return [name for name in prepare.attributes if name in filled]
