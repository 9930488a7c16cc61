"""Raw values -> typed values (`values`) -> tokens (`tokens`), a whole column at a time."""

from senticli.attributes.bands import age_band, count_band, follower_band
from senticli.attributes.counts import read_count
from senticli.attributes.devices import brand
from senticli.attributes.provinces import PROVINCES
from senticli.attributes.regions import province, region_after_time, without_caption
from senticli.attributes.times import (
    DayOrder,
    TimeContext,
    needs_crawl_time,
    typed_time,
    zone_named,
)
from senticli.attributes.tokens import attribute_tokens, missing_token
from senticli.attributes.values import COUNTS, ages, parse_cells, unparsed
