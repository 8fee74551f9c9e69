"""An add-on that runs Scrapy on plain asyncio where it can, as one process can then run many crawls."""

import inspect

from scrapy.crawler import CrawlerRunner, CrawlerRunnerBase
from scrapy.settings import BaseSettings
from scrapy.utils.reactor import is_reactor_installed


class ReactorIfNeeded:
    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        # Many download handlers are written for Twisted.
        is_needed = is_reactor_installed() or bool(settings.getdict("DOWNLOAD_HANDLERS"))
        settings.set("TWISTED_REACTOR_ENABLED", is_needed or isinstance(_runner(), CrawlerRunner), "addon")


def _runner() -> CrawlerRunnerBase | None:
    """`CrawlerProcess` refuses to run without a reactor, and Scrapy does not tell an add-on who is asking."""
    frame = inspect.currentframe()
    while frame:
        if isinstance(runner := frame.f_locals.get("self"), CrawlerRunnerBase):
            return runner
        frame = frame.f_back
    return None
