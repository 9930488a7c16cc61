"""One chat request to an OpenAI-compatible server, and what each kind of failure means."""

import os
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import msgspec
import openai

from senticli.plugin import SenticliError, UsageError

from .prompt import Tokens
from .settings import LlmSettings
from .throttle import Throttle

#: How each server is told not to think. All are sent, less those that the server objects to.
THINKING_OFF: dict[str, Any] = {
    "reasoning_effort": "none",  # Ollama, llama.cpp
    "chat_template_kwargs": {"enable_thinking": False},  # vLLM
    "enable_thinking": False,  # Qwen on DashScope
    "thinking": {"type": "disabled"},  # DeepSeek
}

#: Our default fields, in the order in which they are given up. An error may name two that clash,
#: so they go one at a time, and the switches of the servers that charge go late.
_OPTIONAL = (*THINKING_OFF, "max_tokens", "temperature")

#: What servers say in an error, for each cause that its status doesn't tell.
_REFUSAL = re.compile(
    r"content exists risk|data_?inspection_?failed|content.?(filter|policy|management)"
    r"|inappropriate|high risk|敏感|不安全|违规",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(r"context.{0,20}(length|size|window)|input length|too long", re.IGNORECASE)
_NO_BALANCE = re.compile(r"\bbalance|arrearage|freetier|free (tier|quota)|余额|欠费", re.IGNORECASE)
_NO_JSON_MODE = re.compile(r"response_format|json_object|json_schema")

_ADVICE = {
    401: "Check OPENAI_API_KEY",
    402: "Top up the account",
    403: "Check the account's quota and the key's rights",
    404: "Check the model's name and OPENAI_BASE_URL, which usually ends in /v1",
}
_OTHER_ADVICE = "Check --set llm.KEY=VALUE or, if that is a content filter, --set llm.refusal=WORDS"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_CONNECT_SECONDS = 10
_MOST_FAILURES = 9  # in a row, which takes a minute and a half: a rate's minute is over by then
_MOST_UNREACHED = 3  # failures before the server has ever answered


@dataclass(frozen=True)
class Reply:
    """What a server said about a batch."""

    content: str = ""
    tokens: Tokens = ()
    refused: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    is_all_thought: bool = False  # whether thinking used up max_tokens


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Token(msgspec.Struct):
    token: str = ""
    logprob: float | None = None
    bytes: list[int] | None = None


class _Logprobs(msgspec.Struct):
    content: list[_Token] | None = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class Server:
    """The server at OPENAI_BASE_URL. Any number of threads may `ask` it."""

    def __init__(self, model: str, settings: LlmSettings) -> None:
        address = os.environ.get("OPENAI_BASE_URL", "").strip()
        host, self.place = _read_address(address)
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError("OPENAI_API_KEY has a character that no key has. Copy it again.")
        self._client = openai.OpenAI(
            base_url=address,
            api_key=self._key or "none",  # a local server needs none, but the package does
            timeout=openai.Timeout(settings.timeout, connect=_CONNECT_SECONDS),
            max_retries=0,
            # Posts go to this address alone: not on by a redirect, nor from here to a proxy.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=host not in _LOOPBACK
            ),
        )
        self._model, self._settings = model, settings
        self._throttle = Throttle(settings.rate)
        self._declined: set[str] = set()  # our default fields and JSON modes that it objected to
        self._has_answered = False

    def stop(self) -> None:
        """Send nothing more. Requests that wait for their turn end with an error."""
        self._throttle.stopped.set()

    def close(self) -> None:
        """Close the connections."""
        self.stop()
        self._client.close()

    def ask(self, messages: list[dict[str, str]], schema: dict[str, Any], room: int) -> Reply:
        """Return the reply, of up to `room` tokens. Retry where that can help, and else raise."""
        while (started := self._throttle.wait()) is not None:
            mode = self._json_mode()
            defaults = self._default_fields(mode, schema, room)
            fields = defaults | self._settings.body
            try:
                response = self._client.chat.completions.with_raw_response.create(
                    model=self._model,
                    messages=messages,  # type: ignore[arg-type]
                    extra_body={key: value for key, value in fields.items() if value is not None},
                )
            except openai.APIConnectionError as error:
                self._wait_for_connection(error, started)
            except openai.APIStatusError as error:
                self._has_answered = True
                ours = defaults.keys() - self._settings.body.keys()
                if reply := self._handle(error, started, mode, ours):
                    return reply
            else:
                self._has_answered = True
                self._throttle.succeeded()
                return self._read(response.content)
        raise SenticliError("The run was stopped.")

    def _json_mode(self) -> str:
        untried = (mode for mode in ("object", "schema") if mode not in self._declined)
        return self._settings.json or next(untried, "none")

    def _default_fields(self, mode: str, schema: dict[str, Any], room: int) -> dict[str, Any]:
        fields: dict[str, Any] = {"temperature": 0}
        chosen = {key: value for key, value in self._settings.body.items() if key in THINKING_OFF}
        if all(value in (None, THINKING_OFF[key]) for key, value in chosen.items()):
            fields |= THINKING_OFF | {"max_tokens": room}
        if mode == "object":
            fields["response_format"] = {"type": "json_object"}
        elif mode == "schema":
            wrapped = {"name": "codes", "strict": True, "schema": schema}
            fields["response_format"] = {"type": "json_schema", "json_schema": wrapped}
        return {key: value for key, value in fields.items() if key not in self._declined}

    def _wait_for_connection(self, error: openai.APIConnectionError, started: float) -> None:
        self._throttle.failed(started)
        if self._throttle.failures >= (_MOST_FAILURES if self._has_answered else _MOST_UNREACHED):
            advice = "Check OPENAI_BASE_URL and that the server runs"
            if isinstance(error, openai.APITimeoutError):
                advice += ", or raise --set llm.timeout=SECONDS"
            raise self._error("doesn't answer", str(error.__cause__ or error), advice) from None

    def _handle(
        self, error: openai.APIStatusError, started: float, mode: str, ours: set[str]
    ) -> Reply | None:
        """Return the reply that an error amounts to, or None to send the request again."""
        status, text = error.status_code, str(error.body or "")
        own_words = self._settings.refusal.casefold()
        if _NO_BALANCE.search(text):
            raise self._status_error(error, _ADVICE[402]) from None
        if _REFUSAL.search(text) or (own_words and own_words in text.casefold()):
            return Reply(refused=True)
        if status == 413 or (status in (400, 500) and _TOO_LONG.search(text)):
            return Reply()
        if status in (408, 409, 429) or status >= 500:
            asked = error.response.headers.get("retry-after", "")
            seconds = float(asked) if re.fullmatch(r"\d+\.?\d*", asked) else 0
            self._throttle.failed(started, seconds, too_fast=status == 429)
            if self._throttle.failures < _MOST_FAILURES:
                return None
            raise self._status_error(error, "Wait a while, or lower --set llm.parallel=N") from None
        if status in (400, 422):
            named = ours & set(re.findall(r"\w+", text, re.ASCII))
            blamed = [key for key in _OPTIONAL if key in named]
            if "response_format" in ours and not self._settings.json and _NO_JSON_MODE.search(text):
                blamed.insert(0, mode)
            if blamed:
                self._declined.add(blamed[0])
                return None
        raise self._status_error(error, _ADVICE.get(status, _OTHER_ADVICE)) from None

    def _read(self, content: bytes) -> Reply:
        try:
            completion = msgspec.json.decode(content, type=_Completion)
        except msgspec.DecodeError, UnicodeDecodeError:
            if not content.strip():  # a busy server may send only the blanks that keep a line open
                return Reply()
            said = content.decode(errors="replace")
            raise self._error("sent no chat completion", said, _ADVICE[404]) from None
        choice = completion.choices[0] if completion.choices else _Choice()
        message, usage = choice.message or _Message(), completion.usage or _Usage()
        text = message.content or ""
        thinks = "<think>" in text and "</think>" not in text
        thinks |= bool(message.reasoning or message.reasoning_content) and not text.strip()
        refused = choice.finish_reason == "content_filter" or bool(message.refusal)
        return Reply(
            "" if refused else text,
            [
                (bytes(one.bytes or one.token.encode()), one.logprob)
                for one in (choice.logprobs or _Logprobs()).content or ()
                if one.logprob is not None
            ],
            refused,
            usage.prompt_tokens or 0,
            usage.completion_tokens or 0,
            thinks and choice.finish_reason == "length",
        )

    def _status_error(self, error: openai.APIStatusError, advice: str) -> SenticliError:
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        return self._error(f"answered {error.status_code}", str(said or ""), advice)

    def _error(self, what: str, said: str, advice: str) -> SenticliError:
        if self._key:  # servers quote a wrong key, whole or with stars in the middle
            said = re.sub(r"[\w-]*\*{3,}[\w-]*", "***", said.replace(self._key, "***"))
        said = " ".join(said.split())[:200].rstrip(".")
        return SenticliError(
            f"The server at {self.place} {what}{f': {said}' if said else ''}.\n"
            f"{advice}. Then run the same command again: the answers so far are kept."
        )


def _read_address(address: str) -> tuple[str, str]:
    """Return an address's host, and its host and port: the rest may hold a secret."""
    example = "as in https://api.deepseek.com or http://localhost:11434/v1"
    if not address:
        raise UsageError(
            f"An llm: model needs its server's address, and has no default.\n"
            f"Set OPENAI_BASE_URL, {example}."
        )
    try:
        parts = urlsplit(address)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname, parts.netloc.rpartition("@")[2]
    except ValueError:
        pass
    raise UsageError(f"OPENAI_BASE_URL must be a web address, {example}.")
