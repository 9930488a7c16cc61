from senticli.plugin import hookimpl


@hookimpl
def senticli_extractor():
    return []
