"""`senticli.report`, in `api`, and `senticli.sample`, in `sheets.sampling`.

Nothing is imported here, so that a worker loads `labeled.blocks` without all the rest.
"""
