"""One self-contained HTML page, for reports, studies and training curves."""

from senticli.pages.page import render
from senticli.pages.palette import LOOKS, looks
