"""Posts in batches, several at once. A batch that fails is split, down to the single post."""

import hashlib
import json
import math
from collections import deque
from collections.abc import Iterator, Sequence
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING

from senticli.plugin import Codebook, Coder, Coding, SenticliError, Settings, UsageError, require

from .prompt import Prompt
from .settings import LlmSettings

if TYPE_CHECKING:
    from .server import Reply, Server

#: With the built-in codebook and the reply, a batch then fits Ollama's context of 4,096 tokens.
_BATCH_CHARACTERS = 2000

#: The run stops when this many posts have failed and none has been coded.
MOST_FAILED_AT_FIRST = 200

#: Tokens a character, by DeepSeek's rule of thumb. Posts are taken to be Chinese.
_ASCII_TOKENS, _OTHER_TOKENS = 0.3, 0.6
_NUMBER_TOKENS = 5  # for a post's number and quotes

type Batch = list[int]  # positions among the texts


class ChatCoder(Coder):
    """Codes posts by a codebook, with a chat model."""

    _server: Server

    def __init__(self, model: str, codebook: Codebook, settings: Settings) -> None:
        if not model:
            raise UsageError("Give the server's name for the model, as in llm:deepseek-flash.")
        self._model, self._settings = model, LlmSettings.read(settings)
        self._prompt = Prompt(codebook)
        decisive = [model, self._prompt.instructions, self._settings.json, self._settings.body]
        digest = hashlib.sha256(json.dumps(decisive, sort_keys=True).encode())
        self.fingerprint = digest.hexdigest()[:16]
        self._coded = self._failed = 0

    def connect(self) -> str:
        """Open the client, and return the server's host and port."""
        require("openai", "An llm: model")
        from .server import Server

        self._server = Server(self._model, self._settings)
        self._coded = self._failed = 0
        return self._server.place

    def close(self) -> None:
        """Close the client."""
        self._server.close()

    def estimate_tokens(self, texts: int, characters: int) -> int:
        """Return the tokens of all requests and replies, if no batch has to be split."""
        batches = math.ceil(max(texts / self._settings.batch, characters / _BATCH_CHARACTERS))
        each_post = _NUMBER_TOKENS + _tokens(self._prompt.longest_answer)
        total = batches * _tokens(self._prompt.instructions) + texts * each_post
        return int(round(total + characters * _OTHER_TOKENS, -2))

    def code(self, texts: Sequence[str]) -> Iterator[dict[int, Coding]]:
        """Yield each reply's answers. After an error, those in flight are still collected."""
        waiting = deque(self._batches(texts))
        arrivals: SimpleQueue[tuple[Batch, Reply | Exception]] = SimpleQueue()
        flying, failure = 0, None

        def send(batch: Batch) -> None:
            try:
                arrivals.put((batch, self._ask([texts[at] for at in batch])))
            except Exception as error:
                arrivals.put((batch, error))

        while flying or (waiting and not failure):
            while waiting and not failure and flying < self._settings.parallel:
                # A daemon, so that Ctrl-C needn't wait for a slow server.
                Thread(target=send, args=[waiting.popleft()], daemon=True).start()
                flying += 1
            try:
                batch, reply = arrivals.get(timeout=1)  # on Windows, Ctrl-C ends no endless wait
            except Empty:
                continue
            flying -= 1
            if isinstance(reply, Exception):
                failure = failure or reply
            else:
                yield self._settle(batch, reply, waiting)
                failure = failure or self._hopeless(reply)
            if failure:
                self._server.stop()
        if failure:
            raise failure

    def _batches(self, texts: Sequence[str]) -> Iterator[Batch]:
        batch: Batch = []
        characters = 0
        for position, text in enumerate(texts):
            is_full = len(batch) == self._settings.batch
            if batch and (is_full or characters + len(text) > _BATCH_CHARACTERS):
                yield batch
                batch, characters = [], 0
            batch.append(position)
            characters += len(text)
        if batch:
            yield batch

    def _ask(self, texts: list[str]) -> Reply:
        # A token a byte is room for any tokenizer and layout, and still ends an endless reply.
        room = 100 + len(texts) * (len(self._prompt.longest_answer.encode()) + 10)
        schema = self._prompt.schema(len(texts))
        return self._server.ask(self._prompt.messages(texts), schema, room)

    def _settle(self, batch: Batch, reply: Reply, waiting: deque[Batch]) -> dict[int, Coding]:
        """Return the answers that are final, and put the other posts back in two halves."""
        self.input_tokens += reply.input_tokens
        self.output_tokens += reply.output_tokens
        if reply.is_all_thought:
            return {}
        read = self._prompt.read(reply.content, len(batch), reply.tokens)
        self._coded += len(read)
        rest = [at for place, at in enumerate(batch) if place not in read]
        if rest and len(batch) == 1:
            self._failed += 1
            return {rest[0]: Coding(refused=reply.refused)}
        middle = len(rest) // 2
        waiting.extendleft(half for half in (rest[middle:], rest[:middle]) if half)
        return {batch[place]: coding for place, coding in read.items()}

    def _hopeless(self, reply: Reply) -> SenticliError | None:
        """Return the error for a run that would only go on paying for nothing."""
        if reply.is_all_thought:
            return SenticliError(
                f"The model {self._model} was still thinking when its reply was cut off.\n"
                "Choose one that can answer without thinking, or pay for it with "
                "--set llm.max_tokens=8000."
            )
        if self._coded or self._failed < MOST_FAILED_AT_FIRST:
            return None
        advice = "Choose a larger model, or try --set llm.json=schema."
        if reply.refused:
            advice = "The server's content filter may object to the codebook itself."
        return SenticliError(
            f"The model {self._model} coded none of the first {self._failed} posts.\n{advice}"
        )


def _tokens(text: str) -> float:
    plain = len(text.encode("ascii", "ignore"))
    return plain * _ASCII_TOKENS + (len(text) - plain) * _OTHER_TOKENS
