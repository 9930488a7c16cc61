"""Posts packed for the way from a worker. Few are ever unpacked: those that a page may show."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Self

import msgspec
import numpy as np

from senticli.posts import Posts


class _RowStart(msgspec.Struct, array_like=True):
    id: str | None


_ENCODE = msgspec.json.Encoder(enc_hook=str).encode  # the hook is for the likes of numpy's strings
_DECODE_ID = msgspec.json.Decoder(_RowStart).decode


@dataclass
class PackedPosts:
    """Each post as a JSON list, which is several times as quick to send and filter as `Posts`."""

    attributes: list[str]
    rows: np.ndarray  # of bytes: the id, text, author and thread, and then the attributes

    @classmethod
    def of(cls, posts: Posts) -> Self:
        """Pack posts."""
        columns = (posts.ids, posts.texts, posts.authors, posts.threads, *posts.attributes.values())
        rows = np.fromiter(map(_ENCODE, zip(*columns, strict=True)), object, len(posts))
        return cls(list(posts.attributes), rows)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read what `to_bytes` gave."""
        attributes, *rows = data.split(b"\n")
        return cls(msgspec.json.decode(attributes), np.array(rows, object))

    def to_bytes(self) -> bytes:
        """Return the posts as they can be kept in a file."""
        return b"\n".join([_ENCODE(self.attributes), *self.rows.tolist()])

    def __getitem__(self, at: Any) -> Self:
        """Return the posts that a mask or a list of positions picks."""
        return type(self)(self.attributes, self.rows[at])

    def with_ids(self, ids: Collection[str]) -> Self:
        """Return the posts that have these ids."""
        return self[[_DECODE_ID(row).id in ids for row in self.rows.tolist()]]

    def unpacked(self) -> Posts:
        """Return the posts as they were. A time keeps its offset, but not its zone's name."""
        if not len(self.rows):
            return Posts([])
        rows = map(msgspec.json.decode, self.rows.tolist())
        ids, texts, authors, threads, *values = map(list, zip(*rows, strict=True))
        attributes = dict(zip(self.attributes, values, strict=True))
        if "time" in attributes:
            attributes["time"] = [text and _time(text) for text in attributes["time"]]
        return Posts(texts, attributes, ids, authors, threads)


def _time(text: str) -> date:
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)
