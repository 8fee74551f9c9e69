"""Keeps the crawl's counts in Scrapy's stats, under skimhound/, as pages come."""

from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler

from crawler.components import spider_of
from crawler.spiders.focused import progressed


class CrawlStats:
    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats
        self._spider = spider_of(crawler)
        crawler.signals.connect(self._update, signals.spider_opened)
        crawler.signals.connect(self._update, progressed)
        self._spider.on_finish.append(self._finish)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _update(self) -> None:
        progress = self._spider.progress
        self._set({"pages": progress.pages, "finds": progress.finds, "max_pages": progress.max_pages})
        if progress.refreshed is not None:
            self._set({"refresh/requested": progress.refreshed})

    def _finish(self) -> None:
        if not (summary := self._spider.summary):
            return
        names = ("pages", "finds", "on_topic", "errors", "new_pages", "queued", "stop_reason")
        self._set({name: getattr(summary, name) for name in names})
        self._set(summary.held, "held/")
        for part, report in (("refresh/", summary.refresh), ("sitemaps/", summary.sitemaps)):
            self._set(report._asdict() if report else {}, part)

    def _set(self, values: dict[str, Any], part: str = "") -> None:
        for name, value in values.items():
            self._stats.set_value(f"skimhound/{part}{name}", value)
