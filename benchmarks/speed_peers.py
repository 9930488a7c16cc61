"""The scripts that people label with today, each in its best ordinary form.

    python benchmarks/speed_peers.py PEER MODEL IN.jsonl OUT.jsonl [PROCESSES]

Batches of lines go to a pool of processes, which parse, predict and serialize them.
"""

import json
import os
import sys
from collections.abc import Callable
from itertools import batched, chain, islice
from multiprocessing import get_context

#: Texts -> each one's probability per emotion.
Scorer = Callable[[list[str]], list[dict[str, float]]]

#: Set to write every class's probability, which the accuracy columns need. Timed runs don't.
ALL_CLASSES = "SPEED_PEERS_ALL_CLASSES"

BATCH_LINES = {"snownlp": 50, "bert": 128}


def splitter(peer: str) -> Callable[[str], str]:
    """Return a function that puts spaces between a text's tokens, as fastText reads them."""
    if peer == "jieba":
        import jieba

        jieba.setLogLevel("ERROR")
        return lambda text: " ".join(jieba.cut(text)).replace("\n", " ")
    if peer == "rjieba":
        import rjieba

        return lambda text: " ".join(rjieba.cut(text)).replace("\n", " ")
    return lambda text: " ".join(text.replace("\n", " "))


def _fasttext(peer: str, path: str) -> Scorer:
    import fasttext

    model, split = fasttext.load_model(path), splitter(peer)
    classes = -1 if os.environ.get(ALL_CLASSES) else 1

    def score(texts: list[str]) -> list[dict[str, float]]:
        labels, scores = model.predict(list(map(split, texts)), k=classes)
        return [
            {name[len("__label__") :]: p for name, p in zip(names, row.tolist(), strict=True)}
            for names, row in zip(labels, scores, strict=True)
        ]

    return score


def _snownlp(peer: str, path: str) -> Scorer:
    from snownlp import sentiment

    return lambda texts: [{"happiness": p, "anger": 1 - p} for p in map(sentiment.classify, texts)]


def _bert(peer: str, path: str) -> Scorer:
    import torch
    import transformers

    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    tokenizer = transformers.AutoTokenizer.from_pretrained(path)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(path).eval()
    names = list(model.config.id2label.values())

    @torch.inference_mode()
    def score(texts: list[str]) -> list[dict[str, float]]:
        order = sorted(range(len(texts)), key=lambda row: len(texts[row]))  # little padding
        scores = {}
        for start in range(0, len(order), 16):
            rows = order[start : start + 16]
            batch = tokenizer(
                [texts[row] for row in rows],
                padding=True,
                truncation=True,
                max_length=128,
                return_tensors="pt",
            )
            scores.update(zip(rows, model(**batch).logits.softmax(1).tolist(), strict=True))
        return [dict(zip(names, scores[row], strict=True)) for row in range(len(texts))]

    return score


def _start(peer: str, path: str) -> None:
    global _score
    _score = {"snownlp": _snownlp, "bert": _bert}.get(peer, _fasttext)(peer, path)


def _label(lines: tuple[bytes, ...]) -> bytes:
    records = list(map(json.loads, lines))
    all_classes = os.environ.get(ALL_CLASSES)
    for record, scores in zip(records, _score([r["text"] for r in records]), strict=True):
        best = max(scores, key=scores.__getitem__)
        record["pred_emotion"], record["pred_emotion_confidence"] = best, round(scores[best], 4)
        if all_classes:
            record.update({f"pred_emotion_p_{name}": p for name, p in scores.items()})
    encode = json.JSONEncoder(ensure_ascii=False).encode
    return ("\n".join(map(encode, records)) + "\n").encode()


def main(peer: str, path: str, source: str, output: str, processes: str = "2") -> None:
    with open(source, "rb") as lines, open(output, "wb") as labeled:  # noqa: PTH123
        batches = batched(lines, BATCH_LINES.get(peer, 2000), strict=False)
        first = list(islice(batches, 2))
        if len(first) < 2:  # one batch has no use for a pool
            _start(peer, path)
            labeled.writelines(map(_label, first))
            return
        context = get_context("fork" if sys.platform == "linux" else None)  # the quickest start
        with context.Pool(int(processes), _start, (peer, path)) as pool:
            labeled.writelines(pool.imap(_label, chain(first, batches)))


if __name__ == "__main__":
    main(*sys.argv[1:])
