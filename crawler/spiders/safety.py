"""The spider's own settings. They outrank those of any project that it runs in, but not `-s`."""

from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from classifier.errors import InputError
from crawler.steps.messages import Pace
from crawler.web.identity import USER_AGENT
from crawler.web.limits import MAX_REPLY_BYTES, REPLY_TIMEOUT_SECONDS

_HANDLER = "crawler.spiders.download.GuardedDownloadHandler"

_VALUES: dict[str, Any] = {
    "USER_AGENT": USER_AGENT,
    "DOWNLOAD_MAXSIZE": MAX_REPLY_BYTES,
    "DOWNLOAD_TIMEOUT": REPLY_TIMEOUT_SECONDS,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html,application/xhtml+xml;q=0.9,*/*;q=0.5"},
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "COOKIES_ENABLED": False,
    "REFERER_ENABLED": False,
    "CONCURRENT_REQUESTS": Pace.concurrency,
    "CONCURRENT_REQUESTS_PER_DOMAIN": Pace.concurrency_per_host,
    # The frontier does the pacing and the queueing, so Scrapy sends each request as it comes.
    "DOWNLOAD_DELAY": 0,
    "AUTOTHROTTLE_ENABLED": False,
    "SCHEDULER": "scrapy.core.scheduler.Scheduler",
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    "JOBDIR": None,
    # Scrapy starts this many tasks for every reply. The default of 100 costs as much as classifying.
    "CONCURRENT_ITEMS": 1,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}

# Merged key by key, so that a project's own components stay.
_COMPONENTS: dict[str, dict[str, str | None]] = {
    "DOWNLOAD_HANDLERS": {"http": _HANDLER, "https": _HANDLER} | dict.fromkeys(("data", "file", "ftp", "s3")),
    "DOWNLOADER_MIDDLEWARES": dict.fromkeys(
        f"scrapy.downloadermiddlewares.{name}"
        for name in (
            # The frontier does these jobs. Scrapy's would send requests past its checks.
            "offsite.OffsiteMiddleware",
            "robotstxt.RobotsTxtMiddleware",
            "retry.RetryMiddleware",
            "redirect.RedirectMiddleware",
            "redirect.MetaRefreshMiddleware",
            # The download handler does these.
            "httpcompression.HttpCompressionMiddleware",
            "httpproxy.HttpProxyMiddleware",
        )
    ),
    "SPIDER_MIDDLEWARES": dict.fromkeys(
        f"scrapy.spidermiddlewares.{name}"
        for name in (
            "depth.DepthMiddleware",
            "httperror.HttpErrorMiddleware",
            "metacopy.MetaCopyDetectionMiddleware",
            "start.StartSpiderMiddleware",
            "urllength.UrlLengthMiddleware",
        )
    ),
}


def apply_safe_settings(settings: BaseSettings) -> None:
    settings.setdict(_VALUES, priority="spider")
    for name, components in _COMPONENTS.items():
        merged = settings[name].copy()
        merged.update(components, priority="spider")
        # Scrapy applies the process's settings once more before it starts, so this must outrank them.
        settings.set(name, merged, max((settings.getpriority(name) or 0) + 1, SETTINGS_PRIORITIES["spider"]))


def read_pace(settings: BaseSettings) -> Pace:
    """Also checks the numbers that are most often given with `-s`."""
    for name in ("DOWNLOAD_TIMEOUT", "DOWNLOAD_DELAY"):
        _number(settings, name, float, 0)
    _number(settings, "DOWNLOAD_MAXSIZE", int, 0)
    try:
        retries = settings.getbool("RETRY_ENABLED")
    except ValueError:
        raise InputError("The setting RETRY_ENABLED must be True or False.") from None
    return Pace(
        concurrency=_number(settings, "CONCURRENT_REQUESTS", int, 1),
        concurrency_per_host=_number(settings, "CONCURRENT_REQUESTS_PER_DOMAIN", int, 1),
        tries=1 + (_number(settings, "RETRY_TIMES", int, 0) if retries else 0),
    )


def _number(settings: BaseSettings, name: str, kind: type[int | float], least: int) -> Any:
    try:
        if (value := kind(settings[name])) >= least:
            return value
    except (TypeError, ValueError):
        pass
    raise InputError(f"The setting {name} must be a number, {least} or more, not {settings[name]!r}.")
