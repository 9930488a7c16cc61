"""jieba's algorithm and dictionary, in Rust or in Python."""

import io
import warnings
from functools import partial

from senticli.plugin import Cut, Settings, clean


def rjieba(settings: Settings) -> Cut:
    """Return the Rust segmenter."""
    from rjieba import cut

    guess = settings["guess_words"]
    return lambda text: cut(text, guess)


def jieba(settings: Settings) -> Cut:
    """Return the Python segmenter, with the user's dictionary loaded."""
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):  # its invalid escapes
        from jieba import Tokenizer

    tokenizer = Tokenizer()
    # Its own start-up logs, and unmarshals a cache from the temp folder that anyone can write.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    entries = clean(settings["dictionary"].splitlines())  # spelled as the posts will be
    tokenizer.load_userdict(io.StringIO("\n".join(entries)))
    return partial(tokenizer.lcut, HMM=settings["guess_words"])
