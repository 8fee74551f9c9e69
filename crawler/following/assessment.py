"""What a page is to a topic. It has no side effects, so a crawl and `rescore` come to the same answer."""

from collections.abc import Sequence
from typing import NamedTuple

from classifier.model import Model
from classifier.page import Page, Summary
from classifier.topic import Topic
from classifier.verdict import Verdict
from crawler.following.listings import entries_of, is_listing


class Assessment(NamedTuple):
    verdict: Verdict
    relevance: float | None
    """None where the crawl has no topic."""
    on_topic: bool
    is_listing: bool


def assess(
    model: Model,
    topic: Topic | None,
    page: Page,
    summaries: Sequence[Summary] = (),
    verdict: Verdict | None = None,
) -> Assessment:
    """`page` must have its links. `summaries` speak for it if it is thin.

    Pass the `verdict` of `classify_page` if it is at hand.
    """
    verdict = verdict or model.classify_page(page)
    if verdict.wanted_links:
        verdict = model.refine(page, summaries)
    listing = is_listing(page)
    if topic is None:
        return Assessment(verdict, None, False, listing)
    relevance = float(topic.relevance(page, verdict, summaries))
    if listing:
        relevance = max(relevance, topic.listing_relevance(entries_of(page), page.text))
    return Assessment(verdict, relevance, relevance >= topic.threshold, listing)
