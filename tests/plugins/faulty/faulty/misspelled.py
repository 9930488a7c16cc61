from senticli.hookspecs import hookimpl


@hookimpl
def senticli_extractor():
    return []
