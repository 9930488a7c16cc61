"""A plugin's `Coder` as a model: what it is sent, what is kept, and when the user is asked."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from senticli.errors import SenticliError
from senticli.model.coder import Coder, Coding
from senticli.model.kept_answers import KeptAnswers
from senticli.model.lookup import ModelInfo
from senticli.model.model import Model
from senticli.model.predictions import EMPTY, REFUSED, Predictions, read_answers
from senticli.model.prepared import Preparation
from senticli.posts import Posts
from senticli.progress import Listener
from senticli.text import NICKNAME, masked, without_names

#: A job that would send more distinct texts than this needs the user's consent.
MOST_UNASKED = 10_000


class CoderModel(Model):
    """A `Coder`, which gets the masked text of each post that it hasn't answered before."""

    def __init__(self, info: ModelInfo) -> None:
        self._coder: Coder = info.built
        super().__init__(info, self._coder.fingerprint)
        self.prepare = Preparation(chinese=False)
        self._job: _Job | None = None

    @contextmanager
    def working(
        self, folder: Path, listener: Listener, yes: bool, posts: Iterable[Posts] = ()
    ) -> Iterator[None]:
        """Keep the answers of one job in `folder`, and end by telling the tokens that it used."""
        texts = (text for block in posts for text in self._outgoing(block)[0])
        with closing(_Job(self._coder, self.name, folder, listener, yes, texts)) as self._job:
            try:
                yield
            finally:
                self._job = None

    def classify(self, posts: Posts) -> Predictions:
        """Return the coder's classes. Outside `working`, the posts are a job of their own."""
        if self._job:
            return super().classify(posts)
        with self.working(Path(), Listener(), False, [posts]):
            return super().classify(posts)

    def _classify_block(self, posts: Posts) -> Predictions:
        assert self._job
        texts, skipped = self._outgoing(posts)
        answers = self._job.answers(texts)
        codings = [answers[text] for text in texts]
        classes = {name: [one.classes.get(name) for one in codings] for name in self.targets}
        predictions = read_answers(self.name, self.targets, classes, skipped)
        rows = np.flatnonzero(skipped == 0)
        predictions.skipped[rows[np.array([one.refused for one in codings], bool)]] = REFUSED
        for name in self.targets:
            confidences = predictions.confidences[name] = np.full(len(posts), np.nan)
            confidences[rows] = [one.confidences.get(name, np.nan) for one in codings]
        return predictions

    def _outgoing(self, posts: Posts) -> tuple[list[str], np.ndarray]:
        """Return the masked texts of the posts that have words, and why each post is skipped."""
        skipped, nicknames = self.prepare(posts).skipped.copy(), posts.attribute(NICKNAME)
        texts = []
        for row in np.flatnonzero(skipped == 0).tolist():
            if text := without_names(masked(posts.texts[row]), [nicknames[row]]):
                texts.append(text)
            else:
                skipped[row] = EMPTY
        return texts, skipped


class _Job:
    """One command's use of a coder."""

    def __init__(
        self,
        coder: Coder,
        name: str,
        folder: Path,
        listener: Listener,
        yes: bool,
        upcoming: Iterator[str],
    ) -> None:
        self._coder, self._name, self._folder, self._listener = coder, name, folder, listener
        self._consented, self._upcoming = yes, upcoming
        self._kept: KeptAnswers | None = None
        self._place = ""
        self._announced = self._answered = 0
        self._tokens_before = coder.input_tokens, coder.output_tokens

    def answers(self, texts: list[str]) -> dict[str, Coding]:
        """Return the answer for each text, asking the coder only for the new ones."""
        if not self._kept:  # only now, so that a command's other errors come first
            self._place = self._coder.connect()
            self._kept = KeptAnswers(self._folder, self._coder.fingerprint)
        distinct = list(dict.fromkeys(texts))
        answers = self._kept.find(distinct)
        new = [text for text in distinct if text not in answers]
        if self._answered + len(new) > self._announced:
            self._announce(self._kept, new)
        for codings in self._coder.code(new) if new else ():
            arrived = {new[position]: coding for position, coding in codings.items()}
            self._kept.add(arrived)
            answers |= arrived
            self._answered += len(arrived)
            task = f"{self._name}: {self._answered:,} posts"
            self._listener.progress(task, self._answered, self._announced)
        if len(answers) < len(distinct):
            raise SenticliError(f"The model '{self._name}' ended without a Coding for every text.")
        return answers

    def _announce(self, kept: KeptAnswers, new: list[str]) -> None:
        """State what is about to be sent: all of the job, or the next block of a pipe."""
        texts = (text for part in (new, self._upcoming) for text in part)
        count, characters = kept.count_new(texts)
        tokens = self._coder.estimate_tokens(count, characters)
        self._listener.note(
            f"Posts to send to {self._name} at {self._place}: {count:,}, without repeats. "
            f"That is about {tokens:,} tokens. The answers are kept in {kept.path}."
        )
        self._announced = self._answered + count
        if self._announced > MOST_UNASKED and not self._consented:
            if not self._listener.confirm(f"Send more than {MOST_UNASKED:,} posts?"):
                raise SenticliError(
                    f"Stopped before sending {count:,} posts, about {tokens:,} tokens. More than "
                    f"{MOST_UNASKED:,} in one job need --yes.\n"
                    f"`senticli train --teacher {self._name}` needs only a few thousand."
                )
            self._consented = True

    def close(self) -> None:
        """Tell the tokens that the job used, also if it failed."""
        if not self._kept:
            return
        self._kept.close()
        self._coder.close()
        sent = self._coder.input_tokens - self._tokens_before[0]
        received = self._coder.output_tokens - self._tokens_before[1]
        if sent or received:
            self._listener.note(
                f"Tokens used: {sent + received:,} ({sent:,} input, {received:,} output)."
            )
        elif self._answered:
            self._listener.note("Tokens used: the server reported none.")
        elif not self._announced:
            self._listener.note(f"Tokens used: 0. The kept answers are in {self._kept.path}.")
