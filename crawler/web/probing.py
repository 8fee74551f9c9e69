"""The fallback with live probes, for one page outside a crawl."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from classifier.model import Model
from classifier.page import Page, Summary
from classifier.urls import looks_like_document, normalize_url
from classifier.verdict import MAX_PROBES, Verdict
from classifier.weighting.vectorizer import Features
from crawler.web.actions import link_acts
from crawler.web.fetcher import Fetcher
from crawler.web.scope import Scope
from crawler.web.transport import FetchError

PROBING_SECONDS = 120.0


class Probed(NamedTuple):
    features: Features
    verdict: Verdict
    """The final one."""
    summaries: list[Summary]


async def classify_with_probes(model: Model, page: Page, fetcher: Fetcher) -> Probed:
    """Only a thin page costs requests."""
    features = await asyncio.to_thread(model.features, page)
    verdict = await asyncio.to_thread(model.classify_page, page, features)
    if not verdict.wanted_links:
        return Probed(features, verdict, [])
    summaries = await probe(page, verdict, fetcher)
    return Probed(features, await asyncio.to_thread(model.refine, page, summaries, features), summaries)


async def probe(
    page: Page,
    verdict: Verdict,
    fetcher: Fetcher,
    known: Iterable[Summary] = (),
    seconds: float = PROBING_SECONDS,
) -> list[Summary]:
    """The known summaries, and those of the best allowed links on the page's site that arrive in time."""
    summaries = {summary.url: summary for summary in known}

    async def fetch(url: str) -> None:
        with suppress(FetchError):
            linked = await fetcher.fetch_link(url, Scope("site", [url]).allows)
            summaries[url] = linked.summary(url)

    chosen = 0
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds), asyncio.TaskGroup() as probes:
            for url in probe_candidates(page, verdict):
                if url in summaries:
                    chosen += 1
                elif await fetcher.robots_allow(url):
                    chosen += 1
                    probes.create_task(fetch(url))
                if chosen == MAX_PROBES:
                    break
    # Sorted, so that the verdict does not depend on which reply came first.
    return sorted(summaries.values(), key=lambda summary: summary.url)


def probe_candidates(page: Page, verdict: Verdict) -> list[str]:
    """The wanted links that stay on the page's site and may be followed, best first."""
    page_url = normalize_url(page.url)
    if page_url is None or page.nofollow:
        return []
    site = Scope("site", [page_url])
    urls = (link.url for link in verdict.wanted_links if not (link.nofollow or link_acts(link)))
    return [url for url in urls if site.allows(url) and url != page_url and not looks_like_document(url)]
