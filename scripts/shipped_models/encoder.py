"""Cut XLM-RoBERTa down to what weibo-bert starts from: fewer layers, and Weibo's tokens only."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer, PreTrainedTokenizerFast

SOURCE = "FacebookAI/xlm-roberta-base"
#: At a byte a weight, ten of the twelve layers take 71 MB, and these tokens 18 MB.
LAYERS, TOKENS = 10, 24_000
_SPECIAL_TOKENS = 4  # <s>, <pad>, </s> and <unk> come first


def prune_tokenizer(
    tokenizer: Tokenizer, texts: Sequence[str], size: int, characters: Collection[str] = ()
) -> tuple[str, list[int]]:
    """Return a tokenizer of `characters` and the commonest tokens, and their old ids."""
    counts: Counter[int] = Counter()
    for start in range(0, len(texts), 10_000):
        for encoding in tokenizer.encode_batch_fast(texts[start : start + 10_000]):
            counts.update(encoding.ids)

    definition = json.loads(tokenizer.to_str())
    pieces = definition["model"]["vocab"]
    kept = set(range(_SPECIAL_TOKENS))
    kept |= {n for n, (piece, _) in enumerate(pieces) if piece in characters or piece == "▁"}
    for number, _ in counts.most_common():
        if len(kept) < size:
            kept.add(number)
    rows = sorted(kept)
    definition["model"]["vocab"] = [pieces[row] for row in rows]
    definition["added_tokens"] = definition["added_tokens"][:_SPECIAL_TOKENS]
    return json.dumps(definition, ensure_ascii=False, separators=(",", ":")), rows


def save_pruned_encoder(texts: Sequence[str], folder: Path) -> None:
    """Save the encoder with the tokens that cleaned `texts` use most. Other words are spelled."""
    tokenizer = AutoTokenizer.from_pretrained(SOURCE).backend_tokenizer
    definition, rows = prune_tokenizer(tokenizer, texts, TOKENS, set("".join(texts)))

    # Dropout slows a CPU down, and two passes over the data leave no time to overfit.
    model = AutoModel.from_pretrained(
        SOURCE, num_hidden_layers=LAYERS, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
    )
    table = model.get_input_embeddings()
    table.weight.data = table.weight.data[rows]
    table.num_embeddings = model.config.vocab_size = len(rows)
    partial = folder.with_suffix(".partial")
    model.save_pretrained(partial)
    pruned = Tokenizer.from_str(definition)
    PreTrainedTokenizerFast(tokenizer_object=pruned).save_pretrained(partial)
    partial.rename(folder)
