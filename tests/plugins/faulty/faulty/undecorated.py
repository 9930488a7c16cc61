def senticli_extractors():
    return []
