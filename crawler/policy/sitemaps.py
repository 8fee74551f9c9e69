"""Queues sitemaps, and follows what they list.

A sitemap is a frontier row that is paid for from the start. So it costs no budget, but meets the same
robots.txt, delay, scope and retries as a page, and outlives a kill. It has no fetch, and is no result.
"""

from collections.abc import Sequence
from itertools import islice

from classifier.formats.sitemaps import Sitemap
from classifier.page import Link, Page
from classifier.urls import origin_of, resolve_url
from crawler.messages import Arrival, Reply, Task
from crawler.policy.decision import Context, Decision, Facts
from crawler.policy.events import AddSitemap, FollowLinks, FollowSitemap, RecordSitemap, Routes, StartSitemaps
from crawler.policy.signposts import leanings_of
from crawler.web.limits import MAX_REDIRECTS
from crawler.web.robots import RobotsRules
from storage.crawl.changes import LinkedPage, SitemapFile
from storage.crawl.rows import FrontierRow, HeldFor

MAX_SITEMAPS_PER_SITE = 50
MAX_URLS_PER_SITE = 100_000
MAX_LEVELS = 3

# A sitemap lists a site's pages on every subject, so it counts as a page of middling relevance.
_RELEVANCE = 0.6
_REFUSALS = {
    "scope": "it is out of scope",
    "excluded": "--exclude rules it out",
    "robots": "robots.txt forbids it",
}


def start(_: Sequence[StartSitemaps], facts: Facts, context: Context) -> Decision:
    """Weigh again what sitemaps listed. Queue each seed's robots.txt, and what an earlier run missed."""
    decision = Decision(facts, context._replace(plants_sitemaps=False, follows_sitemaps_again=False))
    decision.events += [FollowSitemap(row_id, links) for row_id, links in facts.listed.items()]
    if context.plants_sitemaps and facts.spent < context.budget:
        for row_id, file in facts.sitemaps.items():
            _queue(decision, facts.rows[row_id], file)
        seeds = (row for row in facts.rows.values() if row.is_seed)
        decision.events += [AddSitemap(_robots_url(seed), SitemapFile(seed.id, 0)) for seed in seeds]
    return decision


def add(events: Sequence[AddSitemap], facts: Facts, context: Context) -> Decision:
    decision = Decision(facts, context)
    for url, file in events:
        row = facts.rows[facts.ids[url]]
        if row.id not in facts.sitemaps and row.id not in decision.changes.sitemaps:
            _queue(decision, row, file)
    return decision


def record(events: Sequence[RecordSitemap], facts: Facts, context: Context) -> Decision:
    """It takes one event at a time, as each sitemap uses up some of its site's limits."""
    ((row_id, (task, reply, now), sitemap),) = events
    decision = Decision(facts, context)
    if (row := decision.reclaimed(row_id, task.url)) is None:
        return decision
    if reply.is_redirect:
        _redirect(decision, row, reply)
    elif sitemap is None:
        _fail(decision, row, reply, now)
    elif sitemap.is_index:
        problem = _add_below(decision, row, sitemap) or sitemap.problem
        _finish(decision, row, problem, urls=0 if facts.sitemaps[row.id].level else None)
    elif sitemap.problem and not sitemap.titles:
        _finish(decision, row, sitemap.problem)
    else:
        room = max(MAX_URLS_PER_SITE - sum(file.urls or 0 for file in facts.sitemaps.values()), 0)
        links = [Link(url, title) for url, title in islice(sitemap.titles.items(), room)]
        decision.events.append(FollowSitemap(row.id, links))
        excess = f"its site's sitemaps list more than {MAX_URLS_PER_SITE:,} URLs"
        _finish(decision, row, excess if len(sitemap.titles) > room else sitemap.problem, urls=len(links))
    return decision


