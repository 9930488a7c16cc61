"""The encoder of the `transformer` extractor: the pre-trained model's own tokenizer."""

import os
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from senticli.plugin import Arrays, Encoder, Prepared, Ragged, SenticliError, require


def pretrained(kind: Any, name: str, **options: Any) -> Any:
    """Load a Hugging Face model, tokenizer or configuration, without running its code."""
    from transformers.utils import logging

    # Or it would ask a third party's service to convert a hub model that has only .bin weights.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return kind.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise SenticliError(
            f"The transformer '{name}' can't be loaded: {str(error).splitlines()[0]}\n"
            "Pass a hub name or a folder with safetensors weights: --set transformer.model=..."
        ) from error


class WordpieceEncoder(Encoder):
    """`pieces`: [posts, steps], each id plus 1, as 0 is padding here and a token elsewhere.

    The tokenizer and the network's shape are kept in the state, so a saved model needs no hub,
    and labels without transformers.
    """

    def fit(self, posts: Prepared) -> None:
        """Store the pre-trained model's tokenizer and configuration, unless they are stored."""
        if self.state:
            return
        require("transformers", "The transformer extractor")
        from transformers import AutoConfig, AutoTokenizer

        config = pretrained(AutoConfig, self.settings["model"]).to_diff_dict()
        self.state["config"] = {key: value for key, value in config.items() if key[0] != "_"}
        tokenizer = pretrained(AutoTokenizer, self.settings["model"])
        self.state["tokenizer"] = tokenizer.backend_tokenizer.to_str()

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_str(self.state["tokenizer"])
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    def encode(self, posts: Prepared) -> Arrays:
        """Return each post's token ids. A long post loses its middle."""
        limit = self.settings["max_tokens"]
        tail = limit // 3
        rows = []
        for start in range(0, len(posts), 8192):  # an Encoding is many times its ids' size
            for encoding in self._tokenizer.encode_batch_fast(posts.texts[start : start + 8192]):
                ids = encoding.ids
                rows.append(ids if len(ids) <= limit else ids[: limit - tail] + ids[-tail:])
        pieces = np.fromiter(chain.from_iterable(rows), np.int64) + 1
        return {"pieces": Ragged(pieces, np.array(list(map(len, rows)), np.int64))}
