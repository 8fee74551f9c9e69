"""Runs the spider in this process, and waits for it."""

import logging
import threading
from collections.abc import Callable, Mapping
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess, Crawler, CrawlerProcessBase
from scrapy.settings import Settings

from classifier.errors import InputError, SkimhoundError
from crawler import settings as project_settings
from crawler.options import CrawlOptions
from crawler.run import Run
from crawler.spiders.focused import FocusedSpider, progressed
from crawler.spiders.safety import read_pace
from crawler.summary import CrawlSummary, Progress
from crawler.workers.tally import TeamTally
from crawler.workers.team import Team
from crawler.workers.tuning import collecting_rarely

OnProgress = Callable[[Progress], None]

# Unless the user gives a setting, nothing takes Scrapy's items or log, or switches on a component.
_UNOBSERVED: Mapping[str, Any] = {
    "SKIMHOUND_ITEMS": False,
    "EXTENSIONS_BASE": {},
    "DOWNLOADER_MIDDLEWARES_BASE": {
        "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware": 350,
        "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 400,
        "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": 500,
    },
    "SPIDER_MIDDLEWARES_BASE": {},
}


def run_crawl(
    options: CrawlOptions,
    scrapy_settings: Mapping[str, str] | None = None,
    on_progress: OnProgress | None = None,
    workers: int = 1,
) -> CrawlSummary:
    """`on_progress` is called at the start, and as pages come. Scrapy logs only if a setting asks it to."""
    given = dict(scrapy_settings or {})
    if workers > 1 and "FEEDS" in given:
        raise InputError("Several workers cannot write one feed. Use `skimhound results` afterwards.")
    process, crawler = _set_up_scrapy(given)
    run = Run(options, read_pace(crawler.settings))
    progress, tell = run.crawl.progress, on_progress or (lambda _: None)
    try:
        tell(progress)
        if workers > 1:
            run.before_finish.callback(TeamTally(run.store, progress, tell).stop)
            team = Team(run.store, {"name": progress.name, "refresh": options.refresh, "settings": given})
            run.before_finish.callback(team.stop)
            team.start(workers - 1)
        else:
            crawler.signals.connect(lambda: tell(progress), progressed, weak=False)
    except BaseException:
        run.finish()
        raise
    _drive(process, crawler, run)
    assert run.summary
    return run.summary


def help_crawl(options: CrawlOptions, scrapy_settings: Mapping[str, str]) -> None:
    """Work on a crawl that another process has begun, and will end."""
    process, crawler = _set_up_scrapy(scrapy_settings)
    _drive(process, crawler, Run(options, read_pace(crawler.settings), is_helper=True))


def run_in(process: CrawlerProcessBase, crawler: Crawler, options: CrawlOptions) -> None:
    _drive(process, crawler, Run(options, read_pace(crawler.settings)))


def _set_up_scrapy(given: Mapping[str, str]) -> tuple[CrawlerProcessBase, Crawler]:
    settings = Settings()
    settings.setmodule(project_settings, priority="project")
    settings.set("LOG_INSTALL_ROOT_HANDLER", any(name.startswith("LOG_") for name in given), "project")
    if not settings.getbool("LOG_INSTALL_ROOT_HANDLER") and logging.lastResort:
        # Scrapy would swallow these warnings, which say why a page stayed a shell.
        logging.getLogger("crawler.rendering").addHandler(logging.lastResort)
    try:
        settings.setdict(dict(given or _UNOBSERVED), priority="cmdline")
        process = AsyncCrawlerProcess(settings)
        if not given:
            logging.getLogger("scrapy").setLevel(logging.WARNING)
        return process, process.create_crawler(FocusedSpider)
    except (ValueError, TypeError, OSError, ImportError) as error:
        raise InputError(f"Scrapy cannot use these settings: {error}.") from error


def _drive(process: CrawlerProcessBase, crawler: Crawler, run: Run) -> None:
    try:
        crawling = process.crawl(crawler, _run=run)
        with collecting_rarely():
            process.start(install_signal_handlers=threading.current_thread() is threading.main_thread())
        if process.bootstrap_failed:
            cause = crawling.exception() if hasattr(crawling, "exception") else "see its log"
            run.failure = SkimhoundError(f"Scrapy could not start: {cause}.")
    finally:
        run.finish()
    if run.failure:
        raise run.failure
