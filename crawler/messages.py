"""What passes between a crawl and whatever makes its requests."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from classifier.formats.reading import HTML, PDF, XML, Format, format_of
from classifier.html.decoding import media_type_of
from classifier.urls import resolve_url
from crawler.options import Plan
from crawler.web.limits import REDIRECTS
from storage.crawl.changes import StoredRobots


@dataclass(frozen=True, eq=False)
class Task:
    """One request: for the page or sitemap of a frontier row, or for the robots.txt of an origin."""

    url: str
    host_id: int
    row_id: int | None = None
    robots_of: str | None = None
    redirects: int = 0
    timeout: float | None = None
    is_witness: bool = False
    """It is sent only to see whether any site answers."""
    is_sitemap: bool = False
    conditions: tuple[tuple[str, str], ...] = ()
    """The headers that let the site answer that the page is unchanged."""
    earlier_tries: int = 0
    robots: StoredRobots | None = None
    """For the browser, if the crawl has one. Another worker may have fetched it."""
    is_exclusive: bool = False
    """While it is open, its host gets no other request, from any worker."""
    floor: float = 0
    """If it may bring better links: the least priority that need not wait for it."""
    reads_documents: bool = False
    """Whether a PDF or plain text will do as its page."""
    address: str = field(default="", repr=False)
    """What to request in place of `url`, as a link or a redirect spelt it. It may hold a session's key."""
    is_revisit: bool = False
    """Its page is stored."""
    is_return: bool = False
    """Its redirects have been at this URL before."""


@dataclass(frozen=True)
class Reply:
    """It has a `status` or an `error`. Header names are in lower case."""

    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    error: str | None = None
    error_may_pass: bool = False
    is_cached: bool = False
    """It came from Scrapy's cache, so its host needs no rest."""
    refusal: str | None = None
    """Why its body was not downloaded to the end."""
    sets_cookie: bool = False
    forward: str | None = None
    """Where its page, a mere stub, sends the reader."""
    earlier_urls: frozenset[str] = frozenset()
    """Those that redirected to this request, as far as this worker knows."""
    leads_on: bool = False
    """It redirects to a request unlike the earlier ones, if only by a cookie or a session's key."""

    @property
    def media_type(self) -> str | None:
        return media_type_of(self.headers.get("content-type"))[:100] or None

    @property
    def is_redirect(self) -> bool:
        return self.status in REDIRECTS or self.forward is not None

    @property
    def is_permanent_redirect(self) -> bool:
        return self.status in (301, 308)

    @property
    def is_temporary_failure(self) -> bool:
        if self.status is None:
            return self.error_may_pass
        return self.status in (408, 429) or self.status >= 500

    @property
    def concerns_whole_site(self) -> bool:
        """A temporary failure that other pages would probably meet too."""
        return self.is_temporary_failure and self.status in (None, 429, 502, 503, 504)

    def location(self, requested_url: str) -> str | None:
        target = self.headers.get("location")
        return self.forward or (resolve_url(requested_url, target) if target else None)


class Arrival(NamedTuple):
    task: Task
    reply: Reply
    time: float

    @property
    def is_success(self) -> bool:
        return 200 <= (self.reply.status or 0) < 300

    @property
    def format(self) -> Format | None:
        """Of the body. None if it is no page, whatever the crawl does with documents."""
        return format_of(self.reply.body, self.reply.headers.get("content-type"), self.task.url)

    @property
    def media_type(self) -> str | None:
        """As the site declares it, unless the bytes show that it is wrong about a PDF or a feed."""
        declared, form = self.reply.media_type, self.format
        if form == "feed":
            return declared if declared and declared.endswith("xml") and "html" not in declared else XML
        return PDF if form == "pdf" else HTML if declared == PDF and form == "html" else declared


@dataclass(frozen=True)
class Pace:
    """The limits that come from Scrapy's settings."""

    concurrency: int = 64
    concurrency_per_host: int = 4
    tries: int = 3
    delay: float = 0
    """The least delay, whatever the crawl's own."""
    max_depth: int | None = None
    """The greatest depth, whatever the crawl's own."""

    def tighten(self, plan: Plan) -> Plan:
        """The plan that this run keeps to. The store keeps the crawl's own."""
        depths = [depth for depth in (plan.max_depth, self.max_depth) if depth is not None]
        return replace(plan, delay=max(plan.delay, self.delay), max_depth=min(depths, default=None))

    def back_off(self, failures: int) -> float:
        """The seconds to wait before trying again."""
        return min(0.5 * 4.0 ** min(failures - 1, 8), 60)
