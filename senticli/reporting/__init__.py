"""`senticli.report` and `senticli.sample`: from labeled files to findings and coding sheets."""

from senticli.reporting.api import Report, Share, report
from senticli.reporting.labeled.counting import Counts
from senticli.reporting.sheets.sampling import sample
