"""The add-on that installs the spider's components. It runs last, so that it sees what other add-ons set."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from crawler.components import OWN_HANDLERS, spider_of
from crawler.components.cache import OWN_STORAGE
from crawler.notices import notices
from crawler.spiders.settings import FINAL, apply_rules

_HANDLERS = {
    "http": "crawler.components.handler.DownloadHandler",
    "https": "crawler.components.handler.HttpsDownloadHandler",
}
_EXTENSIONS = {"crawler.components.shutdown.QuickShutdown": 0, "crawler.components.stats.CrawlStats": 0}
# All are nearer to the handler than the cache (900), which so keeps the finished page.
_RENDERING = {"crawler.components.rendering.Rendering": 9_970}
_DECOMPRESSION = {"crawler.components.decompression.Decompression": 9_980}
_PROXY = {"crawler.components.proxy.ProxyMiddleware": 9_990}
_GUARD = {"crawler.components.guard.AddressGuard": 10_000}

# The crawl does these jobs itself. Scrapy's would send requests past its checks, or drop its replies.
_REPLACED_DOWNLOADER_MIDDLEWARES = frozenset(
    f"scrapy.downloadermiddlewares.{name}"
    for name in (
        "offsite.OffsiteMiddleware",
        "robotstxt.RobotsTxtMiddleware",
        "retry.RetryMiddleware",
        "cookies.CookiesMiddleware",
        "redirect.RedirectMiddleware",
        "redirect.MetaRefreshMiddleware",
        "httpcompression.HttpCompressionMiddleware",
        "httpproxy.HttpProxyMiddleware",
    )
)
_REPLACED_SPIDER_MIDDLEWARES = frozenset(
    f"scrapy.spidermiddlewares.{name}"
    for name in (
        "depth.DepthMiddleware",
        "httperror.HttpErrorMiddleware",
        "metacopy.MetaCopyDetectionMiddleware",
        "start.StartSpiderMiddleware",
        "urllength.UrlLengthMiddleware",
    )
)
_FOLLOWS_REDIRECTS = "scrapy.downloadermiddlewares.redirect.BaseRedirectMiddleware"


class FocusedAddon:
    def __init__(self, crawler: Crawler) -> None:
        self._spider = spider_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def update_settings(self, settings: BaseSettings) -> None:
        warnings = [*apply_rules(settings, self._spider.plan), *_install_handlers(settings)]
        middlewares = _DECOMPRESSION | _GUARD
        middlewares |= _PROXY if settings[OWN_HANDLERS] else {}
        middlewares |= _RENDERING if self._spider.plan.render else {}
        warnings += _install(
            settings, "DOWNLOADER_MIDDLEWARES", middlewares, _REPLACED_DOWNLOADER_MIDDLEWARES
        )
        warnings += _install(settings, "SPIDER_MIDDLEWARES", {}, _REPLACED_SPIDER_MIDDLEWARES)
        warnings += _install(settings, "EXTENSIONS", _EXTENSIONS, frozenset())
        if settings.getbool("HTTPCACHE_ENABLED"):
            settings.set(OWN_STORAGE, settings["HTTPCACHE_STORAGE"], FINAL)
            settings.set("HTTPCACHE_STORAGE", "crawler.components.cache.CacheStorage", FINAL)
        if settings.getbool("SKIMHOUND_WARNINGS", True):
            for warning in warnings:
                notices.warning("%s", warning)


def _install_handlers(settings: BaseSettings) -> Iterator[str]:
    """Ours stands before the user's. A scheme that the user has switched off stays off."""
    given = settings.getdict("DOWNLOAD_HANDLERS")
    if settings.getpriority("DOWNLOAD_HANDLERS_BASE"):
        given = settings.getdict("DOWNLOAD_HANDLERS_BASE") | given
    handlers: dict[str, str | None] = dict.fromkeys(settings.getwithbase("DOWNLOAD_HANDLERS"))
    handlers |= {scheme: path for scheme, path in _HANDLERS.items() if given.get(scheme, True)}
    settings.set("DOWNLOAD_HANDLERS", handlers, FINAL)
    settings.set(OWN_HANDLERS, {scheme: given[scheme] for scheme in _HANDLERS if given.get(scheme)}, FINAL)
    if others := ", ".join(f"{scheme}:" for scheme in given if given[scheme] and scheme not in _HANDLERS):
        yield f"The setting DOWNLOAD_HANDLERS is ignored for {others} URLs: only HTTP and HTTPS are fetched."


def _install(
    settings: BaseSettings, name: str, ours: Mapping[str, int], replaced: frozenset[str]
) -> Iterator[str]:
    # Taken out of the base, since Scrapy would import a component that is only switched off.
    base = {path: order for path, order in settings.getdict(f"{name}_BASE").items() if path not in replaced}
    settings.set(f"{name}_BASE", base, FINAL)
    kept, ignored = {}, []
    for component, order in settings.getdict(name).items():
        path, *parents = _paths(component)
        if path in ours or (order is not None and (path in replaced or _FOLLOWS_REDIRECTS in parents)):
            ignored.append(path.rpartition(".")[2])
        else:
            kept[component] = order
    settings.set(name, kept | dict(ours), FINAL)
    if ignored:
        yield f"The setting {name} is ignored for {', '.join(ignored)}: the crawl sees to that itself."


def _paths(component: Any) -> list[str]:
    """Those of its class and that class's parents."""
    try:
        return [f"{each.__module__}.{each.__qualname__}" for each in load_object(component).__mro__]
    except (AttributeError, ImportError, NameError, TypeError, ValueError):
        return [str(component)]  # Scrapy says what is wrong with it.
