"""A coder's answers on disk, so that no text is paid for twice."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path

import msgspec

from senticli.errors import SenticliError
from senticli.model.coder import Coding

#: One file serves all commands and models that write to its folder.
FILE_NAME = "senticli.answers"

_SCHEMA = """
CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, coding BLOB NOT NULL) WITHOUT ROWID;
CREATE TEMPORARY TABLE wanted (key BLOB PRIMARY KEY, characters INTEGER) WITHOUT ROWID;
"""
_LOCK_SECONDS = 60  # to wait for another run in the same folder


class KeptAnswers:
    """An SQLite file of answers, by a hash of the coder's fingerprint and the text."""

    def __init__(self, folder: Path, fingerprint: str) -> None:
        self.path, self._fingerprint = folder / FILE_NAME, fingerprint
        with self._explained():
            self._database = sqlite3.connect(self.path, timeout=_LOCK_SECONDS)
            self._database.executescript(_SCHEMA)
            # A write, so that a read-only file is found before anything is paid for.
            self._database.execute("PRAGMA user_version = 1")

    def close(self) -> None:
        """Close the file."""
        self._database.close()

    def find(self, texts: Iterable[str]) -> dict[str, Coding]:
        """Return the answers of those texts that have one."""
        query, found = "SELECT coding FROM answers WHERE key = ?", {}
        with self._explained():
            for text in texts:
                if row := self._database.execute(query, [self._key(text)]).fetchone():
                    found[text] = msgspec.json.decode(row[0], type=Coding)
        return found

    def add(self, codings: Mapping[str, Coding]) -> None:
        """Keep the answers of some texts. They are on disk when this returns."""
        rows = [(self._key(text), msgspec.json.encode(one)) for text, one in codings.items()]
        with self._explained(), self._database:
            self._database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)

    def count_new(self, texts: Iterable[str]) -> tuple[int, int]:
        """Return the number and total length of the distinct texts that have no answer."""
        rows = ((self._key(text), len(text)) for text in texts)
        with self._explained(), self._database:
            self._database.execute("DELETE FROM wanted")
            self._database.executemany("INSERT OR IGNORE INTO wanted VALUES (?, ?)", rows)
            count, characters = self._database.execute(
                "SELECT count(*), total(characters) FROM wanted "
                "WHERE key NOT IN (SELECT key FROM answers)"
            ).fetchone()
        return count, int(characters)

    def _key(self, text: str) -> bytes:
        content = f"{self._fingerprint}\0{text}".encode(errors="replace")
        return blake2b(content, digest_size=16).digest()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise SenticliError(
                f"The answers can't be kept in {self.path}: {error}.\n"
                "Make that folder writable or, if the file is damaged, move it away."
            ) from error
