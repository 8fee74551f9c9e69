"""Stands before the storage of Scrapy's HTTP cache, and keeps out what would mislead a crawl."""

import time
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from classifier.urls import as_given, as_linked
from crawler.components.decompression import size_limit
from crawler.components.http import REFUSAL, TRUNCATED, raw_headers_of
from crawler.messages import Reply, Task
from crawler.web.headers import kept_headers

if TYPE_CHECKING:
    from crawler.spiders.focused import FocusedSpider

OWN_STORAGE = "SKIMHOUND_HTTPCACHE_STORAGE"
"""The setting that holds the storage which does the work."""
UNRENDERED = "unrendered"
"""The flag of a script shell that the browser failed on."""

# A header, which every storage keeps. It says whom the body serves, and its length.
_LABEL = "Skimhound-Cache"
_ROBOTS_SECONDS = 24 * 3600  # RFC 9309, 2.4
_INCOMPLETE = frozenset({"dataloss", "download_stopped", UNRENDERED})
# These answer one request's conditions or login, and say nothing of the page.
_PERSONAL_STATUSES = (304, 401, 403, 407)
_SECRET_HEADERS = (
    "Authorization",
    "Authentication-Info",
    "Content-Location",
    "Cookie",
    "Set-Cookie",
    "Set-Cookie2",
)


class CacheStorage:
    def __init__(self, settings: BaseSettings) -> None:
        self._storage = load_object(settings[OWN_STORAGE])(settings)
        self._max_bytes = settings.getint("DOWNLOAD_MAXSIZE")
        self._is_offline = settings.getbool("HTTPCACHE_IGNORE_MISSING")
        self._asked_robots: set[tuple[str, str]] = set()

    def open_spider(self, spider: "FocusedSpider") -> None:
        self._storage.open_spider(spider)

    def close_spider(self, spider: "FocusedSpider") -> None:
        self._storage.close_spider(spider)

    def retrieve_response(self, spider: "FocusedSpider", request: Request) -> Response | None:
        task: Task | None = request.meta.get("task")
        if task and not self._is_offline and (spider.is_refresh or self._asks_the_site(task)):
            return None
        response: Response | None = self._storage.retrieve_response(spider, request)
        if response is None or not _may_keep(response):
            return None
        age = time.time() - request.meta.get("cache_timestamp", time.time())
        if task and task.robots_of and age > _ROBOTS_SECONDS and not self._is_offline:
            return None
        if 0 < size_limit(request, self._max_bytes, response.body) < len(response.body):
            return None
        # A kill, or another worker, can leave an entry half written.
        uses = {_use(spider, task, is_truncated) for is_truncated in (False, True)}
        labels = {f"{use} {len(response.body)}".encode() for use in uses}
        return response if response.headers.get(_LABEL) in labels else None

    def store_response(self, spider: "FocusedSpider", request: Request, response: Response) -> None:
        if not _may_keep(response) or REFUSAL in request.meta or _starts_a_session(request, response):
            return
        request, headers = request.replace(cookies={}), response.headers.copy()
        for name in _SECRET_HEADERS:
            request.headers.pop(name, None)
            headers.pop(name, None)
        if "cached" not in response.flags:  # One that was revalidated has its label.
            use = _use(spider, request.meta.get("task"), TRUNCATED in response.flags)
            headers[_LABEL] = f"{use} {len(response.body)}"
        self._storage.store_response(spider, request, response.replace(headers=headers))

    def _asks_the_site(self, task: Task) -> bool:
        """A redirect that comes back wants another answer. A second robots.txt shows whether a site is up."""
        if not task.robots_of:
            return bool(task.conditions) or task.is_return
        is_again = (task.robots_of, task.url) in self._asked_robots
        self._asked_robots.add((task.robots_of, task.url))
        return is_again or task.is_witness


def _may_keep(response: Response) -> bool:
    if response.status in _PERSONAL_STATUSES or Reply(response.status).is_temporary_failure:
        return False
    return _INCOMPLETE.isdisjoint(response.flags)


def _starts_a_session(request: Request, response: Response) -> bool:
    reply = Reply(response.status, kept_headers(raw_headers_of(response)))
    target = (reply.is_redirect and reply.location(request.url)) or ""
    return bool(target) and (b"Set-Cookie" in response.headers or as_given(target) != as_linked(target))


def _use(spider: "FocusedSpider", task: Task | None, is_truncated: bool) -> str:
    """What a visitor was shown does not serve one who has signed in, nor the reverse."""
    return "signed-in " * spider.is_signed_in + _purpose(spider, task, is_truncated)


def _purpose(spider: "FocusedSpider", task: Task | None, is_truncated: bool) -> str:
    """A whole body serves anyone. A part of one, or what a browser made of it, serves the same task."""
    role = "other" if not task else "robots" if task.robots_of else "sitemap" if task.is_sitemap else "page"
    if is_truncated:
        return "document" if role == "page" and task and task.reads_documents else role
    return "browser" if role == "page" and spider.plan.render else "whole"
