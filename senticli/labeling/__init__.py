"""Exports in, the same records out with predictions.

`jobs` pairs inputs with outputs. `run` sends each job's blocks through `pipeline` in `workers` or
on a `cluster`, and gathers the results in a `spool`, from which `resuming` can go on after a crash.
"""
