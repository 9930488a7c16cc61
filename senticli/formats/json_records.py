"""JSON records: each keeps its own bytes, and only the keys that are wanted become values."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import chain, count
from operator import attrgetter
from typing import Any

import msgspec

from senticli.formats import limits
from senticli.formats.records import Records, dig, flatten, nested_column
from senticli.formats.streams import undecodable

UTF8_BOM = "\ufeff".encode()
NO_OBJECT = "not a JSON object"
STRING = rb'"(?:[^"\\]++|\\.)*+"'

#: The next bracket outside strings.
BRACKET = re.compile(rb'(?:[^"\[\]{}]++|' + STRING + rb")*+([\[\]{}])", re.DOTALL)

#: A text has this many keys at most. A job that reads more also asks each block for all its keys,
#: which are cheapest to learn in the same pass. For the text alone, that would double the time.
_FEW_KEYS = 2

_SHALLOW = msgspec.json.Decoder(dict[str, msgspec.Raw])


def load_json(line: bytes) -> Any:
    """Parse any JSON that Python writes, NaN and half emoji too. A ValueError names the cause."""
    if _too_deep(line):
        raise ValueError(f"nested deeper than the limit of {limits.NESTING} levels")
    try:
        return msgspec.json.decode(line)
    except ValueError:
        pass
    try:
        return json.loads(line.decode(errors="surrogateescape"))
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise ValueError(f"not valid JSON: {cause} at character {error.pos + 1}") from None
    except RecursionError:
        raise ValueError("nested too deeply") from None


def dump_json(value: Any) -> bytes:
    """Return a value as JSON in UTF-8, or with escapes if it holds half a character."""
    try:
        return json.dumps(value, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        return json.dumps(value).encode()


def _too_deep(line: bytes) -> bool:
    if len(line) <= limits.NESTING or line.count(b"{") + line.count(b"[") <= limits.NESTING:
        return False
    depth = at = 0
    while depth <= limits.NESTING and (match := BRACKET.match(line, at)):
        depth, at = depth + (1 if match[1] in b"[{" else -1), match.end()
    return depth > limits.NESTING


@lru_cache(64)
def _picker(keys: tuple[str, ...]) -> tuple[Callable[[bytes], Any], Callable[..., Any]]:
    """Return a decoder that checks a whole line but builds only `keys`, twice as fast."""
    slots = {f"key{number}": key for number, key in enumerate(keys)}
    picked = msgspec.defstruct(
        "Picked", [(slot, Any, None) for slot in slots], rename=slots, gc=False
    )
    return msgspec.json.Decoder(picked).decode, picked


@lru_cache(64)
def _uniform_picker(keys: tuple[str, ...], skipped: tuple[str, ...]) -> Callable[[bytes], Any]:
    """Return a decoder that builds `keys`, and refuses a line with any other but `skipped`."""
    slots = {f"key{number}": key for number, key in enumerate((*keys, *skipped))}
    fields = [(slot, Any if key in keys else msgspec.Raw, None) for slot, key in slots.items()]
    picked = msgspec.defstruct("Picked", fields, rename=slots, gc=False, forbid_unknown_fields=True)
    return msgspec.json.Decoder(picked).decode


class JsonRecords(Records):
    """`lines` are the records' own bytes, in UTF-8, each from its `{` to its `}` on one line."""

    def __init__(self, lines: list[bytes], wanted: Collection[str] | None) -> None:
        super().__init__()
        self.lines = lines
        self.faults: dict[int, str] = {}  # index in the lines that were given -> cause
        keys = {key for name in wanted or () for key in (name, name.partition(".")[0])}
        self._keys = tuple(sorted(key for key in keys if not re.search(r'["\\\0-\x1f]', key)))
        self._views: list[dict[str, Any]] | None = None
        self._all_keys: list[str] | None = None  # known at no cost if the first line has them all
        keys_picked, picked = self._pick()
        if self.faults:
            self.lines = [line for at, line in enumerate(lines) if at not in self.faults]
            picked = [one for one in picked if one is not None]
        # All columns in one pass are quicker than many passes, but not than the text's alone.
        columns: Iterable[Any] = (list(map(attrgetter(f"key{n}"), picked)) for n in count())
        if len(keys_picked) > 2:
            columns = zip(*map(msgspec.structs.astuple, picked), strict=True)
        self._columns = dict(zip(keys_picked, columns, strict=False))

    def _pick(self) -> tuple[tuple[str, ...], list[Any]]:
        """Return the keys that were built, and each line's values for them, or None for a fault."""
        lines = self.lines
        if max(map(len, lines), default=0) > 2 * limits.NESTING:
            lines = [b"" if len(line) > 2 * limits.NESTING and _too_deep(line) else line
                     for line in lines]  # fmt: skip
        with suppress(ValueError, RecursionError, IndexError):
            first = list(_SHALLOW.decode(lines[0]))
            keys = tuple(key for key in first if key in self._keys)
            if len(keys) > _FEW_KEYS:
                uniform = _uniform_picker(keys, tuple(key for key in first if key not in keys))
                picked = list(map(uniform, lines))
                self._all_keys = first
                return keys, picked
        decode, make = _picker(self._keys)
        picked = []
        decoded = map(decode, lines)
        while len(picked) < len(lines):
            try:
                picked.extend(decoded)  # which keeps what came before an odd line
            except ValueError, RecursionError:
                record = self._odd_line(len(picked))
                picked.append(None if record is None else make(*map(record.get, self._keys)))
        return self._keys, picked

    def _odd_line(self, at: int) -> dict[str, Any] | None:
        line = self.lines[at] = self.lines[at].removeprefix(UTF8_BOM).removesuffix(b",").strip()
        try:
            record = load_json(line)
        except ValueError as error:
            self.faults[at] = str(error)
            return None
        if not isinstance(record, dict):
            self.faults[at] = NO_OBJECT
            return None
        self.damaged = True
        self.counts["undecodable bytes"] += undecodable(line.decode(errors="surrogateescape"))
        return record

    def __len__(self) -> int:
        return len(self.lines)

    def see_as(self, views: list[dict[str, Any]]) -> None:
        """Take columns from `views`: the records with their authors and places joined in."""
        self._views, self._keys, self.damaged = views, (), True

    def inherit(self, shared: dict[str, Any]) -> None:
        """Add the fields that a document states once for all its posts, after each post's own."""
        for key, value in shared.items():
            field = dump_json({key: value})[1:]
            for at, record in enumerate(self.values()):
                if key not in record:
                    self.lines[at] = self.lines[at][:-1] + (b", " if record else b"") + field
                    record[key] = value
            self._keys = tuple(name for name in self._keys if name.partition(".")[0] != key)
            self._all_keys = None

    def column(self, name: str) -> list[Any]:
        """Return a key's value in each record, or None."""
        return nested_column(self._top, name)

    def _top(self, key: str) -> list[Any]:
        if key in self._keys:
            return list(self._columns.get(key) or [None] * len(self))
        self.damaged = True  # bytes were only checked in the keys that were picked
        return dig(self._views or self.values(), [key])

    @cached_property
    def _values(self) -> list[dict[str, Any]]:
        try:
            return list(map(msgspec.json.decode, self.lines))
        except ValueError:
            return list(map(load_json, self.lines))

    def values(self) -> list[dict[str, Any]]:
        """Return each record as a dict."""
        return self._values

    def keys(self) -> list[str]:
        """Return all top-level keys, without building the values where that is possible."""
        if self._all_keys is not None:
            return self._all_keys.copy()
        with suppress(ValueError):
            if "_values" not in vars(self):
                return list(dict.fromkeys(chain.from_iterable(map(_SHALLOW.decode, self.lines))))
        return super().keys()

    def among(self, wanted: Collection[str]) -> list[str]:
        """Return those of `wanted` that some record has as a key."""
        if self._all_keys is not None:
            return super().among(wanted)
        starts = {name[:5] for name in wanted}  # mostly one prefix, which a quick search rules out
        data = b"".join(self.lines)
        # `re` finds a literal twice as fast as `in` does.
        if all(s.isascii() and not re.search(re.escape(s.encode()), data) for s in starts):
            return []
        return super().among(wanted)

    def may_have(self, name: str) -> bool:
        """Return whether any record has the column's top key, if that is among the wanted."""
        key = name.partition(".")[0]
        is_nested = key in self._keys and (name == key or name not in self._keys)
        return not is_nested or any(self._columns.get(key, ()))

    def sample(self) -> dict[str, list[Any]]:
        """Return some values of every key, nested ones too."""
        return flatten(self._views or self.values())
