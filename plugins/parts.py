"""The specs of the built-in extractors, classifiers and segmenters."""

from functools import partial

from senticli.plugin import Classifier, Extractor, FileText, Segmenter

_WORDS = {"embedding": 64, "min_count": 2, "max_words": 100_000}
_LSTM = {**_WORDS, "projection": 0, "hidden": 64, "pooling": "last", "dropout": 0.0}
_TOKENS = {"embedding": 16, "min_token_count": 3}
_ATTRIBUTE_CNN = {**_TOKENS, "windows": [1, 2, 3], "filters": 16, "slope": 0.01}

#: The settings of any built-in part that must be above 0.
_SIZES = (
    *("embedding", "attribute_embedding", "hidden", "width", "layers", "filters", "windows"),
    *("longest", "bits", "max_words", "max_ngrams", "max_tokens"),
)
_extractor = partial(Extractor, sizes=_SIZES)

EXTRACTORS = [
    _extractor(
        "bilstm",
        "UCRNN's text branch: a Bi-LSTM over words",
        "senticli_plugins.encoders:WordEncoder",
        "senticli_plugins.bilstm:BiLSTM",
        _LSTM,
    ),
    _extractor(
        "attribute-cnn",
        "UCRNN's attribute branch: a CNN over attribute tokens",
        "senticli_plugins.encoders:AttributeEncoder",
        "senticli_plugins.attribute_cnn:AttributeCNN",
        _ATTRIBUTE_CNN,
        reads="attributes",
    ),
    _extractor(
        "attribute-mlp",
        "Dense layers over attribute tokens",
        "senticli_plugins.encoders:AttributeEncoder",
        "senticli_plugins.attribute_mlp:AttributeMLP",
        {**_TOKENS, "layers": [48], "slope": 0.01},
        reads="attributes",
    ),
    _extractor(
        "serial",
        "A Bi-LSTM that starts from the attribute CNN",
        "senticli_plugins.encoders:SerialEncoder",
        "senticli_plugins.serial:Serial",
        {**_ATTRIBUTE_CNN, **_LSTM, "attribute_embedding": _TOKENS["embedding"]},
        reads="both",
        inherits="bilstm",
    ),
    _extractor(
        "textcnn",
        "Filters over windows of words",
        "senticli_plugins.encoders:WordEncoder",
        "senticli_plugins.textcnn:TextCNN",
        {**_WORDS, "windows": [1, 2, 3], "filters": 100, "dropout": 0.3},
    ),
    _extractor(
        "charcnn",
        "Six convolutions over characters",
        "senticli_plugins.encoders:CharacterEncoder",
        "senticli_plugins.charcnn:CharCNN",
        {
            "embedding": 64,
            "min_count": 2,
            "windows": [3, 3, 3, 3, 3, 3],
            "filters": 64,
            "hidden": 128,
            "dropout": 0.1,
        },
    ),
    _extractor(
        "fasttext",
        "The mean of character n-grams' vectors",
        "senticli_plugins.hashing:TfidfEncoder",
        "senticli_plugins.fasttext:FastText",
        {"longest": 3, "embedding": 16, "max_ngrams": 500_000},
    ),
    _extractor(
        "rcnn",
        "Words between their Bi-LSTM contexts, max-pooled",
        "senticli_plugins.encoders:WordEncoder",
        "senticli_plugins.rcnn:RCNN",
        {**_WORDS, "hidden": 64, "filters": 128, "dropout": 0.3},
    ),
    _extractor(
        "char-ngrams",
        "Pooled character n-grams; needs no segmenter",
        "senticli_plugins.hashing:NgramEncoder",
        "senticli_plugins.char_ngrams:CharNgrams",
        {"longest": 2, "bits": 18, "embedding": 16, "hidden": 64, "dropout": 0.0},
    ),
    _extractor(
        "tfidf",
        "TF-IDF of character n-grams, for few labels",
        "senticli_plugins.hashing:TfidfEncoder",
        "senticli_plugins.tfidf:Tfidf",
        {"longest": 2, "embedding": 16, "max_ngrams": 50_000},
    ),
    _extractor(
        "word-bag",
        "A weight for each distinct word",
        "senticli_plugins.bag_encoders:WordBagEncoder",
        "senticli_plugins.bag:Bag",
        {"min_count": 2, "max_words": 100_000, "width": 16},
        inherits="bilstm",
    ),
    _extractor(
        "ngram-bag",
        "A weight for each distinct character n-gram",
        "senticli_plugins.bag_encoders:NgramBagEncoder",
        "senticli_plugins.bag:Bag",
        {"longest": 3, "max_ngrams": 200_000, "width": 16},
    ),
    _extractor(
        "attribute-bag",
        "A weight for each attribute token",
        "senticli_plugins.bag_encoders:AttributeBagEncoder",
        "senticli_plugins.bag:Bag",
        {"min_token_count": 3, "width": 16},
        reads="attributes",
    ),
    _extractor(
        "transformer",
        "A pre-trained Hugging Face encoder, such as BERT",
        "senticli_plugins.wordpieces:WordpieceEncoder",
        "senticli_plugins.transformer:Transformer",
        {"model": "google-bert/bert-base-chinese", "max_tokens": 128, "frozen_layers": 0},
        needs=("model",),
        quantized=True,
    ),
]

CLASSIFIERS = [
    Classifier(
        "concat",
        "UCRNN's fusion: one layer over the joined branches",
        "senticli_plugins.concat:Concat",
        {"dropout": 0.5},
    ),
    Classifier(
        "gated",
        "A sum of the branches, weighted anew for each post",
        "senticli_plugins.gated:Gated",
        {"width": 64, "dropout": 0.5},
        sizes=_SIZES,
    ),
    Classifier(
        "nested",
        "concat, with two targets that can't contradict each other",
        "senticli_plugins.nested:Nested",
        {"dropout": 0.5, "groups": ""},
        warm_start_as="concat",
    ),
]

# A word that the dictionary lacks is read as its characters, so guessing new words gains nothing.
SEGMENTERS = [
    Segmenter(
        "rjieba",
        "jieba's algorithm and dictionary, ten times as fast",
        "senticli_plugins.segmenters:rjieba",
        {"guess_words": False},
    ),
    Segmenter(
        "jieba",
        "jieba itself, which takes a user dictionary",
        "senticli_plugins.segmenters:jieba",
        {"guess_words": False, "dictionary": FileText()},
    ),
]
