"""Join the transformer and the character n-grams into one network, whose logits are their mean.

The two err on different posts: the n-grams have learned five times as much text, from a teacher.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from corpora import Row
from encoder import prune_tokenizer
from tokenizers import Tokenizer

from senticli import load
from senticli.model import SEEN, Manifest, Preparation, Weights, folder, inputs
from senticli.model.network import Network
from senticli.model.onnx_export import export_graph
from senticli.model.quantization import SCALE, quantize_table
from senticli.posts import Posts
from senticli.training.calibration import temperature

#: The rarest tokens make room for the n-grams, so that the model stays under 95 MB.
TOKENS = 19_000
_COMMON = 5  # uses of a character that keep it, so that the words without a token can be spelled

_TOKEN_TABLE = "branches.transformer.model.embeddings.word_embeddings.weight"
_NGRAM_TABLE = "branches.char-ngrams.vectors.weight"


def join(transformer: Path, ngrams: Path, texts: Sequence[str], dev: list[Row], out: Path) -> None:
    """Save the joint model. Cleaned `texts` choose its tokens, and `dev` calibrates it."""
    (manifest, weights), (other, more) = _read(transformer), _read(ngrams)
    _prune(manifest, weights, texts)
    more |= quantize_table(_NGRAM_TABLE, more[_NGRAM_TABLE])
    more["classifier.output_bias"] += weights["classifier.output_bias"]
    seen = np.union1d(weights.pop(SEEN), more.pop(SEEN))
    weights |= more
    manifest.branches |= other.branches
    manifest.packages |= other.packages

    encoders = inputs.build_encoders(manifest)
    network = Network(manifest, encoders)
    network.load_weights(weights)
    posts = Posts([row["text"] for row in dev])
    sample = inputs.encode(encoders, Preparation(**manifest.preparation)(posts[:32]))
    graph = export_graph(network, weights, sample)
    manifest.temperatures = dict.fromkeys(manifest.targets, 1.0)
    manifest.provenance |= {
        "posts": other.provenance["posts"],
        "start": None,
        "parameters": sum(weight.numel() for weight in network.parameters()),
        "validation": {},
    }
    draft = out.with_suffix(".partial")
    folder.write_files(draft, folder.model_files(manifest, weights | {SEEN: seen}, graph), True)

    predictions = load(draft).classify(posts)
    for target, classes in manifest.targets.items():
        labels = np.array([[row[target] == name for name in classes] for row in dev], float)
        labels[predictions.skipped != 0] = 0
        logits = np.log(predictions.probabilities[target] + 1e-12)
        manifest.temperatures[target] = temperature(logits, labels)
        print(f"{target} on dev: {labels[np.arange(len(dev)), logits.argmax(axis=1)].mean():.4f}")
    (draft / folder.MANIFEST).write_bytes(manifest.to_bytes())
    draft.rename(out)


def _read(model: Path) -> tuple[Manifest, Weights]:
    """Return a model with its calibrated logits halved."""
    manifest = folder.read_manifest(model)
    weights = folder.read_weights(folder.read_files(model), manifest)
    share = 0.5 / manifest.temperatures["sentiment"]  # one for both targets keeps them consistent
    for name in [name for name in weights if name.startswith("classifier.output")]:
        weights[name] = weights[name] * np.float32(share)
    return manifest, weights


def _prune(manifest: Manifest, weights: Weights, texts: Sequence[str]) -> None:
    state = manifest.branches["transformer"].state
    uses = Counter(character for text in texts for character in text)
    common = {character for character, count in uses.items() if count >= _COMMON}
    tokenizer = Tokenizer.from_str(state["tokenizer"])
    state["tokenizer"], rows = prune_tokenizer(tokenizer, texts, TOKENS, common)
    state["config"]["vocab_size"] = len(rows)
    for name in (_TOKEN_TABLE, _TOKEN_TABLE + SCALE):
        weights[name] = weights[name][rows]
