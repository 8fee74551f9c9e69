"""How a crawl is going, and how it ended."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from storage.crawling.ledger import SeedOutcome
from storage.crawling.refreshes import RefreshReport
from storage.crawling.sitemaps import SitemapReport

StopReason = Literal["finished", "budget", "interrupted", "unavailable", "failed"]


@dataclass
class Progress:
    """Counts over the crawl's whole life."""

    name: str
    max_pages: int
    pages: int
    finds: int
    """On-topic pages that are neither listings nor duplicates."""
    refreshed: int | None = None
    """In a refresh, what it has spent. `max_pages` is then its budget."""


@dataclass(frozen=True)
class CrawlSummary:
    """Counts are over the crawl's whole life, apart from `new_pages` and `seconds`."""

    name: str
    db: str
    topic: str
    stop_reason: StopReason
    max_pages: int
    pages: int
    on_topic: int
    finds: int
    errors: int
    new_pages: int
    seconds: float
    categories: Counter[str]
    queued: int
    held: Counter[str]
    """The URLs that were not followed, by reason."""
    seeds: tuple[SeedOutcome, ...]
    parked: tuple[str, ...]
    unreachable: tuple[str, ...]
    """The hosts that did not answer, and have links waiting."""
    wider: tuple[str, ...]
    """The options that would give a finished crawl more links."""
    obstacle: str | None
    """Why a crawl is `unavailable`."""
    refresh: RefreshReport | None = None
    """With it, `max_pages` and `queued` are the refresh's."""
    sitemaps: SitemapReport | None = None


def refresh_news(report: RefreshReport) -> str:
    rest = {"still missing": report.missing, "failed": report.failed, "not checked": report.unchecked}
    return (
        f"Refresh: {report.new:,} new (finds: {report.new_finds:,}), {report.changed:,} changed, "
        f"{report.unchanged:,} unchanged, {report.vanished:,} vanished"
        f"{''.join(f', {count:,} {words}' for words, count in rest.items() if count)}."
    )


def seed_problem(seed: SeedOutcome) -> str | None:
    if seed.held_for == "robots":
        return "the site's robots.txt forbids it"
    if seed.held_for == "parked":
        return "its site is parked"
    if seed.held_for == "host-limit":
        return "its host has had its share of pages"
    if seed.status is not None and seed.status >= 400:
        return f"the site answered HTTP {seed.status}"
    return seed.error
