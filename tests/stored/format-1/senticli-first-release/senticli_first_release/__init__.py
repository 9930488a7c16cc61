"""The parts of this plugin. Every command imports this file, so it imports nothing heavy."""

from senticli.hookspecs import Classifier, Extractor, Recipe, hookimpl


@hookimpl
def senticli_extractors():
    yield Extractor(
        "first-release",
        "The mean of a post's word vectors",
        encoder="senticli_first_release.encoder:Words",
        network="senticli_first_release.networks:MeanOfWords",
        settings={"width": 32},
    )


@hookimpl
def senticli_classifiers():
    yield Classifier(
        "first-release-mlp",
        "A hidden layer over all branches",
        network="senticli_first_release.networks:HiddenLayer",
        settings={"hidden": 32},
    )


@hookimpl
def senticli_recipes():
    yield Recipe(
        "first-release",
        "Mean word vectors under a hidden layer",
        extractors=("first-release",),
        classifier="first-release-mlp",
        settings={"train.lr": 0.01},
    )
