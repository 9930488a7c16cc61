"""The built-in recipes."""

from typing import Any

from senticli.plugin import Recipe

#: The paper's procedure: GloVe and word2vec vectors of the training data, batches of 64, 0.001.
_PAPER = {"train.vectors": "glove", "train.batch": 64, "train.lr": 0.001}

#: From a trained model. Tuned on 500 labels of waimai and maoyan-film, where a few validation
#: posts stop a run too early and are better spent on training after all.
_FINE_TUNING = {
    "train.vectors": "none",
    "train.batch": 32,
    "train.lr": 0.003,
    "train.balance": 1.0,
    "train.refit_below": 5000,
    "train.least_steps": 70,
    "bilstm.lr_scale": 1.5,
    "tfidf.lr_scale": 4.0,
    "attribute-cnn.lr_scale": 2.0,
    "attribute-mlp.lr_scale": 2.0,
    "serial.lr_scale": 1.5,
}


def _pretrained(start: str) -> dict[str, Any]:
    return {"start": start, "warm_extractors": ("tfidf",), "warm_settings": _FINE_TUNING}


RECIPES = [
    Recipe(
        "ucrnn",
        "The paper's model: a text Bi-LSTM beside an attribute CNN",
        ("bilstm", "attribute-cnn"),
        settings=_PAPER,
        **_pretrained("weibo"),
    ),
    Recipe(
        "ucrnn-mlp",
        "UCRNN with dense layers for the attributes",
        ("bilstm", "attribute-mlp"),
        settings=_PAPER,
        **_pretrained("weibo"),
    ),
    Recipe(
        "ucrnn-gated",
        "UCRNN with weighted fusion",
        ("bilstm", "attribute-cnn"),
        "gated",
        settings=_PAPER,
        **_pretrained("weibo"),
    ),
    Recipe(
        "ucrnn-serial",
        "UCRNN with serial fusion",
        ("serial",),
        settings=_PAPER,
        **_pretrained("weibo"),
    ),
    Recipe(
        "attrs-only", "The attribute CNN alone, without text", ("attribute-cnn",), settings=_PAPER
    ),
    Recipe(
        "textrnn", "UCRNN without attributes", ("bilstm",), settings=_PAPER, **_pretrained("weibo")
    ),
    Recipe("textcnn", "Baseline: TextCNN (Kim, 2014)", ("textcnn",), settings=_PAPER),
    Recipe("textrcnn", "Baseline: TextRCNN (Lai et al., 2015)", ("rcnn",), settings=_PAPER),
    Recipe("charcnn", "Baseline: CharCNN (Zhang et al., 2015)", ("charcnn",)),
    Recipe(
        "fasttext",
        "Baseline: fastText (Joulin et al., 2017)",
        ("fasttext",),
        settings={"train.lr": 0.005, "concat.dropout": 0.0},
    ),
    Recipe(
        "ngrams",
        "Character n-grams in place of the Bi-LSTM: the fastest to label with",
        ("char-ngrams", "attribute-cnn"),
        settings={"train.lr": 0.003, "concat.dropout": 0.1},
        **_pretrained("weibo-fast"),
    ),
    Recipe(
        "linear",
        "The default for few labels: one layer over weibo's frozen Bi-LSTM and bags of words",
        ("bilstm", "word-bag", "ngram-bag", "attribute-bag"),
        settings={"concat.dropout": 0.0},
        start="weibo",
        warm_settings=_FINE_TUNING,
    ),
    Recipe(
        "bert",
        "A fine-tuned transformer: the most accurate, and far slower",
        ("transformer", "attribute-cnn"),
        settings={
            "concat.dropout": 0.1,
            "transformer.lr_scale": 0.04,
            "train.batch": 32,
            "train.epochs": 3,
            "train.schedule": "linear",
            "train.weight_decay": 0.01,
        },
    ),
]
