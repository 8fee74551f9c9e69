"""Final verdicts on pages that are all at hand, so that the fallback needs no network."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from classifier.model import Model
from classifier.page import Page, Summary
from classifier.urls import normalize_url
from classifier.verdict import Verdict


def predict(model: Model, pages: Sequence[Page], linked_pages: Iterable[Page] = ()) -> list[Verdict]:
    """A thin page may use the summaries of `pages` and of `linked_pages`."""
    summaries = summaries_by_address((normalize_url(page.url), page) for page in (*pages, *linked_pages))
    return [final_verdict(model, page, normalize_url(page.url), summaries) for page in pages]


def summaries_by_address(pages: Iterable[tuple[str | None, Page]]) -> dict[str, Summary]:
    """An address is the `Link.url` by which other pages refer to a page. The first page at each counts."""
    summaries: dict[str, Summary] = {}
    for address, page in pages:
        if address and address not in summaries:
            summaries[address] = page.summary(address)
    return summaries


def final_verdict(model: Model, page: Page, address: str | None, summaries: Mapping[str, Summary]) -> Verdict:
    features = model.features(page)
    verdict = model.classify_page(page, features)
    if not verdict.wanted_links:
        return verdict
    found = (summaries.get(link.url) for link in verdict.wanted_links if link.url != address)
    return model.refine(page, list(islice(filter(None, found), model.fallback.max_summaries)), features)
