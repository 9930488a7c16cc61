"""`senticli.report` and `senticli.sample`: from labeled files to findings and coding sheets."""

from senticli.reporting.api import Report, Share, report
from senticli.reporting.counting import Counts
from senticli.reporting.sampling import sample
