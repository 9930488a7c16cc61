"""The experiments of the paper: `senticli.ablate` and `senticli.compare`."""

from senticli.studies.api import ablate, compare
