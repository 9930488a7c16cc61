from senticli.plugin import Recipe, hookimpl


@hookimpl
def senticli_recipes():
    return [Recipe("textcnn", "Takes a built-in's name", ("bilstm",))]
