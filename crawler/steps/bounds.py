"""The rules that keep a URL from being requested, as far as they need no network."""

from collections.abc import Sequence

from classifier.page import Link, Page
from classifier.urls import looks_like_document, origin_of
from crawler.options import Plan
from crawler.web.addresses import AddressPolicy, is_loopback
from crawler.web.scope import Scope
from storage.crawling.cache import Cache
from storage.crawling.entry import HeldFor


class Bounds:
    def __init__(self, plan: Plan, seeds: Sequence[str]) -> None:
        self.scope = Scope(plan.scope, seeds)
        self.addresses = AddressPolicy(seeds)
        """For the downloader, which checks what each name resolves to."""
        self._seed_addresses = AddressPolicy(seeds)
        self._reachable: Cache[tuple[str, str], bool] = Cache(10_000)

    def refusal(self, page: Page, link: Link) -> HeldFor | None:
        """Why this link may be neither followed nor probed."""
        if looks_like_document(link.url):
            return "document"
        if not self.scope.allows(link.url):
            return "scope"
        if not self.may_lead(page.url, link.url):
            return "address"
        return "nofollow" if link.nofollow or page.nofollow else None

    def may_lead(self, source: str, target: str) -> bool:
        """A private address needs to be a seed's, but a page on this machine may lead to another."""
        key = origin_of(source), origin_of(target)
        allowed = self._reachable.get(key)
        if allowed is None:
            allowed = self._seed_addresses.allows_url(target) or (is_loopback(source) and is_loopback(target))
            self._reachable[key] = allowed
        return allowed

    def clear_for_request(self, url: str) -> None:
        """Call this for a leased URL, which `may_lead` has passed before it was queued."""
        origin = origin_of(url)
        if not self.addresses.allows_url(origin) and is_loopback(origin):
            self.addresses.name(origin)
