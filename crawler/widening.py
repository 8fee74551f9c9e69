"""The options under which a crawl that has run out of links would have more."""

from collections import Counter

from crawler.options import Plan
from crawler.web.scope import Scope
from storage.crawling.ledger import Ledger


def wider_options(ledger: Ledger, plan: Plan, held: Counter[str]) -> tuple[str, ...]:
    """As they are typed. The smallest step comes first, and there is none if nothing would help."""
    flags = () if held["host-limit"] else _first_step(ledger, plan, held)
    limit = plan.max_pages_per_host
    if limit and (flags or held["host-limit"]) and (most := ledger.hosts.most_requested()) >= limit:
        flags += ("--max-pages-per-host", str(2 * most))
    if flags and (spent := ledger.leases.spent()) >= plan.max_pages:
        flags += ("--max-pages", str(2 * spent))
    return flags


def _first_step(ledger: Ledger, plan: Plan, held: Counter[str]) -> tuple[str, ...]:
    deeper = () if plan.max_depth is None else ("--max-depth", str(plan.max_depth + 1))
    if held["depth"]:
        return deeper
    follow_all = () if plan.follow == "all" else ("--follow", "all")
    if held["topic"] and follow_all:
        return follow_all + deeper
    for reason in ("scope", "excluded"):
        if urls := ledger.held_urls(reason, on_followed_pages=True):
            return _admitting(ledger, reason, urls) + deeper
        if urls := ledger.held_urls(reason, on_followed_pages=False):
            return _admitting(ledger, reason, urls) + follow_all + deeper
    return ()


def _admitting(ledger: Ledger, reason: str, urls: list[str]) -> tuple[str, ...]:
    if reason == "excluded":
        return "--include=", "--exclude="
    domains = Scope("domain", (seed.request_url for seed in ledger.frontier.seeds()))
    return "--scope", "domain" if any(map(domains.allows, urls)) else "web"
