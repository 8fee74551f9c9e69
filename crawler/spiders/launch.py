"""Runs the spider in this process, and waits for it."""

import logging
import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess, Crawler, CrawlerProcessBase
from scrapy.settings import Settings

from classifier.errors import InputError, SkimhoundError
from crawler import settings as project_settings
from crawler.notices import notices
from crawler.options import CrawlOptions
from crawler.run import Run
from crawler.spiders.focused import FocusedSpider, progressed
from crawler.spiders.settings import OURS, read_pace
from crawler.summary import CrawlSummary, Progress
from crawler.web.credentials import Login
from crawler.workers.pool import ProgressPoller, WorkerPool
from crawler.workers.tuning import collecting_rarely

OnProgress = Callable[[Progress], None]

_LOG = ("LOG_", "LOGSTATS_", "STATS_")
_OWN_CODE = ("ADDONS", "EXTENSIONS", "ITEM_", "SPIDER_MIDDLEWARES")
_TAKE_ITEMS = ("FEED", "CLOSESPIDER_", *_LOG, *_OWN_CODE)
# Each of these costs time to import or to run, so it waits for a setting whose name starts so.
_ON_DEMAND = {
    "CoreStats": _LOG + _OWN_CODE,
    "LogCount": _LOG,
    "LogStats": _LOG,
    "TelnetConsole": ("TELNETCONSOLE_",),
    "RemoteControl": ("REMOTE_CONTROL_",),
    "MemoryUsage": ("MEMUSAGE_",),
    "MemoryDebugger": ("MEMDEBUG_",),
    "CloseSpider": ("CLOSESPIDER_",),
    "FeedExporter": ("FEED",),
    "SpiderState": (),
    "AutoThrottle": ("AUTOTHROTTLE_",),
    "HttpAuthMiddleware": ("HTTPAUTH_",),
    "DownloaderStats": ("DOWNLOADER_STATS",),
    "HttpCacheMiddleware": ("HTTPCACHE_",),
    "RefererMiddleware": (),
}


def run_crawl(
    options: CrawlOptions,
    scrapy_settings: Mapping[str, Any] | None = None,
    on_progress: OnProgress | None = None,
    workers: int = 1,
) -> CrawlSummary:
    """`on_progress` is called at the start, and as pages come. Scrapy logs only if a setting asks it to."""
    given = dict(scrapy_settings or {})
    if workers > 1 and "FEEDS" in given:
        raise InputError("Several workers cannot write one feed. Use `skimhound results` afterwards.")
    process, crawler = _set_up_scrapy(given)
    run = Run(options, read_pace(crawler.settings, options))
    for name in ("AUTOTHROTTLE_ENABLED", "DOWNLOAD_SLOTS"):
        if workers > 1 and name in given:
            notices.warning("The setting %s holds for each worker alone. --delay holds for all.", name)
    progress, tell = run.progress, on_progress or (lambda _: None)
    try:
        tell(progress)
        if workers > 1:
            run.before_finish.callback(ProgressPoller(run.store, progress, tell).stop)
            joining = CrawlOptions(name=progress.name, db=options.db, refresh=options.refresh)
            pool = WorkerPool(partial(help_crawl, joining, given, run.login))
            run.before_finish.callback(pool.stop)
            pool.start(workers - 1)
        else:
            crawler.signals.connect(lambda: tell(progress), progressed, weak=False)
    except BaseException:
        run.finish()
        raise
    _drive(process, crawler, run)
    assert run.summary
    return run.summary


def help_crawl(options: CrawlOptions, scrapy_settings: Mapping[str, Any], login: Login) -> None:
    """Work on a crawl that another process has begun, and will end."""
    process, crawler = _set_up_scrapy(scrapy_settings)
    crawler.settings.set("SKIMHOUND_WARNINGS", False)  # The first worker gives them.
    _drive(process, crawler, Run(options, read_pace(crawler.settings, options), is_helper=True, login=login))


def run_in(process: CrawlerProcessBase, crawler: Crawler, options: CrawlOptions) -> None:
    _drive(process, crawler, Run(options, read_pace(crawler.settings, options)))


def _set_up_scrapy(given: Mapping[str, Any]) -> tuple[CrawlerProcessBase, Crawler]:
    settings = Settings()
    settings.setmodule(project_settings, priority="project")
    settings.set("TWISTED_REACTOR_ENABLED", False, "project")  # A reactor cannot run a second crawl.
    _leave_out_unasked(settings, given)
    settings.set("LOG_INSTALL_ROOT_HANDLER", any(name.startswith("LOG_") for name in given), "project")
    if not settings.getbool("LOG_INSTALL_ROOT_HANDLER") and logging.lastResort:
        # Scrapy would swallow these warnings, which say why a page stayed a shell.
        logging.getLogger("crawler.rendering").addHandler(logging.lastResort)
    if not settings.getbool("LOG_INSTALL_ROOT_HANDLER"):
        settings.set("LOG_VERSIONS", [], "project")  # Scrapy would look them up for a log that nobody sees.
    try:
        settings.setdict(dict(given), priority="cmdline")
        process = AsyncCrawlerProcess(settings)
        if not settings.getbool("LOG_INSTALL_ROOT_HANDLER"):
            logging.getLogger("scrapy").setLevel(logging.WARNING)
        return process, process.create_crawler(FocusedSpider)
    except (ValueError, TypeError, OSError, ImportError) as error:
        raise InputError(f"Scrapy cannot use these settings: {error}.") from error


def _leave_out_unasked(settings: Settings, given: Mapping[str, Any]) -> None:
    def is_asked_for(starts: tuple[str, ...] | None) -> bool:
        return starts is None or any(name.startswith(starts) for name in given)

    settings.set("SKIMHOUND_ITEMS", is_asked_for(_TAKE_ITEMS), OURS)
    for name in ("EXTENSIONS_BASE", "DOWNLOADER_MIDDLEWARES_BASE", "SPIDER_MIDDLEWARES_BASE"):
        base = settings.getdict(name)
        kept = {path: base[path] for path in base if is_asked_for(_ON_DEMAND.get(path.rpartition(".")[2]))}
        settings.set(name, kept, OURS)


def _drive(process: CrawlerProcessBase, crawler: Crawler, run: Run) -> None:
    propagates = notices.propagate
    if notices.handlers and not crawler.settings["LOG_FILE"]:
        notices.propagate = False  # Or else Scrapy's log would show each notice a second time.
    try:
        crawling = process.crawl(crawler, _run=run)
        with collecting_rarely():
            process.start(install_signal_handlers=threading.current_thread() is threading.main_thread())
        if process.bootstrap_failed:
            cause = crawling.exception() if hasattr(crawling, "exception") else "see its log"
            run.failure = SkimhoundError(f"Scrapy could not start: {cause}.")
    finally:
        notices.propagate = propagates
        run.finish()
    if run.failure:
        raise run.failure
