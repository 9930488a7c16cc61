from senticli.plugin import Classifier, Extractor, NamedModel, Recipe, Segmenter, hookimpl


def extractor(name, encoder="encoders:Codes", network="Mean", **options):
    return Extractor(name, "", f"faulty.{encoder}", f"faulty.networks:{network}", **options)


@hookimpl
def senticli_extractors():
    return [
        extractor("sound"),
        extractor("absent", network="Nowhere"),
        extractor("too-wide", network="TooWide"),
        extractor("constant", network="Constant"),
        extractor("reads-padding", network="ReadsPadding"),
        extractor("divides-by-zero", network="DividesByZero"),
        extractor("needs-age", "encoders:NeedsAge", reads="attributes"),
        extractor("forgetful", "encoders:Forgetful"),
        extractor("salted", "encoders:Salted"),
        extractor("loops", network="Loops"),
        extractor("declares-loops", network="Loops", exportable=False),
        extractor("misnamed", network="Misnamed"),
        extractor("heavy", "networks:HeavyEncoder"),
    ]


@hookimpl
def senticli_classifiers():
    return [
        Classifier("one-output", "", "faulty.networks:OneOutput"),
        Classifier("first-branch", "", "faulty.networks:FirstBranch"),
    ]


@hookimpl
def senticli_recipes():
    return [
        Recipe("mistyped-part", "", ("bilstn",)),
        Recipe("mistyped-setting", "", ("bilstm",), settings={"bilstm.hiden": 8}),
    ]


@hookimpl
def senticli_models():
    return [
        NamedModel("no-folder", "", folder="nowhere"),
        NamedModel("by-position", "", build="faulty.predictors:ByPosition"),
        NamedModel("salted-model", "", build="faulty.predictors:Salted"),
    ]


@hookimpl
def senticli_segmenters():
    return [Segmenter("lossy", "", "faulty.encoders:lossy")]
