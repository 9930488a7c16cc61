"""Vectors in word2vec's text and binary formats, which most public vectors use.

gensim's reader holds the whole file, and public files have millions of words that no post uses.
"""

import bz2
import codecs
import gzip
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np

from senticli.errors import SenticliError
from senticli.files import write_atomically

#: Read once for the vocabulary and again to train, so a generator won't do.
type Sentences = Iterable[Sequence[str]]

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
_COMPRESSORS: dict[str, Any] = {".gz": partial(gzip.compress, mtime=0), ".bz2": bz2.compress}
_HEADER = re.compile(rb"(\d+)\s+([1-9]\d{0,4})\s*")
_TEXT_ROW = re.compile(rb"\S*[ \t][-+.\dEe \t]+\r?\n?")
_LONGEST_LINE = 1 << 20
_FLOAT = np.dtype("<f4")


@dataclass
class Vectors:
    """Words and their vectors."""

    words: list[str]
    matrix: np.ndarray  # [words, width]

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """Return the row of each word, or -1 for a word that has no vector."""
        known = {spelled(word): row for row, word in enumerate(self.words)}
        return np.array([known.get(spelled(word), -1) for word in words], np.intp)


def spelled(word: str) -> str:
    """Return a word as the formats can hold it: a space ends a word, but a name may have one."""
    return "_".join(word.split()) or "_"


def write_vectors(vectors: Vectors, path: Path) -> None:
    """Write vectors: binary for .bin, otherwise text. .gz or .bz2 may follow."""
    binary = ".bin" in [suffix.lower() for suffix in path.suffixes[-2:]]
    content = [b"%d %d\n" % vectors.matrix.shape]
    for word, row in zip(vectors.words, vectors.matrix.astype(_FLOAT), strict=True):
        numbers = row.tobytes() if binary else " ".join(map(str, row)).encode()
        content.append(b"%s %s\n" % (spelled(word).encode(), numbers))
    compress = _COMPRESSORS.get(path.suffix.lower(), bytes)
    write_atomically(path, compress(b"".join(content)))


def read_vectors(path: str | Path, only: Iterable[str] | None = None, first: int = 0) -> Vectors:
    """Read text, with or without a header, or binary.

    With `only`, just those words are kept, and the file's `first` ones, its most frequent.
    """
    path = Path(path)
    wanted = None if only is None else set(map(spelled, set(only)))
    found: dict[str, np.ndarray] = {}
    count = garbled = 0
    with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
        try:
            width, entries = _entries(file)
            for spelling, numbers in entries:
                word = spelled(spelling.decode(errors="replace"))
                if word not in found and (wanted is None or count < first or word in wanted):
                    found[word] = _vector(numbers)
                garbled += "\ufffd" in word
                count += 1
        except (ValueError, EOFError, OSError, zlib.error) as error:
            raise _unreadable(path, count) from error
    if not count:
        raise _unreadable(path, count)
    if garbled > count / 4:  # a few are normal: word2vec cuts long words inside a character
        raise SenticliError(f"The words in {path} aren't UTF-8. Convert the file to UTF-8.")
    return Vectors(list(found), np.array(list(found.values()), np.float32).reshape(-1, width))


def _entries(file: IO[bytes]) -> tuple[int, Iterator[tuple[bytes, bytes | list[bytes]]]]:
    """Return the width, and each word with its numbers, which are not yet parsed."""
    first = file.readline(_LONGEST_LINE).removeprefix(codecs.BOM_UTF8)
    header = _HEADER.fullmatch(first)
    if not header:
        width = len(first.split()) - 1
        if width < 1 or not _TEXT_ROW.fullmatch(first):
            raise ValueError("neither a header nor a vector")
        return width, _text(chain([first], file), width)
    count, width = map(int, header.groups())
    second = file.readline(_LONGEST_LINE)
    file.seek(-len(second), os.SEEK_CUR)
    if _TEXT_ROW.fullmatch(second) and len(second.split()) > min(width, 2):
        return width, _text(file, width)  # the count is left aside: people cut files with `head`
    return width, _binary(file, count, width)


def _text(lines: Iterable[bytes], width: int) -> Iterator[tuple[bytes, list[bytes]]]:
    for line in lines:
        if not line[:1].isspace():  # neither a blank line nor the vector of a space
            word, *numbers = line.rsplit(None, width)
            if len(numbers) < width:
                raise ValueError("too few numbers")
            yield word, numbers


def _binary(file: IO[bytes], count: int, width: int) -> Iterator[tuple[bytes, bytes]]:
    for _ in range(count):
        word = bytearray()
        while (byte := file.read(1)) not in (b" ", b""):
            word += byte
        numbers = file.read(width * _FLOAT.itemsize)
        if len(numbers) < width * _FLOAT.itemsize:
            raise EOFError
        yield bytes(word), numbers
    if file.read(_LONGEST_LINE).strip():
        raise ValueError("more than the header counts, as when damaged text is read as binary")


def _vector(numbers: bytes | list[bytes]) -> np.ndarray:
    with np.errstate(over="ignore"):
        vector = (
            np.array(numbers, _FLOAT)
            if isinstance(numbers, list)
            else np.frombuffer(numbers, _FLOAT)
        )
    if not np.isfinite(vector).all():
        raise ValueError("not a number")
    return vector


def _unreadable(path: Path, count: int) -> SenticliError:
    if count:
        return SenticliError(
            f"{path} is cut short or damaged at vector {count + 1:,}. Download or make it again."
        )
    return SenticliError(
        f"{path} holds no vectors in word2vec's text or binary format (plain, .gz or .bz2).\n"
        "Unpack an archive first; export a gensim model with save_word2vec_format."
    )
