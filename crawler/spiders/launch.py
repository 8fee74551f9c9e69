"""Runs the spider in this process, and waits for it."""

import logging
import threading
from collections.abc import Callable, Mapping

from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler, CrawlerProcessBase
from scrapy.settings import Settings

from classifier.errors import InputError, SkimhoundError
from crawler import settings as project_settings
from crawler.options import CrawlOptions
from crawler.run import Run
from crawler.spiders.focused import FocusedSpider
from crawler.spiders.safety import read_pace
from crawler.summary import CrawlSummary, Progress


def run_crawl(
    options: CrawlOptions,
    scrapy_settings: Mapping[str, str] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> CrawlSummary:
    """`on_progress` is called at the start, and after each page. Scrapy logs only if a setting asks it to."""
    given = dict(scrapy_settings or {})
    settings = Settings()
    settings.setmodule(project_settings, priority="project")
    settings.set("LOG_INSTALL_ROOT_HANDLER", any(name.startswith("LOG_") for name in given), "project")
    if not settings.getbool("LOG_INSTALL_ROOT_HANDLER") and logging.lastResort:
        # Scrapy would swallow these warnings, which say why a page stayed a shell.
        logging.getLogger("crawler.rendering").addHandler(logging.lastResort)
    try:
        settings.setdict(given, priority="cmdline")
        process = AsyncCrawlerProcess(settings)
        crawler = process.create_crawler(FocusedSpider)
    except (ValueError, TypeError, OSError, ImportError) as error:
        raise InputError(f"Scrapy cannot use these settings: {error}.") from error
    return run_in(process, crawler, options, on_progress)


def run_in(
    process: CrawlerProcessBase,
    crawler: Crawler,
    options: CrawlOptions,
    on_progress: Callable[[Progress], None] | None = None,
) -> CrawlSummary:
    run = Run(options, read_pace(crawler.settings))

    def tell() -> None:
        if on_progress:
            on_progress(run.crawl.progress)

    try:
        tell()
        crawler.signals.connect(tell, signals.item_scraped)
        crawling = process.crawl(crawler, _run=run)
        process.start(install_signal_handlers=threading.current_thread() is threading.main_thread())
        if process.bootstrap_failed:
            cause = crawling.exception() if hasattr(crawling, "exception") else "see its log"
            run.failure = SkimhoundError(f"Scrapy could not start: {cause}.")
    finally:
        run.finish()
    if run.failure:
        raise run.failure
    assert run.summary
    return run.summary
