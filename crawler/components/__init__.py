"""The Scrapy components of the focused spider, one a file. `addon` installs them."""

from typing import TYPE_CHECKING, cast

from scrapy.crawler import Crawler

if TYPE_CHECKING:
    from crawler.spiders.focused import FocusedSpider

OWN_HANDLERS = "SKIMHOUND_DOWNLOAD_HANDLERS"
"""The setting that holds the user's own download handlers, by scheme."""


def spider_of(crawler: Crawler) -> "FocusedSpider":
    """Components learn of the crawl through the spider alone."""
    return cast("FocusedSpider", crawler.spider)
