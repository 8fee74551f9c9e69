"""Queues sitemaps, and follows what they list.

A sitemap is a frontier row that is paid for from the start. So it costs no budget, but meets the same
robots.txt, delay, scope and retries as a page, and outlives a kill. It has no fetch, and is no result.
"""

from collections.abc import Iterable, Sequence
from itertools import islice

from classifier.page import Link, Page
from classifier.topic import Topic
from classifier.urls import origin_of, resolve_url
from crawler.sitemaps.parsing import Sitemap
from crawler.steps.bounds import Bounds
from crawler.steps.expansion import Expander
from crawler.steps.messages import Pace, Reply
from crawler.web.limits import MAX_REDIRECTS
from crawler.web.robots import RobotsRules
from storage.crawling.entry import Entry, HeldFor
from storage.crawling.ledger import Ledger
from storage.crawling.sitemaps import SitemapPlace

MAX_SITEMAPS_PER_SITE = 50
MAX_URLS_PER_SITE = 100_000
MAX_LEVELS = 3

_REFUSALS = {
    "scope": "it is out of scope",
    "excluded": "--exclude rules it out",
    "robots": "robots.txt forbids it",
}


class SitemapReader:
    def __init__(self, ledger: Ledger, pace: Pace, bounds: Bounds, expander: Expander) -> None:
        self._frontier = ledger.frontier
        self._hosts = ledger.hosts
        self._sitemaps = ledger.sitemaps
        self._pace = pace
        self._bounds = bounds
        self._expander = expander

    def plant(self) -> None:
        """Queue a row for each seed's robots.txt, and the sitemaps that an earlier run could not have."""
        for entry_id in self._sitemaps.ids_to_try_again():
            self._queue(self._frontier.get(entry_id))
        for seed in self._frontier.seeds():
            self._add(f"{origin_of(seed.request_url)}/robots.txt", SitemapPlace(seed.id, 0))

    def take_from_robots(self, entry: Entry, rules: RobotsRules) -> bool:
        """Gives whether the row stood for a robots.txt, and so needs no request of its own."""
        if self._sitemaps.place(entry.id).level > 0:
            return False
        named = [url for text in rules.sitemaps if (url := resolve_url(entry.request_url, text))]
        default = f"{origin_of(entry.request_url)}/sitemap.xml"
        self._finish(entry, self._add_below(entry, named or [default]))
        return True

    def refuse(self, entry: Entry, reason: HeldFor) -> None:
        self.put_off(entry, _REFUSALS.get(reason, "its site did not answer"))

    def put_off(self, entry: Entry, problem: str | None = None) -> None:
        """Until the next run with sitemaps."""
        self._finish(entry, problem, may_pass=True)

    def record(
        self, entry: Entry, reply: Reply, sitemap: Sitemap | None, topic: Topic | None, now: float
    ) -> None:
        if reply.is_redirect:
            self._redirect(entry, reply)
        elif sitemap is None:
            self._fail(entry, reply, now)
        elif sitemap.is_index:
            self._finish(entry, self._add_below(entry, sitemap.titles) or sitemap.problem, urls=0)
        elif sitemap.problem and not sitemap.titles:
            self._finish(entry, sitemap.problem)
        else:
            room = max(MAX_URLS_PER_SITE - self._sitemaps.usage(self._sitemaps.place(entry.id).seed_id)[1], 0)
            links = [Link(url, title) for url, title in islice(sitemap.titles.items(), room)]
            self._follow(entry, links, topic)
            excess = f"its site's sitemaps list more than {MAX_URLS_PER_SITE:,} URLs"
            self._finish(entry, excess if len(sitemap.titles) > room else sitemap.problem, urls=len(links))

    def follow_again(self, topic: Topic | None) -> None:
        """Weigh what the sitemaps listed under the present rules, with no request."""
        for sitemap_id, links in self._sitemaps.links_by_sitemap().items():
            self._follow(self._frontier.get(sitemap_id), links, topic)

    def _follow(self, entry: Entry, links: Sequence[Link], topic: Topic | None) -> None:
        assert entry.parent_id is not None
        seed = self._frontier.get(entry.parent_id)
        linked = self._expander.register(seed, Page(entry.request_url).with_links(links))
        self._sitemaps.save_links(entry.id, {linked.target_ids[link.url]: link.anchor for link in links})
        self._expander.expand_sitemap(seed, linked, topic)

    def _add_below(self, entry: Entry, urls: Iterable[str]) -> str | None:
        """Gives why some were left out."""
        seed_id, level = self._sitemaps.place(entry.id)
        if level >= MAX_LEVELS:
            return "it is an index too many levels down"
        files, problem = self._sitemaps.usage(seed_id)[0], None
        for url in urls:
            if files >= MAX_SITEMAPS_PER_SITE:
                return f"its site has more than {MAX_SITEMAPS_PER_SITE} sitemaps"
            if self._bounds.may_lead(entry.request_url, url):
                files += self._add(url, SitemapPlace(seed_id, level + 1))
            else:
                problem = "it names a sitemap on a private address"
        return problem

    def _add(self, url: str, place: SitemapPlace) -> bool:
        entry_id = self._frontier.add({url: "topic"}, self._frontier.get(place.seed_id), "sitemap")[url]
        if is_new := self._sitemaps.add(entry_id, place):
            self._queue(self._frontier.get(entry_id))
        return is_new

    def _queue(self, entry: Entry) -> None:
        entry.paid, entry.tries, entry.redirects = True, 0, 0
        self._sitemaps.conclude(entry.id, None, None, may_pass=False)
        self._send_to(entry, entry.url)

    def _send_to(self, entry: Entry, url: str) -> None:
        entry.redirect_url, entry.host_id = url, self._hosts.id_of(url)
        entry.move("queued")
        self._frontier.save(entry)

    def _redirect(self, entry: Entry, reply: Reply) -> None:
        url = reply.location(entry.request_url)
        entry.redirects += 1
        if url is None or entry.redirects > MAX_REDIRECTS:
            self._finish(entry, "its redirects lead nowhere")
        elif not self._bounds.may_lead(entry.request_url, url):
            self._finish(entry, "it redirects to a private address")
        else:
            self._send_to(entry, url)

    def _fail(self, entry: Entry, reply: Reply, now: float) -> None:
        entry.tries += 1
        if reply.is_temporary_failure and entry.tries < self._pace.tries:
            entry.retry_at = now + self._pace.back_off(entry.tries)
            entry.move("deferred")
            self._frontier.save(entry)
        else:
            problem = reply.error or f"the site answered HTTP {reply.status}"
            self._finish(entry, problem, may_pass=reply.is_temporary_failure)

    def _finish(
        self, entry: Entry, problem: str | None, *, urls: int | None = None, may_pass: bool = False
    ) -> None:
        entry.move("done")
        self._frontier.save(entry)
        self._hosts.touch([entry.host_id])
        self._sitemaps.conclude(entry.id, urls, problem, may_pass=may_pass)
