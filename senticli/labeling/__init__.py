"""Exports in, the same records out with predictions.

`jobs` pairs inputs with outputs. `run` sends each job's blocks through `pipeline`, on this machine
or a `cluster`, and gathers the results in a `spool`, from which `resuming` goes on after a crash.
"""

from senticli.labeling.api import label
from senticli.labeling.jobs import STANDARD_OUTPUT
from senticli.labeling.meta import meta_path, read_meta
from senticli.labeling.summary import Summary