def follow(events: Sequence[FollowSitemap], facts: Facts, context: Context) -> Decision:
    """What a sitemap lists is followed as if its site's seed linked to it."""
    decision = Decision(facts, context)
    for row_id, links in events:
        row = facts.rows[row_id]
        assert row.parent_id is not None
        decision.changes.listed |= {facts.ids[link.url]: (row_id, link.anchor) for link in links}
        linked = LinkedPage(Page(row.request_url).with_links(links), facts.ids)
        # As from the site's root, or a sitemap under /de/ would hide that its URLs are too.
        root = Page(f"{origin_of(row.request_url)}/").with_links(links)
        routes = Routes(leanings=leanings_of(root, None, context.plan, is_promising=False))
        decision.events.append(FollowLinks(row.parent_id, linked, _RELEVANCE, routes, is_sitemap=True))
    return decision


def take_from_robots(decision: Decision, row: FrontierRow, rules: RobotsRules, now: float) -> None:
    """The row stands for a robots.txt, which is an index that needs no request of its own."""
    named = [url for text in rules.sitemaps if (url := resolve_url(row.request_url, text))]
    index = Sitemap(dict.fromkeys(named or [f"{origin_of(row.request_url)}/sitemap.xml"], ""), is_index=True)
    decision.put(row.leased_to(decision.context.worker_id))
    arrival = Arrival(Task(row.request_url, row.host_id, row.id), Reply(200), now)
    decision.events.append(RecordSitemap(row.id, arrival, index))


def put_off(decision: Decision, row: FrontierRow, reason: HeldFor | None = None) -> None:
    """Until the next run with sitemaps."""
    _finish(decision, row, reason and _REFUSALS.get(reason, "its site did not answer"), may_pass=True)


def _robots_url(seed: FrontierRow) -> str:
    return f"{origin_of(seed.request_url)}/robots.txt"


def _add_below(decision: Decision, row: FrontierRow, index: Sitemap) -> str | None:
    """Gives why some were left out."""
    facts = decision.facts
    seed_id, level, *_ = facts.sitemaps[row.id]
    if level >= MAX_LEVELS:
        return "it is an index too many levels down"
    files, problem = sum(file.level > 0 for file in facts.sitemaps.values()), None
    for url in index.titles:
        if files >= MAX_SITEMAPS_PER_SITE:
            return f"its site has more than {MAX_SITEMAPS_PER_SITE} sitemaps"
        if not decision.context.bounds.may_lead(row.request_url, url):
            problem = "it names a sitemap on a private address"
        elif url not in facts.known_sitemaps:
            decision.events.append(AddSitemap(url, SitemapFile(seed_id, level + 1)))
            files += 1
    return problem


def _queue(decision: Decision, row: FrontierRow, file: SitemapFile) -> None:
    decision.changes.sitemaps[row.id] = SitemapFile(file.seed_id, file.level)
    _send_to(decision, row._replace(paid=True, tries=0, redirects=0), row.url)


def _send_to(decision: Decision, row: FrontierRow, url: str) -> None:
    decision.put(row.sent_to(url, decision.facts.host_ids[url]).moved("queued"))


def _redirect(decision: Decision, row: FrontierRow, reply: Reply) -> None:
    url = reply.location(row.request_url)
    if url is None or row.redirects >= MAX_REDIRECTS:
        _finish(decision, row, "its redirects lead nowhere")
    elif not decision.context.bounds.may_lead(row.request_url, url):
        _finish(decision, row, "it redirects to a private address")
    else:
        _send_to(decision, row._replace(redirects=row.redirects + 1), url)


def _fail(decision: Decision, row: FrontierRow, reply: Reply, now: float) -> None:
    row, pace = row._replace(tries=row.tries + 1), decision.context.pace
    if reply.is_temporary_failure and row.tries < pace.tries:
        decision.put(row.moved("deferred", retry_at=now + pace.back_off(row.tries)))
    else:
        problem = reply.error or f"the site answered HTTP {reply.status}"
        _finish(decision, row, problem, may_pass=reply.is_temporary_failure)


def _finish(
    decision: Decision,
    row: FrontierRow,
    problem: str | None,
    *,
    urls: int | None = None,
    may_pass: bool = False,
) -> None:
    decision.put(row.moved("done"))
    file = decision.facts.sitemaps[row.id]
    decision.changes.sitemaps[row.id] = file._replace(urls=urls, problem=problem, may_pass=may_pass)
