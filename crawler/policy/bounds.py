"""The rules that keep a URL from being requested, as far as they need no network."""

import re
from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from urllib.parse import unquote

from classifier.page import Link, Page
from classifier.urls import looks_like_document, looks_like_pdf, origin_of
from crawler.options import Plan
from crawler.web.actions import link_acts
from crawler.web.addresses import AddressPolicy, is_loopback
from crawler.web.scope import Scope
from storage.crawl.rows import HeldFor


class Bounds:
    def __init__(self, plan: Plan, seeds: Sequence[str]) -> None:
        self.scope = Scope(plan.scope, seeds)
        self._is_reachable = lru_cache(1 << 14)(AddressPolicy(seeds).allows_url)
        self._reads_documents = plan.reads_documents
        self._include = [re.compile(pattern) for pattern in plan.include if pattern]
        self._exclude = [re.compile(pattern) for pattern in plan.exclude if pattern]

    def with_seed(self, url: str) -> "Bounds":
        """A seed that redirects widens the scope."""
        if self.scope.allows(url):
            return self
        wider = copy(self)
        wider.scope = self.scope.widened(url)
        return wider

    def refusal(self, page: Page, link: Link) -> HeldFor | None:
        """Why this link may be neither followed nor probed."""
        if looks_like_document(link.url) and not (self._reads_documents and looks_like_pdf(link.url)):
            return "document"
        if not self.scope.allows(link.url):
            return "scope"
        if not self.may_lead(page.url, link.url):
            return "address"
        if link_acts(link):
            return "action"
        if link.nofollow or page.nofollow:
            return "nofollow"
        return "excluded" if self.excludes(link.url) else None

    def admits(self, url: str) -> bool:
        return self.scope.allows(url) and not self.excludes(url)

    def excludes(self, url: str) -> bool:
        """A pattern may spell the URL with or without its percent signs."""
        if not (self._include or self._exclude):
            return False
        spellings = {url, unquote(url)}
        is_included, is_excluded = (
            any(pattern.search(spelling) for pattern in patterns for spelling in spellings)
            for patterns in (self._include, self._exclude)
        )
        return is_excluded or (bool(self._include) and not is_included)

    def excludes_sitemap(self, url: str) -> bool:
        """`--include` describes pages, and would rule out every sitemap."""
        return any(pattern.search(text) for pattern in self._exclude for text in (url, unquote(url)))

    def may_lead(self, source: str, target: str) -> bool:
        """A private address needs to be a seed's, but a page on this machine may lead to another."""
        origin = origin_of(target)
        return self._is_reachable(origin) or (is_loopback(origin_of(source)) and is_loopback(origin))
