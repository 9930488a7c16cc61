"""What `--set llm.KEY=VALUE` changes: a few settings of ours, and any field of the request."""

import json
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

import msgspec

from senticli.plugin import Settings, UsageError

_Count = Annotated[int, msgspec.Meta(gt=0)]
_Amount = Annotated[float, msgspec.Meta(gt=0)]

#: What each of our own settings takes.
_TAKES = {
    "batch": "a number of posts, such as 20",
    "parallel": "a number of requests, such as 16",
    "rate": "a number of requests a minute, such as 60",
    "timeout": "a number of seconds, such as 600",
    "json": "object, schema or none",
    "refusal": "words from the server's message",
}

#: Fields that senticli fills in, or that must not be in a request.
_RESERVED = {
    "model": "Name the model as --model llm:NAME.",
    "messages": "Put your instructions in the codebook.",
    "stream": "Replies are read whole.",
    "api_key": "Put the key in OPENAI_API_KEY.",
    "base_url": "Put the address in OPENAI_BASE_URL.",
}


@dataclass(frozen=True)
class LlmSettings:
    """The settings of an `llm:` model."""

    batch: _Count = 20  # posts in a request
    parallel: _Count = 16  # requests in flight
    rate: _Amount | None = None  # the most requests a minute
    timeout: _Amount = 600  # seconds for a reply; a local server may queue all the requests
    json: Literal["object", "schema", "none"] | None = None  # None: the first that the server takes
    refusal: str = ""  # words that mark an error as a content filter's, beside the known ones
    body: dict[str, Any] = field(default_factory=dict)  # more fields; None leaves one out

    @classmethod
    def read(cls, given: Settings) -> Self:
        """Return the settings with the user's changes, which come without the `llm.` prefix."""
        own: dict[str, Any] = {}
        body: dict[str, Any] = {}
        for key, value in given.items():
            if key in _RESERVED:
                raise UsageError(f"llm.{key} can't be set. {_RESERVED[key]}")
            if key not in _TAKES:
                _set_field(body, key, value)
                continue
            own[key] = value
            try:
                msgspec.convert(own, cls, strict=False)
            except msgspec.ValidationError:
                raise UsageError(f"llm.{key} can't be '{value}'. It takes {_TAKES[key]}.") from None
        return msgspec.convert(own | {"body": body}, cls, strict=False)


def _set_field(body: dict[str, Any], key: str, value: Any) -> None:
    """Set `a.b` as key b of the object a. A text that is valid JSON stands for its value."""
    *outer, last = key.split(".")
    for name in outer:
        if not isinstance(body.get(name), dict):
            body[name] = {}
        body = body[name]
    try:
        body[last] = json.loads(value) if isinstance(value, str) else value
    except ValueError:
        body[last] = {"true": True, "false": False}.get(value.lower(), value)
