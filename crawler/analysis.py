"""From a reply to what its page is. It needs no store and no network, and runs outside any transaction."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from classifier.abstention.walls import reason_of, wall_reason
from classifier.errors import PageRefusedError
from classifier.formats.reading import read_page, why_no_page
from classifier.formats.sitemaps import Sitemap, parse_sitemap
from classifier.html.forwarding import forward_of
from classifier.html.limits import SlowPageError
from classifier.model import Model
from classifier.page import Page, Summary
from classifier.topic import Topic
from classifier.topic.sketch import Sketch, sketch_page
from classifier.verdict import Verdict
from classifier.weighting.vectorizer import Features
from crawler.messages import Arrival
from crawler.policy.fingerprints import Fingerprint
from crawler.web.robots import says_nofollow
from storage.files.warc.writer import Record, response_record
from storage.views import NOT_HTML

logger = logging.getLogger(__name__)


class Assessment(NamedTuple):
    verdict: Verdict
    relevance: float | None
    """By what was stated alone. None where the crawl has no topic."""
    on_topic: bool
    is_listing: bool
    sketch: Sketch | None = None


class Analysis(NamedTuple):
    page: Page
    features: Features
    verdict: Verdict
    """By its text alone."""
    assessment: Assessment | None = None
    """None while it depends on probes, or on a topic that is not formed yet."""
    fingerprint: Fingerprint | None = None
    record: Record | None = None
    """The reply, if the crawl has a WARC file."""


class Stub(NamedTuple):
    target: str


Content = Analysis | Sitemap | Stub | str | None
"""What a reply holds: a page, a sitemap, a stub that redirects, why it is not classified, or nothing."""


def analyse_replies(
    arrivals: Sequence[Arrival],
    model: Model,
    topic: Topic | None,
    *,
    keeps_records: bool,
    only_if_quick: bool,
) -> list[Content | SlowPageError]:
    """Each stage takes all the pages in turn, which keeps its code and data in the processor's cache."""

    def with_assessment(analysis: Analysis) -> Analysis:
        is_final = topic and not analysis.verdict.wanted_links
        return analysis._replace(assessment=assess(model, topic, analysis)) if is_final else analysis

    def with_fingerprint(analysis: Analysis) -> Analysis:
        return analysis._replace(fingerprint=Fingerprint(analysis.page))

    stages: tuple[tuple[type, Callable[[Any], Any]], ...] = (
        (Arrival, lambda arrival: _parse(arrival, only_if_quick)),
        (Page, lambda page: analyse_page(model, page)),
        (Analysis, with_assessment),
        (Analysis, with_fingerprint),
    )
    items: list[Any] = list(arrivals)
    for kind, stage in stages:
        items = [
            _guarded(stage, item, arrival.task.url) if isinstance(item, kind) else item
            for item, arrival in zip(items, arrivals, strict=True)
        ]
    return list(map(_with_record, items, arrivals)) if keeps_records else items


def analyse_page(model: Model, page: Page) -> Analysis:
    """`page` must have its links."""
    features = model.features(page)
    return Analysis(page, features, model.classify_page(page, features))


def assess(
    model: Model, topic: Topic | None, analysis: Analysis, summaries: Sequence[Summary] = ()
) -> Assessment:
    """What a page is to a topic, in a crawl and in `rescore`. `summaries` speak for it if it is thin."""
    page, features, verdict = analysis.page, analysis.features, analysis.verdict
    if verdict.wanted_links:
        verdict = model.refine(page, summaries, features)
    listing = verdict.kind == "listing"
    if topic is None:
        return Assessment(verdict, None, False, listing)
    profile = topic.profile_of(page, features)
    match = topic.match_with_entries(page, profile, verdict, summaries)
    relevance = match.relevance
    return Assessment(
        verdict, relevance, relevance >= topic.threshold, listing, sketch_page(page, profile, match)
    )


def _guarded(stage: Callable[[Any], Any], item: object, url: str) -> Any:
    try:
        return stage(item)
    except SlowPageError:
        return SlowPageError()  # The one that was raised would keep the whole batch alive by its traceback.
    except PageRefusedError as error:
        return str(error)
    except Exception as error:
        # Or else one odd page would stop this crawl, and every attempt to resume it.
        logger.exception("Failed to classify %s", url)
        return f"Skimhound failed on this page ({type(error).__name__})."


def _parse(arrival: Arrival, only_if_quick: bool) -> Page | Content:
    task, reply, _ = arrival
    if reply.status is None:
        return None
    if not arrival.is_success:
        return f"The site answered HTTP {reply.status}."
    if only_if_quick and task.is_sitemap:
        raise SlowPageError
    if task.is_sitemap:
        return parse_sitemap(reply.body, task.url, reply.headers.get("content-type"))
    form = arrival.format
    if form not in ("html", "feed") and not task.reads_documents:
        return f"It is {NOT_HTML}."
    if form is None:
        return f"It is {NOT_HTML} {why_no_page(reply.media_type)}."
    if reply.refusal:
        return reply.refusal
    page = read_page(reply.body, reply.headers.get("content-type"), task.url, only_if_quick=only_if_quick)
    target = forward_of(page, reply.headers.get("refresh"))
    # An error message that leads to the home page must not pass for a stored page's move.
    if target and not (task.is_revisit and wall_reason(page) == reason_of("error")):
        return Stub(target)
    if says_nofollow(reply.headers.get("x-robots-tag", "")):
        page = replace(page, nofollow=True)
    return page.detached()


def _with_record(content: Content, arrival: Arrival) -> Content:
    task, reply, _ = arrival
    if not (isinstance(content, Analysis) and reply.status):
        return content
    return content._replace(record=response_record(task.url, reply.status, reply.headers, reply.body))
