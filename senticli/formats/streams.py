"""The bytes of a file or a pipe: unpacked, as they were at the start, and in a known encoding."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

from senticli.errors import SenticliError
from senticli.files import file_checksum
from senticli.formats import limits
from senticli.formats.archives import Member

STANDARD_INPUT = Path("-")

_CHUNK = limits.MEGABYTE
_GZIP = b"\x1f\x8b"

_ENCODINGS = ("utf-8", "utf-8-sig", "gb18030", "big5", "utf-16", "utf-16-le", "utf-16-be", "utf-32")

#: People name the older encoding, and their files use the characters that were added to it.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "utf-8-sig": "utf-8", "ascii": "utf-8"}

_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")

#: An accent or a curly quote stands alone among letters. A Chinese character is two bytes.
_WESTERN = re.compile(
    rb"(?<=[A-Za-z]{2})[\x80-\xff](?![\x80-\xff])"
    rb"|(?<![\x80-\xff])[\x80-\xff](?=[ -?\r\n]|[A-Za-z][A-Za-z ])"
    rb"|(?<![\x80-\xff])[\x85\x91-\x97](?=[ -~][ -~\r\n])"
)

_UNDECODED = re.compile("[\udc80-\udcff]")


def suffix(path: Path) -> str:
    """Return `.csv` for both `a.CSV` and `a.csv.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def undecodable(text: str) -> int:
    """Count the bytes that `errors="surrogateescape"` had to keep as they were."""
    return len(_UNDECODED.findall(text))


class Stream:
    """The bytes of a file, which can be read again, or of a pipe, which can be peeked at."""

    def __init__(
        self, path: Path, encoding: str | None = None, member: Member | None = None
    ) -> None:
        """With a `member`, `path` is its place if the archive were a folder."""
        self.path, self._member = path, member
        self.name = "Standard input" if path == STANDARD_INPUT else str(path)
        is_file = path != STANDARD_INPUT and path.is_file()
        self.size = member.info.file_size if member else path.stat().st_size if is_file else None
        self.done = 0  # bytes of the file itself, for progress
        self.packed = False
        self._given = encoding
        self._pipe = self._read() if self.size is None else None
        self._peeked: list[bytes] = []

    def chunks(self, peek: bool = False) -> Iterator[bytes]:
        """Yield the unpacked bytes. With `peek`, a pipe keeps them to be read again."""
        if self._pipe is None:
            yield from self._read()
            return
        yield from self._peeked.copy()
        for chunk in self._pipe:
            if peek:
                self._peeked.append(chunk)
            yield chunk

    def _read(self) -> Iterator[bytes]:
        try:
            with self._open() as file:
                file = file if hasattr(file, "peek") else io.BufferedReader(file)
                self.packed = file.peek(2).startswith(_GZIP)
                unpacked = gzip.GzipFile(fileobj=file) if self.packed else file
                left = sys.maxsize if self.size is None or self.packed else self.size
                while chunk := unpacked.read(min(_CHUNK, left)):
                    left -= len(chunk)
                    self.done = 0 if self.size is None else file.tell()
                    yield chunk
        except (EOFError, zlib.error, gzip.BadGzipFile, BadZipFile, NotImplementedError) as error:
            raise SenticliError(
                f"{self.name} is a damaged or unfinished {'ZIP' if self._member else 'gzip'} file "
                f"({error}).\nFetch it again, or unpack what is whole and give that."
            ) from None

    def _open(self) -> Any:
        if self._member:
            return self._member.open()
        return (
            nullcontext(sys.stdin.buffer) if self.path == STANDARD_INPUT else self.path.open("rb")
        )

    @property
    def is_plain_file(self) -> bool:
        """Whether the bytes lie at `path` as they are."""
        return self.size is not None and not self.packed and not self._member

    @cached_property
    def checksum(self) -> int:
        """A checksum of the file as it was opened, or 0 for a pipe."""
        if self._member:
            return self._member.info.CRC
        return (file_checksum(self.path, self.size) or 0) if self.size else 0

    def whole(self) -> IO[bytes]:
        """Return all bytes as a seekable file, for the formats that are read from their end."""
        if self.is_plain_file:
            return self.path.open("rb")
        from tempfile import TemporaryFile

        copy = TemporaryFile()  # noqa: SIM115 (the caller closes it)
        for chunk in self.chunks():
            copy.write(chunk)
            if copy.tell() > limits.UNPACKED_BYTES:
                copy.close()
                raise limits.too_large_unpacked(self.name)
        copy.seek(0)
        return copy

    @cached_property
    def start(self) -> bytes:
        """The first chunk of bytes."""
        return next(self.chunks(peek=True), b"")

    @cached_property
    def head(self) -> bytes:
        """The first chunk of `text`, without a byte order mark."""
        head = next(self.text(peek=True), b"")
        return head.removeprefix("\ufeff".encode(self.text_encoding, "ignore"))

    @cached_property
    def encoding(self) -> str:
        """The file's own encoding."""
        sample = self._sample()
        name = codecs.lookup(self._given or _detect(sample)).name
        name = _SUPERSETS.get(name, name)
        bad, beyond_ascii = _damage(sample, name)
        nulls = sample.decode(name, "ignore").count("\0")
        if bad > max(10, beyond_ascii / 4) or nulls > max(10, len(sample) / 10):
            raise SenticliError(
                f"{self.name} is not text in {name}, nor a workbook or a Parquet file.\n"
                "If it is text, name its encoding, as in --encoding gb18030."
            )
        return name

    def _sample(self) -> bytes:
        """Return the bytes that show the encoding."""
        if self.start.count(0, 0, 4096) > 1:
            return self.start[:4096]
        # ASCII reads the same in every candidate, so go by what follows it.
        for chunk in islice(self.chunks(peek=True), 1 if self.size is None else 32):
            if not chunk.isascii():
                first = len(chunk) - len(chunk.lstrip(bytes(range(128))))
                return chunk[max(first - 2, 0) :][:4096]
        return b""

    @property
    def text_encoding(self) -> str:
        """The encoding of `text`, in which a line end or a quote is always its ASCII byte."""
        return self.encoding if '\n"'.encode(self.encoding) == b'\n"' else "utf-8"

    def text(self, peek: bool = False) -> Iterator[bytes]:
        """Yield the bytes in `text_encoding`."""
        if self.text_encoding == self.encoding:
            return self.chunks(peek)
        return map(str.encode, codecs.iterdecode(self.chunks(peek), self.encoding, "replace"))


def _damage(sample: bytes, encoding: str) -> tuple[int, int]:
    """Return how many characters beyond ASCII don't decode, and how many there are."""
    text = sample.decode(encoding, "replace")
    written = sample.decode(encoding, "ignore").count("\ufffd")
    return text.count("\ufffd") - written, len(text) - len(text.encode("ascii", "ignore"))


def _detect(sample: bytes) -> str:
    # chardet rules out an encoding for one bad byte, and real exports have some. Text in any
    # other encoding is mostly bad as UTF-8.
    bad, beyond_ascii = _damage(sample, "utf-8")
    if bad <= beyond_ascii / 4 and sample.count(0) <= len(sample) / 50:
        return "utf-8"
    # Windows-1252 fits any bytes, so chardet would choose it for GBK with one bad byte.
    if 0 not in sample and 2 * len(_WESTERN.findall(sample)) > len(_BEYOND_ASCII.findall(sample)):
        return "cp1252"
    import chardet

    found = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding="gb18030")
    return found["encoding"] or "utf-8"


def read_text(path: Path) -> str:
    """Read a small text file, such as a word list, in any encoding that an export may have."""
    stream = Stream(path)
    return b"".join(stream.chunks()).decode(stream.encoding, "replace").removeprefix("\ufeff")
